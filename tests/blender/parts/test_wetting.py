"""Wet and Hazy, on the user's own materials."""

import bpy
import pytest
from helpers import add, add_camera, radiance
from hulls import block, calm, select

from wave_scene.blender.lib.nodes import new_material
from wave_scene.blender.lib.tree_digest import digest


def glowing(obj, strength=1.0):
    material = new_material("Paint", lambda graph: graph.node("Emission", {"Strength": strength}).out)
    obj.data.materials.append(material)
    return material


@pytest.mark.parametrize("engine", ["cycles", pytest.param("eevee", marks=pytest.mark.eevee)])
def test_the_band_is_dark_and_follows_the_waters_level(scene, engine):
    water = calm(cells=32, swell_height=1)
    water.location.z, water.visible_camera = 2, False
    water.data.materials[0] = new_material("Clear", lambda graph: graph.node("BsdfTransparent").out)
    glowing(block((20, 1, 20)))
    bpy.ops.wave_scene.make_wet()
    camera = add_camera((0, -10, 3), (0, 0, 3))
    camera.data.type, camera.data.ortho_scale = "ORTHO", 4
    rows = radiance(engine, (16, 16), 4)[..., 0].mean(axis=1)
    # Each row is 0.25 m, from a height of 5 m down.
    assert rows[:6] == pytest.approx(1, abs=0.02) and rows[10:12].max() < 0.45


def test_it_takes_the_skys_haze(scene):
    add("sky", haze=1)
    glowing(wall := block((4000, 1, 4000), (0, 5000, 0)), 0)
    add_camera((0, 0, 5), (0, 100, 5), 200)
    assert radiance(size=(4, 4)).max() == 0
    select(wall)
    bpy.ops.wave_scene.make_wet()
    assert radiance(size=(4, 4)).min() > 0.01


def test_taking_it_off_gives_the_materials_back_once_no_wet_object_has_them(scene):
    calm()
    first, second, bare = (block((1, 1, 1), (x, 0, 0)) for x in (0, 3, 6))
    material = glowing(first)
    second.data.materials.append(material)
    before = digest(material.node_tree)
    select(first, second, bare)
    for _ in range(2):
        bpy.ops.wave_scene.make_wet()
    assert len(material.node_tree.nodes) == 3 and bare.active_material
    for objects, is_back in (((first, bare), False), ((second,), True)):
        select(*objects)
        bpy.ops.wave_scene.make_wet(remove=True)
        assert (digest(material.node_tree) == before) == is_back
    assert not bare.material_slots


def test_a_boats_band_rides_with_it(scene):
    calm(wind_speed=10)
    hull, mast = block((4, 2, 1)), block((0.1, 0.1, 1), (0, 0, 1))
    mast.parent = select(hull)
    bpy.ops.wave_scene.make_float(density=512.5)
    bpy.ops.wave_scene.make_wet()
    for number in (20, 70):
        scene.frame_set(number)
        bpy.context.view_layer.update()
        assert [obj["wave_waterline"][0] for obj in (hull, mast)] == pytest.approx(
            [hull.matrix_world[2][3]] * 2, abs=0.01
        )
