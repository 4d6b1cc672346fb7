"""A terrain's mesh. What the user sculpts rides on top of whatever the settings make."""

from dataclasses import replace

import numpy as np
from bpy.types import Mesh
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
from ....core.terrain.surfaces import TriangleSurface
from ...lib import meshes
from .source import landscape_of

# Per vertex: its row and column in the grid, the position last written, and the user's offset within that.
_PLACE, _WRITTEN, _SCULPT = ".terrain_place", ".terrain_written", ".terrain_sculpt"
_TOPOLOGY, _VALUES, _GRID = "_terrain_topology", "_terrain_values", "_terrain_grid"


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


def grid_shape(mesh: Mesh) -> tuple[int, int]:
    """The rows and columns that the mesh was built from."""
    rows, columns, _ = mesh.get(_GRID, (2, 2, 0))
    return rows, columns


def places(mesh: Mesh) -> Array:
    """The row and the column of each vertex in that grid."""
    return meshes.read(mesh, _PLACE).T.copy()


def spanned_shape(mesh: Mesh) -> tuple[int, int]:
    """The rows and columns that still have vertices."""
    if not has_records(mesh):
        return grid_shape(mesh)
    rows, columns = np.maximum(np.rint(np.ptp(places(mesh), axis=1)) + 1, 2)
    return int(rows), int(columns)


def build(mesh: Mesh, settings: TerrainSettings, *, keep_edits: bool) -> Working[None]:
    """New triangles. Nothing changes before the last yield."""
    if settings.shape != "IMPORTED":
        yield from stage(prepare(settings), 0.0, 0.5)
    yield 0.5
    yield from _triangulate(mesh, settings, keep_edits)
    update(mesh, settings)


def _triangulate(mesh: Mesh, settings: TerrainSettings, keep_edits: bool) -> Working[None]:
    field = landscape_of(mesh, settings).field
    shape, alternating = field.heights.shape, settings.diagonals == "ALTERNATING"
    triangles = grid_triangles(shape, alternating)
    solid = has_ground(field.heights, triangles)
    edits = _Edits(mesh, field) if keep_edits and _is_edited(mesh) else None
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
    yield 0.9
    used = np.zeros(field.heights.size, bool)
    used[triangles] = True
    samples = np.flatnonzero(used)
    if len(triangles) == len(solid):
        _fill_grid(mesh, shape, triangles, alternating)
        _add_attributes(mesh, shape, samples, triangles)
    else:
        renumbered = (np.cumsum(used, dtype=np.int32) - 1)[triangles]
        meshes.fill(mesh, np.zeros((len(samples), 3), np.float32), renumbered)
        _add_attributes(mesh, shape, samples, renumbered)
    # An edited outline must count as edited in the next build too.
    mesh[_GRID] = (*shape, -1 if edits and edits.has_cuts else len(triangles))
    mesh[_TOPOLOGY], mesh[_VALUES] = _topology_key(settings), ""
    if edits:
        meshes.write(mesh, _SCULPT, edits.offsets[samples])
        mesh.polygons.foreach_set("material_index", np.maximum(edits.slots(triangles), 0))


def _fill_grid(mesh: Mesh, shape: tuple[int, ...], triangles: Array, alternating: bool) -> None:
    """As `meshes.fill`, without Blender's search for the edges, which takes most of that one's time."""
    edges, leaving = grid_edges(shape, alternating)
    mesh.clear_geometry()
    mesh.vertices.add(shape[0] * shape[1])
    mesh.edges.add(len(edges))
    mesh.loops.add(triangles.size)
    mesh.polygons.add(len(triangles))
    mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.int32))
    for name, values in ((".edge_verts", edges), (".corner_vert", triangles), (".corner_edge", leaving)):
        mesh.attributes[name].data.foreach_set("value", values.ravel())


def _add_attributes(mesh: Mesh, shape: tuple[int, ...], samples: Array, triangles: Array) -> None:
    meshes.add_attribute(mesh, _PLACE, "FLOAT2")
    place = np.stack(np.divmod(samples.astype(np.int32), shape[1]), axis=1).astype(np.float32)
    meshes.write(mesh, _PLACE, place)
    uv = np.ascontiguousarray((place / (np.array(shape, np.float32) - 1))[:, ::-1])
    meshes.add_attribute(mesh, "UVMap", "FLOAT2", "CORNER")
    # Indexing pairs as single numbers is quicker, and unlike `take` it makes no wider copy of the indices.
    meshes.write(mesh, "UVMap", uv.view(np.int64).ravel()[triangles.ravel()].view(np.float32).reshape(-1, 2))
    mesh.uv_layers.active = mesh.uv_layers["UVMap"]
    mesh.uv_layers["UVMap"].active_render = True
    for name in (_WRITTEN, _SCULPT):
        meshes.add_attribute(mesh, name, "FLOAT_VECTOR")
    for name in cover.ATTRIBUTES:
        meshes.add_attribute(mesh, name)


def update(mesh: Mesh, settings: TerrainSettings) -> bool:
    """Overwrite positions and attributes, if the settings call for others."""
    if mesh.get(_VALUES) == _values_key(settings):
        return False
    if not has_records(mesh):
        raise WaveSceneError(
            "The mesh was replaced and no longer follows its settings. Undo, or press Rebuild."
        )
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

    positions, sculpt = np.empty((len(row), 3), np.float32), _sculpt(mesh)
    positions[:, 0] = column.astype(float) * field.cell[0] + field.corner[0]
    positions[:, 1] = row.astype(float) * field.cell[1] + field.corner[1]
    positions[:, 2] = at_vertices(field.heights)
    positions += sculpt
    if (unknown := np.isnan(positions)).any():
        positions[unknown] = meshes.read(mesh)[unknown]
    for name, values in (("position", positions), (_WRITTEN, positions), (_SCULPT, sculpt)):
        meshes.write(mesh, name, values)
    del positions, sculpt
    for name, values in cover.attributes(landscape, settings).items():
        if name in mesh.attributes:
            meshes.write(mesh, name, at_vertices(values))
    mesh[_VALUES] = _values_key(settings)
    mesh.update()
    return True


def has_records(mesh: Mesh) -> bool:
    return all(name in mesh.attributes for name in (_PLACE, _WRITTEN, _SCULPT))


def _sculpt(mesh: Mesh) -> Array:
    """Adding only what moved since the last write keeps the offset exact over any number of frames."""
    offsets = meshes.read(mesh)
    offsets -= meshes.read(mesh, _WRITTEN)
    offsets += meshes.read(mesh, _SCULPT)
    return offsets


def _slots(mesh: Mesh) -> Array:
    if "material_index" not in mesh.attributes:
        return np.zeros(len(mesh.polygons), np.int32)
    return meshes.read(mesh, "material_index")


def _is_edited(mesh: Mesh) -> bool:
    if not has_records(mesh) or not len(mesh.polygons):
        return False
    return len(mesh.polygons) != mesh[_GRID][2] or bool(_sculpt(mesh).any() or _slots(mesh).any())


class _Edits:
    """The sculpting, deleted faces and material slots of a mesh, carried to another grid."""

    def __init__(self, mesh: Mesh, field: HeightField) -> None:
        sculpt = _sculpt(mesh)
        plain = meshes.read(mesh) - sculpt
        self.has_cuts = len(mesh.polygons) != mesh[_GRID][2]
        self._surface = TriangleSurface(plain, meshes.triangles(mesh))
        faces = np.empty(len(mesh.loop_triangles), np.int32)
        mesh.loop_triangle_polygons.foreach_get("value", faces)
        self._slots = np.append(_slots(mesh)[faces], np.int32(-1 if self.has_cuts else 0))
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


def _delaunay(points: Array, edges: Array) -> Array:
    made, _, faces, *_ = delaunay_2d_cdt(points.tolist(), edges.tolist(), [], 0, 1e-4, False)
    assert len(made) == len(points)
    return np.array(faces)
