"""The height of a terrain's visible surface at world points."""

from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Array
from ...core.cache import Recent
from ...core.terrain.field import HeightField, grid_triangles
from ...core.terrain.surfaces import GridSurface, TriangleSurface
from ..engine import revisions
from ..engine.frame import Frame
from ..engine.part import role_of
from ..lib import meshes
from ..parts.terrain import geometry
from ..parts.terrain.part import TERRAIN

_surfaces: Recent[GridSurface | TriangleSurface] = Recent(4)


def catch_up(obj: Object, frame: Frame) -> None:
    """Water moves before terrain does, and must not see the last frame's."""
    if role_of(obj) == TERRAIN.role and obj.mode != "EDIT" and not obj.wave_scene.is_baked:
        TERRAIN.animate(obj, frame)


def height_grid(obj: Object, frame: Frame, x: Any, y: Any) -> Array:
    """World z of the mesh `obj` at world `x` and `y`, which broadcast; NaN off it and in its holes."""
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    catch_up(obj, frame)
    matrix = np.array(frame.matrix(obj))
    (xx, xy, xz, shift_x), (yx, yy, yz, shift_y), (zx, zy, zz, shift_z) = matrix[:3]
    east, north, area = x.ravel() - shift_x, y.ravel() - shift_y, xx * yy - xy * yx
    if abs(xz) + abs(yz) > 1e-6 * zz or area == 0:
        return surface_of(obj, frame, matrix[:3, :3]).heights(east, north).reshape(x.shape) + np.float64(
            shift_z
        )
    local_x, local_y = (yy * east - xy * north) / area, (xx * north - yx * east) / area
    heights = surface_of(obj, frame).heights(local_x, local_y)
    return (heights * zz + zx * local_x + zy * local_y + shift_z).reshape(x.shape)


def highest(objects: list[Object], frame: Frame, x: Array, y: Array) -> Array:
    """As `height_grid`, for whichever of `objects` is on top."""
    return np.fmax.reduce([np.full(x.shape, np.nan), *(height_grid(obj, frame, x, y) for obj in objects)])


def visible_mesh(obj: Object, frame: Frame) -> Any:
    """The original, unless something alters it: that alone is current once the handler has written to it."""
    if obj.data.is_editmode:
        return obj.data
    if not obj.data.shape_keys and all(
        not (item.show_viewport or item.show_render)
        or (item.type == "DISPLACE" and abs(item.strength) < 1e-20)
        for item in obj.modifiers
    ):
        return obj.data
    depsgraph = frame.depsgraph or frame.scene.view_layers[0].depsgraph
    return obj.evaluated_get(depsgraph).data if depsgraph else obj.data


def surface_of(obj: Object, frame: Frame, tilt: Array | None = None) -> GridSurface | TriangleSurface:
    """In the object's space, or through the 3×3 matrix `tilt`."""

    def make() -> GridSurface | TriangleSurface:
        mesh = visible_mesh(obj, frame)
        points = meshes.read(mesh) if len(mesh.vertices) else np.empty((0, 3), np.float32)
        if tilt is not None:
            return TriangleSurface(meshes.transformed(np.pad(tilt, (0, 1)), points), meshes.triangles(mesh))
        return _as_grid(mesh, points, geometry.grid_shape(obj.data)) or TriangleSurface(
            points, meshes.triangles(mesh)
        )

    return _surfaces.get(
        (revisions.revision(obj), frame.is_render, tilt is not None and tilt.tobytes()), make
    )


def _as_grid(mesh: Mesh, points: Array, shape: tuple[int, int]) -> GridSurface | None:
    """A whole grid whose vertices have only moved up and down needs no search."""
    rows, columns = shape
    if mesh.is_editmode or len(points) != rows * columns or len(mesh.loops) != 6 * (rows - 1) * (columns - 1):
        return None
    (west, south), (east, north) = points[[0, -1], :2].tolist()
    cell = (east - west) / (columns - 1), (north - south) / (rows - 1)
    field = HeightField(points[:, 2].reshape(shape).copy(), cell, (west, south))
    if not np.abs(field.positions() - points).max() < 1e-3 * min(cell):
        return None
    corners = meshes.read(mesh, ".corner_vert")
    for alternating in (False, True):
        if np.array_equal(corners, grid_triangles(shape, alternating).ravel()):
            return GridSurface(field, alternating)
    return None
