import bpy
from helpers import SMALL, add

from wave_scene.blender.engine.problems import problem_of


def test_a_copy_of_a_stock_material_is_the_users_own(scene):
    first = add("water", **SMALL["water"])
    stock = first.active_material
    lava = first.active_material = stock.copy()
    lava.name = "Lava"
    assert add("water", **SMALL["water"]).active_material == stock
    first.wave_scene.water.kind = "RADIAL"
    assert first.active_material == lava


def test_a_failed_setting_keeps_its_message(scene):
    terrain = add("terrain", resolution=16)
    terrain.wave_scene.terrain.atlas = bpy.data.images.new("Thin", 2, 2)
    terrain.location.x = 1
    bpy.context.view_layer.update()
    assert "too few" in problem_of(terrain)
    terrain.wave_scene.terrain.atlas = None
    assert not problem_of(terrain)
