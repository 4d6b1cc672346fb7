"""A terrain's mesh. What the user sculpts rides on top of whatever the settings make."""

import contextlib
from dataclasses import replace

import numpy as np
from bpy.types import Mesh, Object
from mathutils.geometry import delaunay_2d_cdt

from ....core.arrays import Array
from ....core.errors import WaveSceneError
from ....core.terrain import cover
from ....core.terrain.budget import simplified
from ....core.terrain.field import HeightField, grid_edges, grid_triangles, has_ground
from ....core.terrain.landscape import prepare
from ....core.terrain.rasters import sampled
from ....core.terrain.settings import HOLE_SLOT, TerrainSettings
from ....core.terrain.steps import Working, stage
from ...lib import meshes
from ...lib.user_data import UserData
from .edits import Edits, added_to, is_edited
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
    places,
    sculpted,
)
from .source import landscape_of

_TOPOLOGY, _VALUES = "_terrain_topology", "_terrain_values"


def _topology_key(settings: TerrainSettings) -> str:
    grid = "IMPORTED" if settings.shape == "IMPORTED" else settings.resolution
    # Sliders keep the triangles that they have: only new landforms are worth a new search.
    fitted_to = (settings.shape, settings.seed, settings.sea_depth > 0) if settings.triangles else ()
    return repr((grid, settings.diagonals, settings.triangles, fitted_to))


def _values_key(settings: TerrainSettings) -> str:
    unrelated = ("blend", "tile_size", "atlas", "type_map", "collider", "holes", "trees", "conifers")
    return repr([value for name, value in vars(settings).items() if name not in unrelated])


def fits(mesh: Mesh, settings: TerrainSettings) -> bool:
    """Whether the settings need no other triangles."""
    return mesh.get(_TOPOLOGY) == _topology_key(settings)


def build(
    mesh: Mesh, settings: TerrainSettings, obj: Object | None = None, *, keep_edits: bool = False
) -> Working[None]:
    """New triangles, with the user's data on `obj`. Nothing changes before the last yield."""
    added = obj and added_to(obj)
    if settings.shape != "IMPORTED":
        yield from stage(prepare(settings), 0.0, 0.5)
    yield 0.5
    yield from _make_faces(mesh, settings, obj, added, keep_edits)
    update(mesh, settings)


def _make_faces(
    mesh: Mesh, settings: TerrainSettings, obj: Object | None, added: UserData | None, keep_edits: bool
) -> Working[None]:
    field = landscape_of(mesh, settings).field
    edits = Edits(mesh, added, field) if keep_edits and is_edited(mesh, added) else None
    triangles, is_whole = yield from _triangulate(field, settings, edits)
    yield 0.9
    shape, used = field.heights.shape, np.zeros(field.heights.size, bool)
    used[triangles] = True
    samples = np.flatnonzero(used)
    place = np.stack(np.divmod(samples.astype(np.int32), shape[1]), axis=1).astype(np.float32)
    with added.carried_to(obj, len(place), lambda: place / shape) if added else contextlib.nullcontext():
        if is_whole:
            corners = triangles
            edges, leaving = grid_edges(shape, settings.diagonals == "ALTERNATING")
            meshes.connect(mesh, len(place), edges, corners, leaving, np.arange(0, corners.size, 3, np.int32))
            del edges, leaving
        else:
            corners = (np.cumsum(used, dtype=np.int32) - 1)[triangles]
            meshes.fill(mesh, np.zeros((len(samples), 3), np.float32), corners)
        _add_attributes(mesh, shape, place, corners)
        if edits:
            meshes.write(mesh, SCULPT, edits.offsets[samples])
    # An edited outline must count as edited in the next build too.
    mesh[GRID] = (*shape, -1 if edits and edits.has_cuts else len(triangles))
    mesh[_TOPOLOGY], mesh[_VALUES] = _topology_key(settings), ""


def _triangulate(
    field: HeightField, settings: TerrainSettings, edits: Edits | None
) -> Working[tuple[Array, bool]]:
    """Triangles of the grid's samples, and whether they are all of the grid's own."""
    shape, alternating = field.heights.shape, settings.diagonals == "ALTERNATING"
    triangles = grid_triangles(shape, alternating)
    solid = has_ground(field.heights, triangles)
    if edits:
        field = replace(field, heights=field.heights + edits.offsets[:, 2].reshape(shape))
        slots = edits.slots(triangles)
        solid &= (slots >= 0) & ((slots != HOLE_SLOT) | (not settings.holes or not settings.triangles))
    if 0 < settings.triangles < solid.sum():
        triangles = yield from stage(
            simplified(field, solid, alternating, max(settings.triangles, 2), _delaunay), 0.5, 0.9
        )
    elif not solid.all():
        triangles = triangles[solid]
    if not len(triangles):
        raise WaveSceneError("No part of the terrain is left. Undo, or press Rebuild.")
    return triangles, len(triangles) == len(solid)


def _add_attributes(mesh: Mesh, shape: tuple[int, ...], place: Array, triangles: Array) -> None:
    meshes.add_attribute(mesh, PLACE, "FLOAT2")
    meshes.write(mesh, PLACE, place)
    meshes.add_attribute(mesh, UV_MAP, "FLOAT2", "CORNER")
    meshes.write(mesh, UV_MAP, corner_uvs(place, shape, triangles))
    mesh.uv_layers.active = mesh.uv_layers[UV_MAP]
    mesh.uv_layers[UV_MAP].active_render = True
    for name in (WRITTEN, SCULPT):
        meshes.add_attribute(mesh, name, "FLOAT_VECTOR")
    for name in cover.ATTRIBUTES:
        meshes.add_attribute(mesh, name)


def update(mesh: Mesh, settings: TerrainSettings) -> bool:
    """Overwrite positions and attributes, if the settings call for others."""
    if mesh.get(_VALUES) == _values_key(settings):
        return False
    if not has_records(mesh):
        raise WaveSceneError(REPLACED)
    landscape = landscape_of(mesh, settings)
    field = landscape.field
    if field.heights.shape != grid_shape(mesh):
        raise WaveSceneError("The mesh no longer fits its settings. Press Rebuild.")
    row, column = places(mesh)
    south, west = row.astype(np.int32), column.astype(np.int32)
    on_samples = np.array_equal(row, south) and np.array_equal(column, west)
    samples = south.astype(np.intp) * field.heights.shape[1] + west

    def at_vertices(values: Array) -> Array:
        return values.take(samples) if on_samples else sampled(values, row, column)

    positions, sculpt = np.empty((len(row), 3), np.float32), sculpted(mesh)
    positions[:, 0] = column.astype(float) * field.cell[0] + field.corner[0]
    positions[:, 1] = row.astype(float) * field.cell[1] + field.corner[1]
    positions[:, 2] = at_vertices(field.heights)
    positions += sculpt
    if (unknown := np.isnan(positions)).any():
        positions[unknown] = meshes.read(mesh)[unknown]
    joined = np.flatnonzero(~is_own(mesh))

    def write(name: str, values: Array) -> None:
        if len(joined):
            values[joined] = meshes.read(mesh, name)[joined]
        meshes.write(mesh, name, values)

    for name, values in (("position", positions), (WRITTEN, positions), (SCULPT, sculpt)):
        write(name, values)
    del positions, sculpt
    for name, values in cover.attributes(landscape, settings).items():
        if name in mesh.attributes:
            write(name, at_vertices(values))
    mesh[_VALUES] = _values_key(settings)
    mesh.update()
    return True


def _delaunay(points: Array, edges: Array) -> Array:
    made, _, faces, *_ = delaunay_2d_cdt(points.tolist(), edges.tolist(), [], 0, 1e-4, False)
    assert len(made) == len(points)
    return np.array(faces)
