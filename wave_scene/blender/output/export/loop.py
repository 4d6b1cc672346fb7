"""A looping patch of water and its floaters, as morph targets and keyframes."""

import contextlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from bpy.types import Material, Object, Scene, ViewLayer
from mathutils import Matrix

from ....core.arrays import Array
from ....core.errors import WaveSceneError
from ....core.terrain.steps import Working
from ...engine import pose_offset, problems
from ...engine.frame import Frame
from ...lib import keyframes, meshes
from ...lib.datablocks import key_of
from ...parts.floating.members import SOLID_TYPES, members
from ...parts.floating.part import FLOATER
from ...parts.water.part import WATER
from ..bake.recording import frame_kept
from . import gltf

# Each morph target holds a position and a normal for each vertex.
_BYTES_PER_VERTEX = 24
_MOST_BYTES = 500e6
_MOST_POSES = 1000
_WATER = {"Base Color": (0.006, 0.07, 0.11), "Roughness": 0.08, "IOR": 1.333, "Alpha": 0.9}


def _refuse_unfit(water: Object, count: int) -> None:
    settings = water.wave_scene.water
    if WATER.read(water).is_endless:
        raise WaveSceneError("An endless ocean cannot go to glTF. Turn on Bounded in its settings.")
    if settings.loop_seconds <= 0:
        raise WaveSceneError("The water does not loop. Give it a loop length in its settings.")
    if water.wave_scene.is_baked:
        raise WaveSceneError("The water is baked, and a loop is sampled live. Free the bake first.")
    if count > _MOST_POSES or count * len(water.data.vertices) * _BYTES_PER_VERTEX > _MOST_BYTES:
        raise WaveSceneError(
            f"{count} poses of {len(water.data.vertices):,} vertices are too many for a glTF. "
            "Shorten the loop, or lower the poses per second or the water's viewport quality."
        )


@contextlib.contextmanager
def evaluating(objects: list[Object], scene: Scene) -> Iterator[None]:
    """Show what only the render shows, as Blender leaves hidden objects unevaluated."""
    with contextlib.ExitStack() as undo:
        for obj in objects:
            if obj.hide_viewport:
                obj.hide_viewport = False
                undo.callback(setattr, obj, "hide_viewport", True)
            if not obj.visible_get() and scene.collection not in obj.users_collection:
                scene.collection.objects.link(obj)
                undo.callback(scene.collection.objects.unlink, obj)
        yield


def _riders(water: Object, frame: Frame) -> list[Object]:
    """The floaters on `water`, and the solid objects that they carry."""
    groups = FLOATER.afloat_on(water, frame)
    floating = (item for group in groups for obj in group.objects for item in members(obj, frame))
    return [obj for obj in dict.fromkeys(floating) if obj.type in SOLID_TYPES and not obj.hide_render]


def exporting(water: Object, scene: Scene, layer: ViewLayer, path: Path, per_second: float) -> Working[int]:
    """Write one loop from the scene's first frame on. Returns the number of floating objects."""
    count = max(round(water.wave_scene.water.loop_seconds * per_second), 3)
    _refuse_unfit(water, count)
    gltf.checked_path(path)
    seconds = np.linspace(0, water.wave_scene.water.loop_seconds, count + 1)
    with (
        frame_kept(scene),
        evaluating([water, *filter(pose_offset.constraint_of, scene.objects)], scene),
        gltf.stage() as stage,
    ):
        scene.frame_set(scene.frame_start)
        riders = _riders(water, Frame(scene, layer.depsgraph))
        copies = {obj: gltf.stand_in(obj, stage) for obj in (water, *riders)}
        poses: dict[Object, list[Matrix]] = {obj: [] for obj in copies}
        shapes = []
        for index, time in enumerate((seconds * Frame(scene).fps).tolist()):
            scene.frame_set(scene.frame_start + int(time), subframe=time % 1)
            if problem := problems.problem_of(water):
                raise WaveSceneError(f"Cannot export '{water.name}'. {problem}")
            shapes.append(meshes.read(water.evaluated_get(layer.depsgraph).data))
            for obj, matrices in poses.items():
                matrices.append(obj.evaluated_get(layer.depsgraph).matrix_world.copy())
            yield 0.6 * index / count
        times = seconds * stage.render.fps
        _morph(copies[water], shapes[:-1], times)
        for obj, copy in copies.items():
            _move(copy, poses[obj], times)
        _simplify_materials(copies[water], list(copies.values()))
        gltf.write(
            stage,
            path,
            {copy: obj for obj, copy in copies.items()},
            export_animation_mode="ACTIVE_ACTIONS",
            export_nla_strips_merged_animation_name="Loop",
            export_force_sampling=False,
            export_frame_range=False,
            export_try_sparse_sk=False,
        )
    return len(riders)


def _morph(obj: Object, shapes: list[Array], times: Array) -> None:
    """The mesh is the first shape and the last, so the loop closes. Each other one fades in and out."""
    if len({len(shape) for shape in shapes}) > 1:
        raise WaveSceneError("A modifier changes the water's number of vertices over time. Turn it off.")
    # Shared normals keep a vertex whole: the exporter would split it for each face.
    obj.data.shade_smooth()
    obj.shape_key_add(name="Basis")
    for index, shape in enumerate(shapes[1:], 1):
        block = obj.shape_key_add(name=f"Pose {index}", from_mix=False)
        block.data.foreach_set("co", shape.ravel())
        block.value = 0.0
        # Unless all weights are keyed at the same times, the exporter resamples them on whole frames.
        keyframes.replace(
            obj.data.shape_keys, block.path_from_id("value"), 0, times, np.arange(len(times)) == index
        )


def _move(obj: Object, matrices: list[Matrix], times: Array) -> None:
    obj.rotation_mode = "QUATERNION"
    places, turns, scales = zip(*(matrix.decompose() for matrix in matrices), strict=True)
    for earlier, turn in pairwise(turns):
        if turn.dot(earlier) < 0:
            turn.negate()
    for path, values in (("location", places), ("rotation_quaternion", turns), ("scale", scales)):
        setattr(obj, path, values[0])
        table = np.array([value[:] for value in values])
        if np.ptp(table, axis=0).max() > 1e-5:
            for index, column in enumerate(table.T):
                keyframes.replace(obj, path, index, times, column)


def _simplify_materials(water: Object, objects: list[Object]) -> None:
    """glTF cannot follow the add-on's own shaders. The user's are left to the exporter."""
    made: dict[Material, Material] = {}
    for obj in objects:
        slots = obj.data.materials
        for index, material in enumerate(slots):
            if key_of(material):
                if material not in made:
                    made[material] = _water() if obj == water else _solid(material)
                slots[index] = made[material]


def _water() -> Material:
    material = gltf.material("Water", _WATER)
    material.surface_render_method = "BLENDED"
    return material


def _solid(material: Material) -> Material:
    image = next((node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE"), None)
    inputs = {"Base Color": material.diffuse_color[:3], "Roughness": 0.7}
    return gltf.material(material.name.removeprefix("Wave Scene "), inputs, image)
