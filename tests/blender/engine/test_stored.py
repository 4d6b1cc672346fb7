"""Files that earlier releases saved open unchanged. Never save them again to make this pass."""

import json

import bpy
import numpy as np
import pytest
from helpers import SMALL, add, appearance, attribute

from tools.stored_files import FOLDER, contents
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.parts.floating.part import FLOATER
from wave_scene.blender.scenes.registry import PARTS, WITH_SETTINGS
from wave_scene.core.settings import BLEND_FORMAT

FILES = sorted([*FOLDER.glob("*.blend"), *FOLDER.glob("*.json")])


def in_the_surf(then, now):
    """Where the swell feels the island's bed. Its waves there are others, of the same size."""
    water = bpy.data.objects["Water"]
    depths = attribute(water, "wave_shallows")[:, 0]
    is_shallow = depths[:: len(depths) // (len(then) - 1)][: len(then)] < 0.3 * 225
    np.testing.assert_allclose(now, then, atol=4)
    assert 8 < (~is_shallow).sum() < len(then)
    return is_shallow


def kept_by_format_4(name, then, found):
    """It gave a boat under way its trim and its bow wave, and made waves break. All else is where it was."""
    points = np.array(then["points"])
    # A preset's sea is endless, and so has surf.
    has_surf = not found["Water"]["settings"]["water"]["bounded"]
    is_moved = name == "Boat" or (has_surf and name == "Crate")
    if is_moved:
        np.testing.assert_allclose(np.mean(found[name]["points"], 0), points.mean(axis=0), atol=1.0)
    if name == "Spray":
        assert np.ptp(found[name]["points"]) > 10
    is_changed = (name == "Water") & (np.abs(points[:, 0] + 5) < 12) & (np.abs(points[:, 1]) < 6)
    if name == "Water" and has_surf:
        is_changed |= in_the_surf(points, np.array(found[name]["points"]))
    return ~is_changed & (not is_moved and name != "Spray")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_stored_file_has_the_same_settings_and_geometry(scene, path):
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
    else:
        bpy.ops.wave_scene.add_water_scene(filepath=str(path))
    found = contents(bpy.context.scene)
    expected = json.loads(path.with_suffix(".expected").read_text())[path.suffix]
    assert found.keys() == expected.keys()
    for name, then in expected.items():
        assert not problem_of(bpy.data.objects[name])
        for group, settings in then["settings"].items():
            # A later release may have more settings.
            assert {key: found[name]["settings"][group][key] for key in settings} == settings
        is_kept = (
            np.ones(len(then["points"]), bool)
            if path.stem >= "format_4"
            else kept_by_format_4(name, then, found)
        )
        points, earlier = (np.array(item["points"])[is_kept] for item in (found[name], then))
        np.testing.assert_allclose(points, earlier, 1e-5, 2e-3, err_msg=name)


def test_the_wake_setting_of_format_3_goes_on_setting_the_foam(scene, tmp_path):
    text = (FOLDER / "format_3.json").read_text().replace('"wake": 1.0', '"wake": 0.5')
    (tmp_path / "old.json").write_text(text)
    bpy.ops.wave_scene.add_water_scene(filepath=str(tmp_path / "old.json"))
    crate = bpy.data.objects["Crate"].wave_scene
    assert crate.floater.wash == 0.5
    crate.floater.wake, crate.format_version = 2, 3
    scene.frame_set(2)
    assert crate.floater.wash == 2


def test_the_present_format_is_stored_with_every_part():
    stored = json.loads((FOLDER / f"format_{BLEND_FORMAT}.expected").read_text())
    for suffix, parts in ((".blend", WITH_SETTINGS), (".json", (*PARTS, FLOATER))):
        groups = {group for found in stored[suffix].values() for group in found["settings"]}
        assert groups == {part.name for part in parts}


def make(name):
    if name in (part.name for part in PARTS):
        return add(name, **SMALL.get(name, {}))
    add("water", kind="RADIAL")
    bpy.ops.mesh.primitive_cube_add()
    if name == "made to float":
        bpy.ops.wave_scene.make_float()
    else:
        bpy.context.object.wave_scene.floater.enabled = True
    return bpy.context.object


@pytest.mark.parametrize("name", [*(part.name for part in PARTS), "made to float", "ticked to float"])
def test_what_a_newer_release_stamped_is_left_alone_with_a_message(scene, name):
    scene.frame_end = 12
    obj = make(name)
    assert obj.wave_scene.format_version == BLEND_FORMAT
    scene.frame_set(1)
    before = appearance(obj)
    obj.wave_scene.format_version = BLEND_FORMAT + 1
    scene.frame_set(9)
    assert "newer Wave Scene" in problem_of(obj)
    # Blender itself plays the car's drive and the yacht's course.
    if name not in ("car", "yacht"):
        np.testing.assert_equal(appearance(obj), before)
    with pytest.raises(RuntimeError, match="newer Wave Scene"):
        (bpy.ops.wave_scene.make_float if "float" in name else bpy.ops.wave_scene.rebuild)()
    assert obj.wave_scene.format_version == BLEND_FORMAT + 1
