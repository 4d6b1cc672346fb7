"""The user's work on a terrain's mesh, on its way to new triangles."""

import numpy as np
from bpy.types import Mesh, Object

from ....core.arrays import Array
from ....core.errors import WouldLoseWorkError
from ....core.terrain import cover
from ....core.terrain.field import HeightField
from ....core.terrain.surfaces import TriangleSurface
from ...lib import meshes
from ...lib.user_data import UserData
from .records import (
    GRID,
    PLACE,
    REPLACED,
    SCULPT,
    UV_MAP,
    WRITTEN,
    corner_uvs,
    grid_shape,
    has_records,
    is_own,
    sculpted,
)


def added_to(obj: Object) -> UserData:
    """What the user has on the mesh, besides the edits that `Edits` carries."""
    mesh = obj.data
    if not mesh.vertices:
        return UserData(obj, np.empty(0, bool), ())
    if not has_records(mesh) or not mesh.polygons:
        raise WouldLoseWorkError(REPLACED)
    own, place, shape = is_own(mesh), meshes.read(mesh, PLACE), grid_shape(mesh)
    if len(mesh.polygons) != mesh[GRID][2]:
        ends = own[meshes.read(mesh, ".edge_verts")]
        if (ends[:, 0] != ends[:, 1]).any() or len(np.unique(place[own].view(np.int64))) < own.sum():
            raise WouldLoseWorkError("Faces were extruded from it, or welded to it. Separate them first.")
    generated = [PLACE, WRITTEN, SCULPT, *cover.ATTRIBUTES]
    if UV_MAP in mesh.uv_layers:
        corners = meshes.read(mesh, ".corner_vert")
        error = meshes.read(mesh, UV_MAP) - corner_uvs(place, shape, corners)
        if np.abs(error if own.all() else error[own[corners]]).max(initial=0) < 1e-5:
            generated.append(UV_MAP)
    return UserData(obj, own, generated, lambda: place / shape)


def _slots(mesh: Mesh) -> Array:
    if "material_index" not in mesh.attributes:
        return np.zeros(len(mesh.polygons), np.int32)
    return meshes.read(mesh, "material_index")


def is_edited(mesh: Mesh, added: UserData) -> bool:
    if not len(mesh.polygons):
        return False
    return added.own_faces != mesh[GRID][2] or bool(sculpted(mesh).any() or _slots(mesh).any())


class Edits:
    """The sculpting, deleted faces and holes of a mesh, carried to another grid."""

    def __init__(self, mesh: Mesh, added: UserData, field: HeightField) -> None:
        sculpt = sculpted(mesh)
        plain = meshes.read(mesh) - sculpt
        own, triangles = is_own(mesh), meshes.triangles(mesh)
        is_kept = own[triangles[:, 0]]
        plain[~own] = plain[0]
        self.has_cuts = added.own_faces != mesh[GRID][2]
        self._surface = TriangleSurface(plain, triangles[is_kept])
        faces = np.empty(len(mesh.loop_triangles), np.int32)
        mesh.loop_triangle_polygons.foreach_get("value", faces)
        self._slots = np.append(_slots(mesh)[faces[is_kept]], np.int32(-1 if self.has_cuts else 0))
        self._points = field.positions()[:, :2]
        # A finer grid reaches up to one old cell further.
        reach = max(field.extent) / max(grid_shape(mesh)) * 1.1
        nearest = np.clip(self._points, plain[:, :2].min(axis=0), plain[:, :2].max(axis=0))
        self._points = np.where(np.abs(nearest - self._points) < reach, nearest, self._points)
        self.offsets = np.nan_to_num(
            np.stack(self._surface.values(list(sculpt.T.copy()), *self._points.T), axis=1)
        )

    def slots(self, triangles: Array) -> Array:
        """The material slot under each triangle; −1 where the user deleted the face."""
        centres = sum(self._points[corner] for corner in triangles.T) / 3
        return self._slots[self._surface.locate(*centres.T)[0]].astype(np.int32)
