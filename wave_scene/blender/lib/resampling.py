"""Says where each vertex, edge, face and corner of a new mesh takes its values from in an old one.

Both meshes are laid flat on one chart, which gives each vertex a place in the plane.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh
from mathutils.kdtree import KDTree

from ...core.arrays import Array
from ...core.terrain.surfaces import TriangleSurface
from . import meshes

# A corner looks this far towards the middle of its face, so as to stay on its own side of a seam.
_CORNER_INSET = 0.02
_LEAST_PARALLEL = 0.9


class Blend(NamedTuple):
    """For each new element, (n, k) old elements and their weights."""

    sources: Array
    weights: Array

    def mixed(self, values: Array) -> Array:
        picked = values[self.sources]
        return (picked * self.weights.reshape(picked.shape[:2] + (1,) * (values.ndim - 1))).sum(axis=1)

    def strongest(self, values: Array) -> Array:
        """For values that cannot be mixed."""
        found = values[self.sources[np.arange(len(self.sources)), self.weights.argmax(axis=1)]]
        found[~self.weights.any(axis=1)] = 0
        return found


def _copies(sources: Array, is_found: Array | bool = True) -> Blend:
    return Blend(sources[:, None], (np.ones(len(sources), np.float32) * is_found)[:, None])


class Topology:
    def __init__(self, mesh: Mesh) -> None:
        none = np.empty(0, np.int32)
        self.edges = meshes.read(mesh, ".edge_verts") if mesh.edges else none.reshape(0, 2)
        self.corners = meshes.read(mesh, ".corner_vert") if mesh.loops else none
        self.corner_edges = meshes.read(mesh, ".corner_edge") if mesh.loops else none
        self.starts = np.empty(len(mesh.polygons), np.int32)
        mesh.polygons.foreach_get("loop_start", self.starts)
        self.sizes = np.diff(self.starts, append=len(self.corners))
        self.counts = {
            "POINT": len(mesh.vertices),
            "EDGE": len(self.edges),
            "FACE": len(self.starts),
            "CORNER": len(self.corners),
        }

    def on_domains(self, by_vertex: Array) -> dict[str, Array]:
        """For each element, the value of its first vertex."""
        by_corner = by_vertex[self.corners]
        edges = by_vertex[self.edges[:, 0]]
        return {"POINT": by_vertex, "EDGE": edges, "FACE": by_corner[self.starts], "CORNER": by_corner}

    def centres(self, chart: Array) -> Array:
        return np.add.reduceat(chart[self.corners], self.starts) / self.sizes[:, None]


def repeating(sources: Array, count: int) -> Blend:
    """For particles, which have numbers but no places."""
    return _copies(np.resize(sources, count), bool(len(sources)))


class ChartedMesh:
    """The faces of `mesh` whose vertices are `is_own`."""

    def __init__(self, mesh: Mesh, topology: Topology, is_own: Array, chart: Array) -> None:
        self._topology, self._chart = topology, chart
        corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
        faces = np.empty(len(corners), np.int32)
        mesh.loop_triangles.foreach_get("loops", corners.ravel())
        mesh.loop_triangle_polygons.foreach_get("value", faces)
        is_kept = is_own[topology.corners[corners[:, 0]]]
        self._corners, self._faces = corners[is_kept], faces[is_kept]
        self._vertices = topology.corners[self._corners]
        self._bounds = chart[is_own].min(axis=0), chart[is_own].max(axis=0)

    @cached_property
    def _surface(self) -> TriangleSurface:
        return TriangleSurface(np.pad(self._chart, ((0, 0), (0, 1))).astype(np.float32), self._vertices)

    def covers(self, points: Array) -> Array:
        return self._surface.locate(*np.clip(points, *self._bounds).T)[0] >= 0

    def _triangles(self, points: Array) -> tuple[Array, Array]:
        """The triangle under each point, and the weights of its corners. In a hole, the nearest vertex."""
        found, weights = self._surface.locate(*np.clip(points, *self._bounds).T)
        if len(missed := np.flatnonzero(found < 0)):
            vertices, uses = np.unique(self._vertices, return_index=True)
            tree = KDTree(len(vertices))
            for (x, y), use in zip(self._chart[vertices].tolist(), uses.tolist(), strict=True):
                tree.insert((x, y, 0.0), use)
            tree.balance()
            nearest = np.array([tree.find((x, y, 0.0))[1] for x, y in points[missed].tolist()])
            found[missed], weights[missed] = nearest // 3, np.eye(3)[nearest % 3]
        return found, weights

    def blend(self, domain: str, new: Topology, chart: Array) -> Blend:
        if domain == "POINT":
            found, weights = self._triangles(chart)
            return Blend(self._vertices[found], weights)
        if domain == "FACE":
            return _copies(self._faces[self._triangles(new.centres(chart))[0]])
        return self._edges(chart[new.edges]) if domain == "EDGE" else self._face_corners(new, chart)

    def _face_corners(self, new: Topology, chart: Array) -> Blend:
        points = chart[new.corners]
        inset = points + (np.repeat(new.centres(chart), new.sizes, axis=0) - points) * _CORNER_INSET
        found, inset_weights = self._triangles(inset)
        first, second, third = (self._chart[corner] - points for corner in self._vertices[found].T)
        areas = np.stack([_cross(second, third), _cross(third, first), _cross(first, second)], axis=1)
        with np.errstate(all="ignore"):
            weights = areas / areas.sum(axis=1, keepdims=True)
        # Reaching far out of the triangle would overshoot.
        is_near = (weights > -0.05).all(axis=1, keepdims=True)
        return Blend(self._corners[found], np.where(is_near, weights, inset_weights))

    def _edges(self, ends: Array) -> Blend:
        """An edge takes after an old one that runs along it. Others would spread a seam over the faces."""
        middles, along = ends.mean(axis=1), ends[:, 1] - ends[:, 0]
        found, weights = self._triangles(middles)
        farthest = weights.argmin(axis=1)
        start, end = (self._corners[found, (farthest + step) % 3] for step in (1, 2))
        old = self._topology
        edges, pair = old.corner_edges[start], np.stack([old.corners[start], old.corners[end]], axis=1)
        # The diagonal of a quad is no edge.
        is_edge = (np.sort(old.edges[edges], axis=1) == np.sort(pair, axis=1)).all(axis=1)
        origin = self._chart[pair[:, 0]]
        direction = self._chart[pair[:, 1]] - origin
        lengths = np.hypot(*along.T) * np.hypot(*direction.T)
        is_parallel = np.abs((along * direction).sum(axis=1)) > _LEAST_PARALLEL * lengths
        is_close = np.abs(_cross(direction, middles - origin)) <= lengths / 2
        return _copies(edges, is_edge & is_parallel & is_close)


def _cross(first: Array, second: Array) -> Array:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
