import contextlib
import re

import bpy
import numpy as np
import pytest
from helpers import add, evaluated, world_points
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from wave_scene.blender.engine.frame import Frame
from wave_scene.blender.lib import images, meshes
from wave_scene.blender.parts.terrain import material
from wave_scene.blender.world.ground import height_grid
from wave_scene.core.errors import WaveSceneError
from wave_scene.files.heightmaps.raster import ImportOptions
from wave_scene.files.heightmaps.reading import read_heightmap
from wave_scene.files.levels import read_level

LEVEL = """<world xmlns="urn:game"><Group>
<physicsheightfield NAME="a" numberOfRows="3" numberOfColumns="4" fileName="maps\\a.r16"/></Group>
<PhysicsModel name="m"><NxHeightFieldShape heightField="a" rowScale="2" columnScale="5"/></PhysicsModel>
<HeightFieldMesh name="h" heightField="A" rowScale="2" columnScale="5"/>
<ShadedMesh name="s" mesh="h"><Texture name="kdmap" file="maps/k.png"/></ShadedMesh>
<PhysicsEntity name="e" shadedMesh="s" physicsModel="m" position.x="1" position.y="20" position.z="300"/>
</world>"""
SAMPLES = np.arange(12, dtype="<u2").reshape(3, 4) * 5000


def import_level(path):
    bpy.ops.wave_scene.import_level(filepath=str(path))
    return bpy.context.object


@pytest.fixture
def level(tmp_path):
    (tmp_path / "maps").mkdir()
    SAMPLES.tofile(tmp_path / "maps/a.r16")
    Image.new("RGB", (2, 2)).save(tmp_path / "maps/k.png")
    (tmp_path / "level.xml").write_text(LEVEL)
    return tmp_path / "level.xml"


def test_samples_lie_where_the_level_says(scene, level):
    terrain = import_level(level)
    r, c = np.indices((3, 4))
    expected = np.stack([1 + 2 * r, 300 + 5 * c, 20 + SAMPLES / 65535 * 20], axis=-1).swapaxes(0, 1)
    np.testing.assert_allclose(world_points(terrain), expected.reshape(-1, 3), atol=1e-4)
    assert terrain.name == "e" and terrain.rigid_body.type == "PASSIVE"
    assert terrain.data.materials[0].node_tree.nodes["Image Texture"].image.packed_file
    assert read_level(level, images.decode).notes == ["Skipped unknown elements: Group."]


def test_the_rally_level(scene, shared):
    terrain = import_level(shared / "levels/rally.xml")
    points = world_points(terrain)
    assert len(meshes.triangles(evaluated(terrain).data)) == 2 * 127**2
    np.testing.assert_allclose(
        [points.min(axis=0), points.max(axis=0)], [(-1024, -1024, -45), (1008, 1008, -35)], atol=0.01
    )
    assert material.type_map_of(terrain).name == "terrain_type.png"
    assert "random" in read_level(shared / "levels/rally.xml", images.decode).notes[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</world>", "", "not well-formed"),
        ("<world", '<!DOCTYPE a [<!ENTITY b "c">]><world', "DOCTYPE"),
        ('Rows="3"', 'Rows="9e9"', "numberOfRows"),
        ('rowScale="2"', 'rowScale="nan"', "rowScale"),
        ('shadedMesh="s"', 'shadedMesh="t"', "Did you mean 's'"),
        ("<Group>", "<Group>" + "<a/>" * 20_000, "over the limit"),
        ("PhysicsEntity", "Other", "places no terrain"),
        ("k.png", "a.r16", "cannot decode"),
    ],
    ids=lambda text: text[:16],
)
def test_a_bad_level_changes_nothing(scene, level, old, new, message):
    level.write_text(LEVEL.replace(old, new))
    with pytest.raises(RuntimeError, match=message):
        import_level(level)
    assert not [*bpy.data.objects, *bpy.data.meshes, *bpy.data.images] and scene.rigidbody_world is None


TEXTS = {
    "a.xml": LEVEL.replace("k.png", "none"),
    "a.asc": "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nnodata_value -9\n1 2 3\n4 -9 6\n",
    "a.xyz": "x y z\n0 0 1\n1 0 2\n0 1 3\n1 1 4\n0 2 5\n1 2 6\n",
    "a.csv": ",0,1,2\n0,5,6,9\n1,2,,3\n2,8,1,4\n",
}
WORDS = [
    "",
    "0",
    "-1",
    "1e308",
    "-1e308",
    "1e-308",
    "nan",
    "inf",
    "99999",
    "2.5",
    ",",
    ";",
    '"',
    "\n",
    " ",
    "\0",
    "<",
    "é",
    "x",
]


@settings(max_examples=400)
@given(
    st.sampled_from(list(TEXTS)), st.lists(st.tuples(st.integers(0, 999), st.sampled_from(WORDS)), max_size=6)
)
def test_mangled_text_gives_ground_or_a_clear_error(tmp_path_factory, name, changes):
    words = re.findall(r"[\w.]+|\W", TEXTS[name])
    for place, word in changes:
        words[place % len(words)] = word
    path = tmp_path_factory.getbasetemp() / name
    path.write_text("".join(words), encoding="utf-8")
    with contextlib.suppress(WaveSceneError):
        if name == "a.xml":
            field = read_level(path, images.decode).terrains[0].field
        else:
            field, _ = read_heightmap(path, ImportOptions(), images.decode)
        assert np.isfinite([np.nanmax(np.abs(field.heights)), *field.extent]).all()


@pytest.mark.parametrize("cut", ["slot", "delete"])
def test_a_ball_rests_on_the_surface_and_falls_through_a_hole(scene, cut):
    terrain = add("terrain", shape="HILLS", resolution=21, size=21, height=0.4, collider=True, holes=True)
    for face in terrain.data.polygons:
        face.select = face.center.xy.length < 2
        face.material_index = 2 * face.select
    if cut == "delete":
        terrain.wave_scene.terrain.holes = False
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="DESELECT")
        terrain.active_material_index = 2
        bpy.ops.object.material_slot_select()
        bpy.ops.mesh.delete(type="FACE")
        bpy.ops.object.mode_set(mode="OBJECT")
    balls = []
    for x in (0, 5):
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.3, location=(x, 0, 2))
        bpy.ops.rigidbody.object_add()
        balls.append(bpy.context.object)
        balls[-1].rigid_body.collision_shape, balls[-1].rigid_body.angular_damping = "SPHERE", 1
    for frame in range(1, 50):
        scene.frame_set(frame)
    x, y, z = np.array([evaluated(ball).matrix_world.translation for ball in balls]).T
    ground = height_grid(terrain, Frame(scene), x, y)
    assert np.isnan(ground[0]) and z[0] < -5
    assert z[1] - ground[1] == pytest.approx(0.3, abs=0.01)


def test_a_collider_in_two_scenes_stays_in_one_world(scene):
    first = bpy.data.scenes.new("A first scene")
    terrain = add("terrain", resolution=8, collider=True)
    first.collection.objects.link(terrain)
    bpy.ops.wave_scene.rebuild()
    for is_collider in (False, True, False, True):
        terrain.wave_scene.terrain.collider = is_collider
        worlds = [item.rigidbody_world for item in bpy.data.scenes if item.rigidbody_world]
        assert sum(terrain.name in world.collection.objects for world in worlds) == is_collider
        assert bool(terrain.rigid_body) == is_collider
