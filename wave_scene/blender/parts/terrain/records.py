"""What a terrain's mesh remembers of how it was made, which tells its own shape from the user's work."""

import numpy as np
from bpy.types import Mesh

from ....core.arrays import Array
from ...lib import meshes

# Per vertex: its row and column in the grid, the position last written, and the user's offset within that.
PLACE, WRITTEN, SCULPT = ".terrain_place", ".terrain_written", ".terrain_sculpt"
# The rows, the columns and the number of faces that were made.
GRID = "_terrain_grid"
UV_MAP = "UVMap"
REPLACED = "The mesh was replaced and no longer follows its settings. Undo, or press Rebuild."


def grid_shape(mesh: Mesh) -> tuple[int, int]:
    """The rows and columns that the mesh was built from."""
    rows, columns, _ = mesh.get(GRID, (2, 2, 0))
    return rows, columns


def places(mesh: Mesh) -> Array:
    """The row and the column of each vertex in that grid."""
    return meshes.read(mesh, PLACE).T.copy()


def spanned_shape(mesh: Mesh) -> tuple[int, int]:
    """The rows and columns that still have vertices."""
    if not has_records(mesh):
        return grid_shape(mesh)
    rows, columns = np.maximum(np.rint(np.ptp(places(mesh)[:, is_own(mesh)], axis=1)) + 1, 2)
    return int(rows), int(columns)


def is_own(mesh: Mesh) -> Array:
    """False for the vertices that the user has joined or added, whose records Blender filled with zeros."""
    place = meshes.read(mesh, PLACE)
    found = (place[:, 0] != 0) | (place[:, 1] != 0)
    found[:1] = True
    if not found.all():
        found |= meshes.read(mesh, WRITTEN).any(axis=1)
    return found


def has_records(mesh: Mesh) -> bool:
    return all(name in mesh.attributes for name in (PLACE, WRITTEN, SCULPT))


def sculpted(mesh: Mesh) -> Array:
    """Adding only what moved since the last write keeps the offset exact over any number of frames."""
    offsets = meshes.read(mesh)
    offsets -= meshes.read(mesh, WRITTEN)
    offsets += meshes.read(mesh, SCULPT)
    return offsets


def corner_uvs(place: Array, shape: tuple[int, ...], corners: Array) -> Array:
    uv = np.ascontiguousarray((place / (np.array(shape, np.float32) - 1))[:, ::-1])
    # Indexing pairs as single numbers is quicker, and unlike `take` it makes no wider copy of the indices.
    return uv.view(np.int64).ravel()[corners.ravel()].view(np.float32).reshape(-1, 2)
