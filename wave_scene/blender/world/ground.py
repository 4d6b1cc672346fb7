"""The ground: which objects are land, what grows on them, and their height at world points."""

import contextlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Image, Mesh, Object

from ...core.arrays import Array
from ...core.cache import Recent
from ...core.terrain.field import HeightField, grid_triangles
from ...core.terrain.surfaces import GridSurface, TriangleSurface
from ..engine import caches, registry, revisions
from ..engine.frame import Frame
from ..engine.part import Input
from ..engine.sources import Sources
from ..engine.stage import differs_in_renders, staged
from ..lib import meshes

_surfaces: Recent[GridSurface | TriangleSurface] = caches.recent(4)


@dataclass(frozen=True)
class Vegetation:
    """What should grow. The ground's mesh has the attributes of `core.terrain.cover`, which say where."""

    trees: int
    conifers: float
    type_map: Image | None
    corals: int


class Ground:
    """A part whose objects are land."""

    def grid_shape(self, obj: Object) -> tuple[int, int]:
        """The rows and columns that its mesh may still be a grid of."""
        raise NotImplementedError

    def vegetation(self, obj: Object) -> Vegetation:
        raise NotImplementedError


def provider_of(obj: Object) -> Ground | None:
    part = registry.part_of(obj)
    return part if isinstance(part, Ground) else None


def grounds(frame: Frame) -> list[Object]:
    return [obj for _, obj in frame.offering(Ground)]


def inputs(frame: Frame, *others: Object) -> list[Input]:
    """For a part that reads the heights of the ground, or of `others` if there are any."""
    objects = others or [obj for _, obj in frame.carrying(Ground)]
    return [Input(obj, has_mesh=obj.type == "MESH") for obj in objects]


def heights_of(obj: Object, frame: Frame) -> Callable[[Array, Array], Array]:
    """`height_grid` for the mesh as it is now. The function keeps no Blender data."""
    matrix = np.array(frame.matrix(obj))
    (xx, xy, xz, shift_x), (yx, yy, yz, shift_y), (zx, zy, zz, shift_z) = matrix[:3]
    area = xx * yy - xy * yx
    is_tilted = abs(xz) + abs(yz) > 1e-6 * zz or area == 0
    surface = surface_of(obj, frame, matrix[:3, :3] if is_tilted else None)

    def heights(x: Array, y: Array) -> Array:
        east, north = x.ravel() - shift_x, y.ravel() - shift_y
        if is_tilted:
            return surface.heights(east, north).reshape(x.shape) + np.float64(shift_z)
        local_x, local_y = (yy * east - xy * north) / area, (xx * north - yx * east) / area
        return (surface.heights(local_x, local_y) * zz + zx * local_x + zy * local_y + shift_z).reshape(
            x.shape
        )

    return heights


def height_grid(obj: Object, frame: Frame, x: Any, y: Any) -> Array:
    """World z of the mesh `obj` at world `x` and `y`, which broadcast; NaN off it and in its holes."""
    return heights_of(obj, frame)(*np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float)))


def top_of(objects: list[Object], frame: Frame) -> Callable[[Array, Array], Array]:
    """As `heights_of`, for whichever of `objects` is on top."""
    each = [heights_of(obj, frame) for obj in objects]
    return lambda x, y: np.fmax.reduce([np.full(x.shape, np.nan), *(heights(x, y) for heights in each)])


def is_modified(obj: Object) -> bool:
    """Whether the mesh that renders is other than the object's own."""
    return not obj.data.is_editmode and (
        bool(obj.data.shape_keys)
        or any(item.show_render and not meshes.is_idle(item) for item in obj.modifiers)
    )


def _needs_stage(obj: Object, frame: Frame) -> bool:
    if not (frame.is_present and frame.depsgraph):
        return True
    if frame.depsgraph.mode == "RENDER":
        return False
    is_evaluated = frame.is_prepared or obj.visible_get(view_layer=frame.depsgraph.view_layer)
    return differs_in_renders(obj) or not is_evaluated


@contextlib.contextmanager
def rendered_mesh(obj: Object, frame: Frame) -> Iterator[Any]:
    """With the modifiers that renders use, wherever the object is hidden."""
    if not is_modified(obj):
        yield obj.data
    elif not _needs_stage(obj, frame):
        yield frame.evaluated(obj).data
    else:
        with staged(Sources(frame.scene).add_shape(obj), [Input(obj, has_mesh=True)]) as stage:
            stage.go_to(frame.number)
            yield stage.evaluated(obj).data


def shape_key(obj: Object, frame: Frame) -> Hashable:
    """Changes whenever `rendered_mesh` does."""
    if not is_modified(obj):
        return revisions.revision(obj)
    # Blender reports no change in what only a stage evaluates.
    is_timed = _needs_stage(obj, frame) and (
        not frame.is_present or Sources(frame.scene).add_shape(obj).is_animated
    )
    is_render = frame.depsgraph is not None and frame.depsgraph.mode == "RENDER"
    return revisions.revision(obj), is_render, is_timed and (frame.number,)


def surface_of(obj: Object, frame: Frame, tilt: Array | None = None) -> GridSurface | TriangleSurface:
    """In the object's space, or through the 3×3 matrix `tilt`."""

    def make() -> GridSurface | TriangleSurface:
        with rendered_mesh(obj, frame) as mesh:
            points = meshes.read(mesh) if len(mesh.vertices) else np.empty((0, 3), np.float32)
            if tilt is not None:
                points = meshes.transformed(np.pad(tilt, (0, 1)), points)
            elif (ground := provider_of(obj)) and (grid := _as_grid(mesh, points, ground.grid_shape(obj))):
                return grid
            return TriangleSurface(points, meshes.triangles(mesh))

    return _surfaces.get((shape_key(obj, frame), tilt is not None and tilt.tobytes()), make)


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
