"""A part is an ordinary object: what the user adds to its mesh survives its settings, and renders."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest
from helpers import SMALL, add, add_camera, attribute, keyframe, rendered
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wave_scene.blender.engine.part import with_role
from wave_scene.blender.engine.problems import problem_of, refusal_of
from wave_scene.blender.lib import meshes
from wave_scene.blender.lib.helper_objects import by_key
from wave_scene.blender.parts.floating.part import FLOATER
from wave_scene.blender.parts.water.quality import render_twin
from wave_scene.blender.scenes.registry import PARTS
from wave_scene.core.settings import declarations

PIER = (3.0, 2.0, 500.0)
LIFT = (0.0, 0.0, 0.25)
UP = np.array([0, 0, 1])
RED = (0.75, 0.25, 0.0, 1.0)


def update():
    bpy.context.view_layer.update()


def select(obj):
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    bpy.context.view_layer.objects.active = obj


def join_pier(obj):
    bpy.ops.mesh.primitive_cube_add(location=obj.matrix_world @ type(obj.location)(PIER))
    pier = bpy.context.object
    select(obj)
    pier.select_set(True)
    bpy.ops.object.join()


def layer(mesh, name, data_type, domain, value):
    count = len(mesh.attributes.new(name, data_type, domain).data)
    meshes.write_whole(mesh, name, np.broadcast_to(value, (count, *np.shape(value))))


def decorate(obj):
    join_pier(obj)
    mesh = obj.data
    obj.vertex_groups.new(name="Moss").add(range(len(mesh.vertices)), 0.5, "REPLACE")
    layer(mesh, "Paint", "FLOAT_COLOR", "POINT", RED)
    layer(mesh, "Lightmap", "FLOAT2", "CORNER", (0.25, 0.5))
    layer(mesh, "Zone", "INT", "FACE", 7)
    mesh.materials.append(bpy.data.materials.new("Ice"))
    mesh.polygons.foreach_set("material_index", [len(mesh.materials) - 1] * len(mesh.polygons))
    obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name="Lift")
    key.points.foreach_set("co", (meshes.read(mesh) + LIFT).astype(np.float32).ravel())
    keyframe(key, "value", {1: 1.0, 9: 1.0})
    update()


def weights(obj, name):
    index = obj.vertex_groups[name].index
    return np.array([sum(g.weight for g in v.groups if g.group == index) for v in obj.data.vertices])


def key_offsets(obj, name):
    blocks = obj.data.shape_keys.key_blocks
    basis, key = (np.array([point.co for point in block.data]) for block in (blocks[0], blocks[name]))
    np.testing.assert_array_equal(basis, meshes.read(obj.data))
    return key - basis


def assert_decorated(obj, scale=1.0):
    mesh = obj.data
    assert not mesh.copy().validate()
    np.testing.assert_allclose(weights(obj, "Moss"), 0.5, atol=1e-4)
    assert np.allclose(meshes.read(mesh, "Paint"), RED, atol=1e-4)
    assert np.allclose(meshes.read(mesh, "Lightmap"), (0.25, 0.5), atol=1e-4)
    assert (meshes.read(mesh, "Zone") == 7).all()
    assert {mesh.materials[index].name for index in set(meshes.read(mesh, "material_index"))} == {"Ice"}
    assert np.allclose(key_offsets(obj, "Lift"), np.multiply(LIFT, scale), atol=1e-3)
    assert mesh.shape_keys.animation_data
    np.testing.assert_allclose(meshes.read(mesh)[-8:].mean(axis=0), np.multiply(PIER, scale), 1e-4, 1e-3)
    assert [min(face.vertices) >= len(mesh.vertices) - 8 for face in mesh.polygons[-6:]] == [True] * 6


def other_values(declared, present):
    if declared.refers:
        return [
            bpy.data.objects["Other"] if declared.refers == "object" else bpy.data.images.new("Map", 4, 4)
        ]
    if isinstance(declared.default, bool):
        return [not present]
    if declared.choices:
        return [choice for choice in declared.choices if choice not in (present, "IMPORTED")]
    if isinstance(declared.default, tuple):
        return [np.clip(np.array(present) * 0.9 + 0.01, declared.min, declared.max)]
    step = 3 if isinstance(present, int) else 0.1 * abs(present) + 0.01
    return [present + step if present + step <= declared.max else max(present - step, declared.min)]


WITH_MESH = [(part, {}) for part in PARTS if part.name != "sky"]
BY_NAME = {part.name: part for part in PARTS}
WITH_MESH += [(BY_NAME["water"], {"kind": "RADIAL"}), (BY_NAME["terrain"], {"triangles": 200})]


@pytest.mark.parametrize(("part", "options"), WITH_MESH, ids=lambda item: getattr(item, "name", str(item)))
def test_no_setting_of_any_part_loses_the_users_data(scene, part, options):
    scene.frame_end = 4
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.context.object.name = "Other"
    obj = add(part.name, **SMALL.get(part.name, {}), **options)
    decorate(obj)
    for owner in [part, *[FLOATER] * part.can_float]:
        group = owner.group(obj)
        for name, declared in declarations(owner.settings_type).items():
            before = getattr(group, name)
            before = before[:] if isinstance(declared.default, tuple) else before
            for value in [*other_values(declared, before), before]:
                setattr(group, name, value)
                update()
                assert not refusal_of(obj), name
                assert not problem_of(obj) or declared.refers or name == "blend", name
                if declared.rebuilds or value is not before:
                    assert_decorated(obj, group.half_size / 0.5 if name == "half_size" else 1.0)
    if part.name == "water" and not options:
        assert_decorated(render_twin(obj))


def test_a_basin_keeps_its_paint_and_is_not_deleted_with_it(scene):
    fountain = add("fountain", count=10, basin=1.0)
    (basin,) = by_key(fountain).values()
    decorate(basin)
    fountain.wave_scene.fountain.basin, fountain.wave_scene.fountain.look = 2.0, "WATER"
    assert_decorated(basin, 2.0)
    fountain.wave_scene.fountain.basin = 0
    assert fountain.wave_scene.fountain.basin == 2.0 and "Delete it first" in refusal_of(fountain)


RESAMPLED = {
    "terrain": ({"shape": "HILLS", "resolution": 24}, "resolution"),
    "water": (
        {"bounded": True, "wind_speed": 0, "swell_height": 0, "viewport_resolution": 40},
        "viewport_resolution",
    ),
}


@pytest.mark.parametrize("name", RESAMPLED)
@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cells=st.integers(32, 70), slope=st.tuples(*[st.floats(-1, 1)] * 2))
def test_paint_stays_in_its_place_on_new_faces(scene, name, cells, slope):
    """A plane is its own interpolation."""
    bpy.data.batch_remove(bpy.data.objects[:])
    options, setting = RESAMPLED[name]
    obj = add(name, **SMALL[name] | options)
    mesh = obj.data
    reach = np.abs(meshes.read(mesh)[:, :2]).max()

    def plane():
        return (meshes.read(mesh)[:, :2] * slope).sum(axis=1) / reach / 4 + 0.5

    layer(mesh, "On Points", "FLOAT", "POINT", 0.0)
    layer(mesh, "On Corners", "FLOAT", "CORNER", 0.0)
    meshes.write(mesh, "On Points", plane())
    meshes.write(mesh, "On Corners", plane()[meshes.read(mesh, ".corner_vert")])
    group = obj.vertex_groups.new(name="Moss")
    for index, weight in enumerate(plane()):
        group.add([index], weight, "REPLACE")
    setattr(getattr(obj.wave_scene, name), setting, cells)
    corners, is_inside = (
        meshes.read(mesh, ".corner_vert"),
        np.abs(meshes.read(mesh)[:, :2]).max(axis=1) < 0.9 * reach,
    )
    for found in (meshes.read(mesh, "On Points"), weights(obj, "Moss")):
        np.testing.assert_allclose(found[is_inside], plane()[is_inside], atol=1e-4)
    assert np.abs(meshes.read(mesh, "On Corners") - plane()[corners])[is_inside[corners]].max() < 1e-3


def lake(**options):
    return add("water", bounded=True, size=(32, 32), viewport_resolution=32, render_resolution=64, **options)


def centres(mesh):
    return np.array([face.center for face in mesh.polygons])


def test_a_seam_and_an_edited_uv_map_stay_where_they_are(scene):
    water = add("water", kind="RADIAL", half_count=4, spacing=2, half_width=8)
    mesh = water.data
    meshes.write(mesh, "UVMap", meshes.read(mesh, "UVMap") * 3)
    for edge in mesh.edges:
        edge.use_seam = all(mesh.vertices[index].co.x == 0 for index in edge.vertices)
    water.wave_scene.water.half_count = 8
    seams = meshes.read(mesh)[[edge.vertices[:] for edge in mesh.edges if edge.use_seam]]
    assert len(seams) == 16 and not seams[..., 0].any()
    expected = (meshes.read(mesh)[meshes.read(mesh, ".corner_vert"), :2] / (32, 16) + 0.5) * 3
    np.testing.assert_allclose(meshes.read(mesh, "UVMap"), expected, atol=1e-4)


def test_an_oceans_groups_materials_holes_and_keys_reach_the_render(scene):
    add_camera((0, -30, 10))
    water = lake(wind_speed=0, swell_height=0)
    mesh = water.data
    select(water)
    bpy.ops.object.mode_set(mode="EDIT")
    import bmesh

    edited = bmesh.from_edit_mesh(mesh)
    hole = [face for face in edited.faces if max(map(abs, face.calc_center_median().xy)) < 4]
    bmesh.ops.delete(edited, geom=hole, context="FACES_ONLY")
    bpy.ops.object.mode_set(mode="OBJECT")
    mesh.materials.append(bpy.data.materials.new("Ice"))
    mesh.polygons.foreach_set("material_index", (centres(mesh)[:, 1] > 8).astype(np.int32))
    water.vertex_groups.new(name="Bank").add(
        np.flatnonzero(meshes.read(mesh)[:, 0] > 7.5).tolist(), 1, "REPLACE"
    )
    lift = water.modifiers.new("Lift", "DISPLACE")
    lift.vertex_group, lift.direction, lift.strength, lift.mid_level = "Bank", "Z", 20, 0
    water.shape_key_add()
    key = water.shape_key_add(name="Tide")
    key.points.foreach_set("co", (meshes.read(mesh) + 2 * UP).astype(np.float32).ravel())
    keyframe(key, "value", {1: 0.0, 5: 1.0})
    x, _, z = rendered(1, 3)["Water"]["position"].T
    assert len(x) == 65**2
    np.testing.assert_allclose(z, 1 + 20 * np.clip(x - 7, 0, 1), atol=1e-2)
    twin = render_twin(water).data
    assert len(twin.polygons) == 64**2 - 16**2 and np.abs(centres(twin)[:, :2]).max(axis=1).min() > 4
    np.testing.assert_array_equal(meshes.read(twin, "material_index"), centres(twin)[:, 1] > 8)


def test_a_copy_of_an_ocean_renders_its_own_keys(scene):
    add_camera((0, -30, 10))
    water = lake(wind_speed=0, swell_height=0)
    decorate(water)
    water.data.shape_keys.animation_data_clear()
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.data.shape_keys.key_blocks["Lift"].value = 0
    update()
    heights = [rendered(1)[obj.name]["position"][0, 2] for obj in (water, copy)]
    np.testing.assert_allclose(heights, (0.25, 0), atol=1e-3)


@pytest.mark.parametrize("kind", ["OCEAN", "RADIAL"])
def test_waves_move_under_a_keyed_shape_key(scene, kind):
    add_camera((0, -30, 10))
    water = lake(kind=kind)
    scene.frame_set(5)
    plain, plain_render = attribute(water), rendered(3, 5)["Water"]["position"]
    scene.frame_set(1)
    water.shape_key_add()
    key = water.shape_key_add(name="Tide")
    key.points.foreach_set("co", (meshes.read(water.data) + 2 * UP).astype(np.float32).ravel())
    keyframe(key, "value", {1: 0.0, 9: 1.0})
    scene.frame_set(1)
    np.testing.assert_allclose(rendered(3, 5)["Water"]["position"], plain_render + UP, atol=1e-4)
    scene.frame_set(5)
    np.testing.assert_allclose(attribute(water), plain + UP, atol=1e-4)


def test_a_terrain_with_a_shape_key_follows_its_sliders(scene):
    terrain = add("terrain", resolution=64, height=80)
    summit = attribute(terrain)[:, 2].max()
    terrain.shape_key_add()
    terrain.wave_scene.terrain.height = 200
    assert attribute(terrain)[:, 2].max() == pytest.approx(summit * 2.5, rel=1e-3)
    for mode in ("EDIT", "OBJECT"):
        bpy.ops.object.mode_set(mode=mode)
    bpy.ops.object.shape_key_remove(all=True)
    terrain.wave_scene.terrain.height = 80
    assert attribute(terrain)[:, 2].max() == pytest.approx(summit, rel=1e-4)


def test_a_bake_refuses_to_drop_shape_keys(scene, tmp_path):
    lake().shape_key_add()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    with pytest.raises(RuntimeError, match="shape keys of 'Water'"):
        bpy.ops.wave_scene.bake()


def hook(obj):
    obj.modifiers.new("Hook", "HOOK").vertex_indices_set([3])


def vertex_child(obj):
    bpy.ops.object.empty_add()
    bpy.context.object.parent, bpy.context.object.parent_type = obj, "VERTEX"


def text_attribute(obj):
    obj.data.attributes.new("Label", "STRING", "FACE")


def extrusion(obj):
    import bmesh

    edited = bmesh.new()
    edited.from_mesh(obj.data)
    bmesh.ops.extrude_discrete_faces(edited, faces=edited.faces[:1])
    edited.to_mesh(obj.data)


def edit_mode(_obj):
    bpy.ops.object.mode_set(mode="EDIT")


@pytest.mark.parametrize("name", RESAMPLED)
@pytest.mark.parametrize(
    ("tie", "word"),
    [
        (hook, "Hook"),
        (vertex_child, "Empty"),
        (text_attribute, "Label"),
        (extrusion, "first|Rebuild"),
        (edit_mode, "Edit Mode"),
    ],
)
def test_what_cannot_be_carried_over_refuses_the_change(scene, name, tie, word):
    options, setting = RESAMPLED[name]
    obj = add(name, **SMALL[name] | options)
    tie(obj)
    count, group = len(obj.data.vertices), getattr(obj.wave_scene, name)
    setattr(group, setting, 50)
    assert getattr(group, setting) == options[setting] and len(obj.data.vertices) == count
    assert re.search(f"stays as it was.*({word})", refusal_of(obj))


def test_every_kind_of_attribute_is_kept(scene):
    terrain = add("terrain", resolution=8)
    mesh = terrain.data
    for data_type in set(bpy.types.Attribute.bl_rna.properties["data_type"].enum_items.keys()) - {"STRING"}:
        for domain in ("POINT", "FACE", "CORNER"):
            name = mesh.attributes.new(data_type + domain, data_type, domain).name
            meshes.write(mesh, name, np.ones_like(meshes.read(mesh, name)))
    mesh.uv_layers["FLOAT2CORNER"].active_render = True
    names = [item.name for item in mesh.attributes if item.name.isupper()]
    terrain.wave_scene.terrain.resolution = 11
    assert len(mesh.vertices) == 121 and mesh.uv_layers["FLOAT2CORNER"].active_render
    for name in names:
        np.testing.assert_allclose(meshes.read(mesh, name), 1, atol=1e-5, err_msg=name)


def test_the_parts_of_a_format_1_file_keep_data_through_new_topology(scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[2] / "stored/format_1.blend"))
    for part in (BY_NAME[name] for name in ("water", "terrain", "crate", "fountain", "rain", "spray")):
        for obj in with_role(bpy.context.scene, part.role):
            obj.vertex_groups.new(name="Moss").add(range(len(obj.data.vertices)), 0.5, "REPLACE")
            for name, declared in declarations(part.settings_type).items():
                if declared.rebuilds and type(declared.default) in (int, float):
                    setattr(part.group(obj), name, getattr(part.group(obj), name) + 2)
                    assert not refusal_of(obj) and not problem_of(obj)
            np.testing.assert_allclose(weights(obj, "Moss"), 0.5, atol=1e-4)


def test_several_changes_under_a_bake_all_act_when_it_is_freed(scene, tmp_path):
    scene.frame_end = 2
    water, crate, fountain = lake(), add("crate"), add("fountain", count=10, basin=1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wave_scene.bake()
    water.wave_scene.water.seed, water.wave_scene.water.viewport_resolution = 3, 40
    crate.wave_scene.crate.half_size, crate.wave_scene.crate.seed = 1.5, 2
    fountain.wave_scene.fountain.count, fountain.wave_scene.fountain.basin = 20, 2
    bpy.ops.wave_scene.free_bake()
    assert not any(problem_of(obj) or refusal_of(obj) for obj in scene.objects)
    assert (len(water.data.vertices), len(fountain.data.vertices)) == (41**2, 20)
    reach = [meshes.read(obj.data).max() for obj in (crate, *by_key(fountain).values())]
    assert reach == pytest.approx([1.5, 2 * 1.26])
