"""Files that earlier releases saved open unchanged. Never save them again to make this pass."""

import json

import bpy
import numpy as np
import pytest
from helpers import SMALL, add, appearance

from tools.stored_files import FOLDER, contents
from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.scenes.registry import PARTS
from wave_scene.core.settings import BLEND_FORMAT

FILES = sorted([*FOLDER.glob("*.blend"), *FOLDER.glob("*.json")])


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
        np.testing.assert_allclose(found[name]["points"], then["points"], 1e-5, 2e-3, err_msg=name)


def test_the_present_format_is_stored_with_every_part():
    stored = json.loads((FOLDER / f"format_{BLEND_FORMAT}.expected").read_text())
    for objects in stored.values():
        groups = {group for found in objects.values() for group in found["settings"]}
        assert groups == {"floater", *(part.name for part in PARTS)}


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
    # Blender itself plays the car's drive.
    if name != "car":
        np.testing.assert_equal(appearance(obj), before)
    with pytest.raises(RuntimeError, match="newer Wave Scene"):
        (bpy.ops.wave_scene.make_float if "float" in name else bpy.ops.wave_scene.rebuild)()
    assert obj.wave_scene.format_version == BLEND_FORMAT + 1
