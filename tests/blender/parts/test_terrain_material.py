import bpy
import numpy as np
import pytest
from helpers import add, add_camera, render

from wave_scene.blender.lib import images, meshes
from wave_scene.blender.lib.datablocks import texture
from wave_scene.blender.lib.nodes import new_material
from wave_scene.blender.parts.terrain import material, tiles

COLORS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)], "f4")


def picture(pixels, **options):
    """`pixels` has its top row first."""
    image = bpy.data.images.new("Picture", *pixels.shape[1::-1], **options)
    image.pixels.foreach_set(np.dstack([pixels[::-1], np.ones(pixels.shape[:2])]).astype("f4").ravel())
    return image


def flat_classic(scene, type_map):
    """Plain tiles under an even white sky, so that the picture shows their colours."""
    scene.world = bpy.data.worlds.new("White")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.view_settings.view_transform = "Raw"
    scene.render.dither_intensity = 0
    terrain = add("terrain", shape="HILLS", resolution=2, size=64, height=0, blend="CLASSIC")
    terrain.location = (16, 16, 0)
    terrain.wave_scene.terrain.atlas = picture(np.repeat(COLORS, 512, axis=0)[:, None].repeat(512, axis=1))
    terrain.wave_scene.terrain.type_map = picture(np.dstack([type_map] * 3), float_buffer=True, is_data=True)
    return terrain


def test_the_classic_blend_follows_the_type_map_and_wraps(scene):
    types = (np.arange(64) + 0.5) / 64
    flat_classic(scene, np.tile(types, (2, 1)))
    camera = add_camera((0, 0, 10)).data
    scene.camera.rotation_euler = (0, 0, 0)
    camera.type, camera.ortho_scale = "ORTHO", 32
    whole, fraction = np.divmod(types * 4, 1)
    expected = (
        COLORS[whole.astype(int)] * (1 - fraction[:, None])
        + COLORS[(whole.astype(int) + 1) % 4] * fraction[:, None]
    )
    np.testing.assert_allclose(
        render(size=(64, 16), samples=16).mean(axis=0)[1:-1], expected[1:-1], atol=0.03
    )


@pytest.mark.eevee
def test_no_seams_at_a_grazing_angle_where_one_atlas_lookup_has_them(scene):
    terrain = flat_classic(scene, np.full((2, 2), 0.25))
    add_camera((0.3, -15, 1), (0, -10, 0), lens=60)

    def one_lookup(graph):
        inner = (graph.node("TexCoord")["UV"] * 32).math("FRACTION") * (1 - 2 * tiles.PADDING) + tiles.PADDING
        color = graph.image(terrain.wave_scene.terrain.atlas, graph.vector(inner.x, (inner.y + 2) / 4))[
            "Color"
        ]
        return graph.node("Emission", {"Color": color}).out

    def stained():
        ground = render("eevee", (160, 90), 1)[30:]
        assert np.median(ground[..., 1]) > 0.8
        return (ground[..., [0, 2]].max(axis=-1) > 0.1).mean()

    assert stained() == 0
    terrain.data.materials[0] = new_material("One lookup", one_lookup)
    assert stained() > 0.02


@pytest.mark.parametrize("tile", [1, 2])
def test_grass_and_rock_have_no_specks_of_sand_or_snow(scene, tile):
    terrain = flat_classic(scene, np.zeros((2, 2)))
    settings = terrain.wave_scene.terrain
    settings.type_map, settings.blend, settings.tile_size = None, "NATURAL", 0.3
    # Only the first and the last tile have any red.
    reds = np.array([(1, 0, 0), (0, 1, 0), (0, 1, 0), (1, 0, 0)])
    settings.atlas = picture(np.repeat(reds, 512, axis=0)[:, None].repeat(512, axis=1))
    meshes.write(terrain.data, "type", np.full(4, tile / 4))
    terrain.data.update()
    add_camera((0, 0, 40))
    seen = render(size=(64, 64))
    assert seen[..., 0].max() < 0.02 < seen[..., 1].mean()


def test_the_bundled_tiles_repeat_without_an_edge(scene):
    _, cut = tiles.cut(texture(material.ATLAS), 4)
    for tile in cut:
        pixels = images.pixels_of(tile)[..., :3]
        assert pixels.shape == (496, 496, 3)
        for view in (pixels, pixels.swapaxes(0, 1)):
            assert np.abs(view[0] - view[-1]).mean() < 1.5 * np.abs(np.diff(view, axis=0)).mean()
    sand, grass, rock, snow = (images.pixels_of(tile)[..., :3].mean(axis=(0, 1)) for tile in cut)
    assert sand[0] > sand[2] + 0.1 and grass.argmax() == 1 and np.ptp(rock) < 0.1 and snow.min() > 0.85


def test_paint_lands_on_the_type_map_and_survives_regenerating_and_saving(scene, tmp_path):
    terrain = add("terrain", resolution=16)
    bpy.ops.object.mode_set(mode="TEXTURE_PAINT")
    slots = terrain.active_material
    canvas = slots.texture_paint_images[slots.paint_active_slot]
    bpy.ops.object.mode_set(mode="OBJECT")
    assert canvas == material.type_map_of(terrain)
    paint = images.pixels_of(canvas)
    assert not paint[..., 3].any()
    paint[:50] = (0.6, 0.6, 0.6, 1)
    canvas.pixels.foreach_set(paint.ravel())
    settings = terrain.wave_scene.terrain
    settings.seed, settings.resolution, settings.blend = 9, 20, "CLASSIC"
    settings.type_map = picture(np.zeros((2, 2, 3)))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    terrain = bpy.data.objects["Terrain"]
    terrain.wave_scene.terrain.type_map = None
    np.testing.assert_allclose(images.pixels_of(material.type_map_of(terrain)), paint, atol=0.003)
    assert all(image.packed_file for image in bpy.data.images)


def test_a_copy_changes_its_own_material(scene):
    terrain = add("terrain", resolution=4)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.wave_scene.terrain.blend = "CLASSIC"
    names = [obj.active_material.node_tree.nodes["Tiles"].node_tree.name for obj in (terrain, copy)]
    assert "Natural" in names[0] and "Classic" in names[1]
