import bpy  # isort: skip  (the wheels have bmesh only once bpy is imported)
import bmesh
import numpy as np
import pytest
from helpers import add, attribute, evaluated, world_points
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.lib import meshes
from wave_scene.blender.parts.terrain.part import TERRAIN
from wave_scene.core.settings import declarations
from wave_scene.core.terrain import cover
from wave_scene.core.terrain.drainage import Rivers
from wave_scene.core.terrain.field import HeightField, grid_triangles
from wave_scene.core.terrain.landscape import generate
from wave_scene.core.terrain.rasters import border, resized, steepness
from wave_scene.core.terrain.settings import PROPORTIONS, TerrainSettings
from wave_scene.core.terrain.surfaces import GridSurface


def usual(shape, **settings):
    return TerrainSettings(shape=shape, **(PROPORTIONS[shape] | settings))


def pits(heights):
    """Inner cells with no lower neighbour."""
    windows = np.lib.stride_tricks.sliding_window_view(heights, (3, 3))
    return windows.min(axis=(2, 3)) >= heights[1:-1, 1:-1]


def edit(terrain, change):
    mesh = bmesh.new()
    mesh.from_mesh(terrain.data)
    change(mesh)
    mesh.to_mesh(terrain.data)
    terrain.data.update()
    bpy.context.view_layer.update()


def dig(terrain, radius):
    edit(
        terrain,
        lambda mesh: bmesh.ops.delete(
            mesh,
            geom=[face for face in mesh.faces if face.calc_center_median().xy.length < radius],
            context="FACES",
        ),
    )


def ground(terrain, x, y):
    x, y = np.broadcast_arrays(x, y)
    return terrain.wave_scene.ground_height(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)


@given(st.integers(0, 999), st.integers(3, 30), st.integers(3, 30), st.sampled_from([2, 1000]))
def test_all_rain_reaches_an_outlet(seed, rows, columns, levels):
    random = np.random.default_rng(seed)
    heights = random.integers(0, levels, (rows, columns)).astype("f4")
    outlets = border(heights.shape)
    rivers = Rivers(heights, outlets, random)
    last_steps = outlets.ravel()[rivers.receivers] & ~outlets.ravel()
    assert rivers.areas().ravel()[last_steps].sum() == (rows - 2) * (columns - 2)
    filled = rivers.filled(heights, 0.01)
    assert (filled >= heights).all() and not pits(filled).any()


@pytest.mark.parametrize(
    ("shape", "resolution"),
    [
        ("MOUNTAINS", 128),
        ("MOUNTAINS", 256),
        ("MOUNTAINS", 600),
        ("ISLAND", 256),
        ("ISLAND", 512),
        ("HILLS", 256),
        ("LAKE", 256),
        ("CANYON", 256),
    ],
)
def test_eroded_land_drains(shape, resolution):
    for seed in range(2):
        heights = generate(usual(shape, seed=seed, resolution=resolution)).field.heights
        assert heights.dtype == np.float32
        assert pits(heights)[heights[1:-1, 1:-1] > 0].mean() < 0.001
        assert heights.max() == pytest.approx(PROPORTIONS[shape]["height"], rel=0.03)


def test_slopes_favour_no_direction_of_the_grid():
    for seed in range(3):
        along_y, along_x = np.gradient(generate(usual("MOUNTAINS", seed=seed, resolution=256)).field.heights)
        aspect, slope = np.arctan2(along_y, along_x), np.hypot(along_y, along_x)
        for fold in (4, 8):
            assert abs(np.average(np.cos(fold * aspect), weights=slope)) < 0.07


@pytest.mark.parametrize("shape", PROPORTIONS)
def test_a_seed_gives_the_same_landforms_at_any_resolution(shape):
    coarse, fine, other = (
        generate(usual(shape, seed=seed, resolution=count)).field.heights
        for seed, count in ((5, 64), (5, 320), (6, 64))
    )
    assert np.std(fine[::5, ::5] - coarse) < 0.05 * coarse.std()
    assert np.std(other - coarse) > 0.25 * coarse.std()


@pytest.mark.parametrize("seed", range(3))
def test_an_island_has_beaches_and_a_sea_bed(seed):
    settings = usual("ISLAND", seed=seed, resolution=256)
    landscape = generate(settings)
    heights, layers = landscape.field.heights, cover.attributes(landscape, settings)
    slope, tile = steepness(heights, landscape.field.cell), np.rint(layers["type"] * 4)
    waterline = np.abs(heights) < 0.5
    assert 1 / 30 < np.median(slope[waterline]) < 1 / 15
    assert np.median(tile[waterline]) == cover.SAND
    assert heights[border(heights.shape)] == pytest.approx(-settings.depth)
    assert ((heights < 0) & (heights > -5)).mean() > 0.1
    assert (tile[slope > 1.8] == cover.ROCK).all() and not (tile == cover.SNOW).any()
    assert (tile[(heights > 10) & (slope < 0.4)] == cover.GRASS).mean() > 0.9


def test_snow_lies_high_and_sediment_low():
    settings = usual("MOUNTAINS", resolution=256)
    landscape = generate(settings)
    heights, layers = landscape.field.heights, cover.attributes(landscape, settings)
    assert heights[layers["type"] > 0.7].min() > 0.6 * settings.snow_line
    assert layers["slope"][layers["sediment"] > 5].mean() < 0.6 * layers["slope"][heights > 200].mean()


@pytest.mark.parametrize("diagonals", ["UNIFORM", "ALTERNATING"])
def test_the_classic_grid(scene, diagonals):
    terrain = add("terrain", shape="HILLS", resolution=8, size=7.5, height=1, erosion=0, diagonals=diagonals)
    points = attribute(terrain)
    j, i = np.indices((8, 8)).reshape(2, -1)
    np.testing.assert_allclose(points[:, :2], 7.5 * np.stack([i / 8 - 0.5, j / 8 - 0.5], axis=1), atol=1e-6)
    corners = points[meshes.triangles(terrain.data)]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert len(terrain.data.polygons) == 98 and (normals[:, 2] > 0).all()
    np.testing.assert_allclose(
        [face.normal for face in terrain.data.polygons],
        normals / np.linalg.norm(normals, axis=1)[:, None],
        atol=1e-5,
    )
    rising = {min(i[list(edge.key)]) for edge in terrain.data.edges if abs(edge.key[0] - edge.key[1]) == 9}
    assert rising == ({0, 2, 4, 6} if diagonals == "ALTERNATING" else set(range(7)))
    assert not terrain.data.validate()
    assert len(grid_triangles((512, 512), False)) == 522_242


def test_sliders_keep_the_topology_and_keys_reach_their_frames(scene, monkeypatch):
    terrain = add("terrain", shape="MOUNTAINS", resolution=32)
    settings = terrain.wave_scene.terrain
    assert (settings.size, settings.height) == (8000, 1100)
    monkeypatch.setattr(meshes, "fill", None)
    settings.seed, settings.erosion, settings.size = 3, 0.5, 100
    for frame, height in ((1, 10), (11, 30)):
        settings.height = height
        settings.keyframe_insert("height", frame=frame)
    seen = {}
    for frame in (11, 1, 6, 11, 6, 1):
        scene.frame_set(frame)
        np.testing.assert_array_equal(seen.setdefault(frame, attribute(terrain)), attribute(terrain))
    assert [seen[frame][:, 2].max() / seen[1][:, 2].max() for frame in (6, 11)] == pytest.approx([2, 3])
    assert not problem_of(terrain)


def test_sculpting_and_holes_survive_regenerating(scene):
    plain, terrain = (add("terrain", shape="HILLS", resolution=40, size=100, height=10) for _ in range(2))

    def raise_mound(mesh):
        for vertex in mesh.verts:
            vertex.co.z += 5 * ((vertex.co.xy - Vector((25, 25))).length < 12)

    edit(terrain, raise_mound)
    dig(terrain, 9)
    for name, value in (
        ("seed", 4),
        ("height", 20),
        ("resolution", 64),
        ("triangles", 3000),
        ("triangles", 0),
    ):
        for obj in (plain, terrain):
            setattr(obj.wave_scene.terrain, name, value)
        at = [25, -25, 0], [25, -25, 0]
        np.testing.assert_allclose(ground(terrain, *at) - ground(plain, *at), (5, 0, np.nan), atol=0.3)
    bpy.ops.wave_scene.rebuild()
    np.testing.assert_array_equal(attribute(terrain), attribute(plain))


@pytest.mark.parametrize("state", ["grid", "alternating", "tilted", "budget", "hole", "modifier"])
def test_heights_agree_with_a_ray_cast(scene, state):
    options = {"alternating": {"diagonals": "ALTERNATING"}, "budget": {"triangles": 500}}.get(state, {})
    terrain = add("terrain", resolution=33, **options)
    terrain.location, terrain.scale = (40, -70, 9), (1.2, 0.8, 2)
    terrain.rotation_euler = (0.2 * (state == "tilted"), 0, 0.7)
    ground(terrain, 0, 0)
    if state == "hole":
        dig(terrain, 120)
    if state == "modifier":
        terrain.modifiers.new("Smooth", "SMOOTH")
    tree = BVHTree.FromPolygons(
        world_points(terrain).tolist(), meshes.triangles(evaluated(terrain).data).tolist()
    )
    x, y = np.random.default_rng(0).uniform(-600, 600, (2, 30, 30))
    hits = [tree.ray_cast((*at, 999), (0, 0, -1))[0] for at in zip(x.flat, y.flat, strict=True)]
    np.testing.assert_allclose(
        ground(terrain, x, y).ravel(), [hit.z if hit else np.nan for hit in hits], atol=0.01
    )


@pytest.mark.slow
def test_a_budget_beats_a_uniform_grid_on_a_real_mountain(scene, shared):
    bpy.ops.wave_scene.import_heightmap(filepath=str(shared / "heightmaps/mapbox_fuji_terrainrgb.png"))
    terrain = bpy.context.object
    x, y, z = world_points(terrain).T
    terrain.wave_scene.terrain.triangles = 40_000
    assert 39_900 <= len(terrain.data.polygons) <= 40_000
    uniform = HeightField(resized(z.reshape(512, 512), (143, 143)), (np.ptp(x) / 142,) * 2, (x[0], y[0]))
    ours, theirs = (
        np.abs(ground(terrain, x, y) - z).max(),
        np.abs(GridSurface(uniform, False).heights(x, y) - z).max(),
    )
    assert ours < theirs / 4
    terrain.wave_scene.terrain.triangles = 0
    np.testing.assert_array_equal(world_points(terrain)[:, 2], z)


@pytest.mark.parametrize("shape", PROPORTIONS)
def test_settings_at_their_limits_give_finite_ground(scene, shape):
    terrain = add("terrain", shape=shape, resolution=24)
    for name, declared in declarations(TerrainSettings).items():
        if isinstance(declared.default, float) or name in ("seed", "triangles"):
            for value in (declared.min, declared.max, declared.default):
                setattr(terrain.wave_scene.terrain, name, value)
                assert not problem_of(terrain), name
                assert all(
                    np.isfinite(attribute(terrain, key)).all() for key in ("position", *cover.ATTRIBUTES)
                ), name
    terrain.wave_scene.terrain.resolution = 2
    assert len(terrain.data.polygons) == 2 and np.isfinite(attribute(terrain)).all()


def test_cancelled_work_leaves_no_object(scene):
    work = TERRAIN.creating(scene, scene.collection, TerrainSettings(seed=77, resolution=300), (0, 0, 0))
    shares = [next(work) for _ in range(3)]
    work.close()
    assert shares == sorted(shares) and not bpy.data.objects
    assert np.ptp(attribute(add("terrain", seed=77, resolution=300))[:, 2]) > 100


def test_woods_stand_on_the_land_and_follow_a_copy(scene):
    terrain = add("terrain", resolution=128, trees=400)
    copy = terrain.copy()
    scene.collection.objects.link(copy)
    copy.wave_scene.terrain.seed = 2
    for obj in (terrain, copy):
        (woods,) = obj.children
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        x, y, z = np.array(
            [
                item.matrix_world.translation[:]
                for item in instances
                if item.is_instance and item.parent.original == woods
            ]
        ).T
        assert 400 < len(z) < 900 and z.min() > -3
        np.testing.assert_allclose(ground(obj, x, y), z, atol=0.01)
    terrain.wave_scene.terrain.trees = 0
    assert not terrain.children
