"""The spray part's clumps, and the drops that a render makes of them."""

import bpy
import numpy as np
import pytest
from helpers import add, add_camera, attribute, probed, radiance, set_up_render
from hulls import block, calm, sail, wedge

LAUNCH = (8, 2.6, 0.4, 1.1)


def values(cloud, name, field, width):
    found = np.empty(len(cloud.points) * width, np.float32)
    cloud.attributes[name].data.foreach_get(field, found)
    return found


def rendered_drops(number=100, size=(960, 540)):
    def read(depsgraph):
        clouds = (item.object.data for item in depsgraph.object_instances if item.object.type == "POINTCLOUD")
        return [
            (values(cloud, "position", "vector", 3), values(cloud, "radius", "value", 1)) for cloud in clouds
        ]

    # The probe's picture is 16 pixels wide.
    bpy.context.scene.camera.data.lens = 35 * size[0] / 16
    (found,) = next(iter(probed(read, number).values()))
    return found


def test_floating_a_boat_brings_spray_which_gives_way_to_the_users_own(scene):
    boat = wedge(*LAUNCH)
    assert "Spray" not in scene.objects
    water = calm()
    assert bpy.context.object == water
    sail(boat, 9)
    first = scene.objects["Spray"]
    assert attribute(first, "radius").any()
    second = add("spray")
    assert attribute(second, "radius").any() and not attribute(first, "radius").any()


def test_a_render_has_many_drops_which_cover_the_same_area_at_any_size(scene):
    calm()
    sail(wedge(*LAUNCH), 9)
    add_camera((0, -30, 3))
    (points, fine), (_, coarse) = rendered_drops(size=(1920, 1080)), rendered_drops(size=(640, 360))
    assert len(fine) > 50 * (attribute(scene.objects["Spray"], "radius") > 0).sum() and len(fine) > 4 * len(
        coarse
    )
    assert (fine**2).sum() == pytest.approx((coarse**2).sum(), rel=0.15)
    assert np.abs(points).max() < 14


def test_the_clumps_are_the_same_while_the_shutter_is_open(scene):
    calm(wind_speed=12)
    sail(wedge(*LAUNCH), 9)
    scene.render.use_motion_blur, spray, found = True, scene.objects["Spray"], []
    for number, subframe in ((99, 0.75), (100, 0.0), (100, 0.25)):
        scene.frame_set(number, subframe=subframe)
        found.append((attribute(spray), attribute(spray, "drops")))
    assert np.array_equal(found[0][1], found[2][1])
    assert (found[0][0] + found[2][0]) / 2 == pytest.approx(found[1][0], abs=2e-3)
    assert 0.02 < np.abs(found[2][0] - found[0][0]).max() < 0.5


def test_a_ship_throws_a_plume_in_a_gale_and_none_in_a_calm(scene):
    water = calm(cells=32, wind_direction=np.pi, foam=0)
    sail(wedge(150, 23, 8, 7), 6)
    spray = scene.objects["Spray"]

    def highest():
        return np.array(
            [
                scene.frame_set(number) or attribute(spray)[attribute(spray, "mist") == 0, 2].max()
                for number in range(100, 2500, 30)
            ]
        )

    assert highest().max() < 3
    water.wave_scene.water.wind_speed = 22.6
    heights = highest()
    assert 12 < heights.max() < 45 and (heights < 8).mean() > 0.2


def test_a_count_that_is_too_small_keeps_spray_all_along_the_hull(scene):
    calm()
    spray = add("spray", count=150)
    sail(wedge(*LAUNCH), 9)
    assert attribute(spray, "radius").astype(bool).sum() > 120 and np.ptp(attribute(spray)[:, 0]) > 8


@pytest.mark.parametrize("engine", ["cycles", pytest.param("eevee", marks=pytest.mark.eevee)])
def test_whitewater_is_lit_and_casts_a_shadow(scene, engine):
    water = calm(cells=32)
    water.data.materials[0] = bpy.data.materials.new("Plain")
    block((1, 1, 1), (0, 0, 3.5))
    bpy.ops.wave_scene.make_float(drop=True, wash=0, wake=0.1, spray=3)
    bpy.ops.object.light_add(type="SUN", rotation=(0, -1.0, 0))
    sun, spray = bpy.context.object.data, scene.objects["Spray"]
    add_camera((0, 0, 14), (0, 0.001, 0))
    set_up_render(engine)
    scene.frame_set(30)
    lit = radiance(engine, (64, 64), 4)[..., 0]
    spray.hide_render = True
    bare = radiance(engine, (64, 64), 4)[..., 0]
    assert (lit < 0.6 * bare).sum() > 40
    assert (lit > 1.05 * bare).sum() > 20
    spray.hide_render, sun.energy = False, 0
    assert radiance(engine, (16, 16), 1).max() < 1e-3
