"""Measures an object's hull and stores it on the object, so that a frame never has to."""

import zlib

import bpy
import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ....core.arrays import Array
from ....core.cache import Recent
from ....core.errors import WaveSceneError
from ....core.floating.hull import Hull, measure
from ...engine import revisions
from ...engine.part import role_of
from ...lib import meshes

# Custom properties; a leading underscore keeps them out of the user's panels.
_SIGNATURE = "_wave_hull_signature"
_HULL = "_wave_hull"
SOLID_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_MOST_HITS = 64
# For each way that an object can stand, the rotation from its axes to upright ones.
UPRIGHTS = np.array(
    [
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
        [[0, 0, -1], [0, 1, 0], [1, 0, 0]],
        [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
        [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
        [[0, 0, 1], [0, 1, 0], [-1, 0, 0]],
    ],
    float,
)

_hulls: Recent[Hull] = Recent(1024)


def upright_of(pose: Matrix) -> int:
    """The index in `UPRIGHTS` that is nearest to how the object stands."""
    return int((UPRIGHTS[:, 2] * np.array(pose.to_3x3().normalized()[2])).sum(axis=1).argmax())


def members(obj: Object, children: dict[Object, list[Object]]) -> list[tuple[Object, Matrix]]:
    """`obj` and the descendants that ride on it, each with its matrix in the space of `obj`."""
    found = [(obj, Matrix.Identity(4))]
    for parent, matrix in found:
        found += [
            (child, matrix @ child.matrix_parent_inverse @ child.matrix_basis)
            for child in children.get(parent, ())
            if role_of(child) in ("NONE", "CRATE") and not child.hide_render
        ]
    return found


def family_tree() -> dict[Object, list[Object]]:
    """`Object.children` searches the whole file each time."""
    children: dict[Object, list[Object]] = {}
    for obj in bpy.data.objects:
        if obj.parent:
            children.setdefault(obj.parent, []).append(obj)
    return children


def _geometry(parts: list[tuple[Object, Matrix]], depsgraph: Depsgraph | None) -> tuple[Array, Array]:
    points, triangles, count = [], [], 0
    for member, matrix in parts:
        if member.type not in SOLID_TYPES:
            continue
        source = member.evaluated_get(depsgraph) if depsgraph else member
        mesh = source.to_mesh()
        if mesh and mesh.polygons:
            points.append(meshes.transformed(matrix, meshes.read(mesh)))
            triangles.append(meshes.triangles(mesh)[:, :: -1 if matrix.is_negative else 1] + count)
            count += len(points[-1])
        source.to_mesh_clear()
    if not points:
        raise WaveSceneError("It has no faces to float on. Pick a mesh, or a parent with mesh children.")
    return np.concatenate(points), np.concatenate(triangles)


def _measure(points: Array, triangles: Array) -> Hull:
    tree = BVHTree.FromPolygons(points.tolist(), triangles.tolist(), all_triangles=True)
    bottom, top = float(points[:, 2].min()), float(points[:, 2].max())
    nudge = max(2e-5 * (top - bottom), 1e-6 * max(abs(bottom), abs(top)))
    up = Vector((0, 0, 1))

    def probe(x: float, y: float) -> list[tuple[float, int]]:
        hits: list[tuple[float, int]] = []
        height = bottom - 100 * nudge
        while len(hits) < _MOST_HITS:
            place, normal, _, _ = tree.ray_cast((x, y, height), up)
            if place is None:
                break
            hits.append((place.z, 1 if normal.z < 0 else -1))
            height = place.z + nudge
        return hits

    return measure(points, triangles, probe)


def record(
    obj: Object, parts: list[tuple[Object, Matrix]], upright: int, depsgraph: Depsgraph | None
) -> None:
    """Measure the hull again if its geometry has changed."""
    points, triangles = _geometry(parts, depsgraph)
    points = meshes.transformed(np.pad(UPRIGHTS[upright], (0, 1)), points)
    signature = f"{upright} {len(points)} {zlib.crc32(points.tobytes(), zlib.crc32(triangles.tobytes()))}"
    if obj.get(_SIGNATURE) != signature:
        obj[_HULL] = _hulls.get(signature, lambda: _measure(points, triangles)).pack()
        obj[_SIGNATURE] = signature
        revisions.next_epoch()


def stored(obj: Object) -> tuple[Hull, int] | None:
    """The hull, and the index in `UPRIGHTS` that it was measured in."""
    signature = obj.get(_SIGNATURE)
    if signature is None:
        return None
    return _hulls.get(signature, lambda: Hull.unpack(obj[_HULL].to_list())), int(signature[0])


def discard(obj: Object) -> None:
    for name in (_SIGNATURE, _HULL):
        obj.pop(name, None)
