"""A curve as the polyline that an object follows."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .transforms import axis_rotations, interpolated, normalised

_SHORTEST_STEP = 1e-5


def bezier_points(controls: Array, resolution: int, is_cyclic: bool) -> Array:
    """`resolution` samples of each segment. `controls` is (3, n, any width): left handles, points, right."""
    left, knots, right = controls
    share = (np.arange(resolution) / resolution)[None, :, None]
    rest = 1 - share
    ends = (knots, right, np.roll(left, -1, axis=0), np.roll(knots, -1, axis=0))
    weights = (rest**3, 3 * rest**2 * share, 3 * rest * share**2, share**3)
    points = np.sum([end[:, None] * weight for end, weight in zip(ends, weights, strict=True)], axis=0)
    points = points.reshape(-1, knots.shape[1])
    # Blender starts a closed curve at its last control point.
    return np.roll(points, resolution, axis=0) if is_cyclic else points[: len(points) - resolution + 1]


def nurbs_knots(count: int, order: int, is_cyclic: bool, is_clamped: bool, is_bezier: bool) -> Array:
    """The knot vector for one of Blender's knot modes."""
    inner = order - 1 if is_bezier else 1
    head = order - is_cyclic if is_clamped else min(2, inner)
    size = count + order + (order - 1) * is_cyclic
    knots = np.maximum((np.arange(size) - head) // inner + 1, 0)
    if is_clamped and is_cyclic:
        knots = np.concatenate([[0], knots[:-1] + 1])
    if is_cyclic:
        knots[count:] = knots[: size - count] + knots[count]
    elif is_clamped:
        knots[count:] = knots[count - 1] + 1
    return knots.astype(float)


def nurbs_points(controls: Array, weights: Array, knots: Array, order: int, samples: int) -> Array:
    """Samples at even steps of the parameter (Cox 1972; de Boor 1972). Spare knots close the curve."""
    count = len(knots) - order
    wrapped = np.arange(count) % len(controls)
    at = np.linspace(knots[order - 1], knots[count] - 1e-9, samples, endpoint=count == len(controls))[:, None]
    first = np.searchsorted(knots, at, side="right") - order
    window = knots[first + np.arange(2 * order)]
    basis = ((window[:, :-1] <= at) & (at < window[:, 1:])).astype(float)
    for degree in range(1, order):
        rising = (at - window[:, :-degree]) / np.maximum(window[:, degree:] - window[:, :-degree], 1e-30)
        basis = rising[:, :-1] * basis[:, :-1] + (1 - rising[:, 1:]) * basis[:, 1:]
    chosen = wrapped[first + np.arange(order)]
    basis *= weights[chosen]
    return (basis[..., None] * controls[chosen]).sum(axis=1) / basis.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Path:
    """Rows of position, tangent, up and radius, at `distances` from 0 to 1 along the curve."""

    distances: Array
    rows: Array
    is_cyclic: bool

    def at(self, shares: Array) -> tuple[Array, Array, Array, Array]:
        """Positions, unit tangents, unit ups and radii. Past an open end the path goes straight on."""
        shares = shares % 1.0 if self.is_cyclic else shares
        low = np.clip(np.searchsorted(self.distances, shares) - 1, 0, len(self.distances) - 2)
        position = low + (shares - self.distances[low]) / (self.distances[low + 1] - self.distances[low])
        inside = interpolated(self.rows, np.clip(position, 0, len(self.rows) - 1))
        tangents = normalised(inside[:, 3:6])
        ups = normalised(np.cross(tangents, np.cross(inside[:, 6:9], tangents)))
        return interpolated(self.rows[:, :3], position), tangents, ups, inside[:, 9]


def make_path(points: Array, is_cyclic: bool, is_z_up: bool, end_tangents: Array) -> Path | None:
    """From (n, 5) rows of position, tilt and radius; None if they have no length."""
    apart = np.linalg.norm(points[:, :3] - np.roll(points[:, :3], 1, axis=0), axis=1) > _SHORTEST_STEP
    apart[0] = True
    points = points[apart]
    if len(points) < 2:
        return None
    if is_cyclic and np.linalg.norm(points[0, :3] - points[-1, :3]) > _SHORTEST_STEP:
        points = np.concatenate([points, points[:1]])
    steps = np.diff(points[:, :3], axis=0)
    ahead = normalised(steps)
    before, after = (ahead[-1:], ahead[:1]) if is_cyclic else (ahead[:1], ahead[-1:])
    tangents = normalised(np.concatenate([before, ahead]) + np.concatenate([ahead, after]))
    if not is_cyclic:
        usable = end_tangents.any(axis=1, keepdims=True)
        tangents[[0, -1]] = np.where(usable, normalised(end_tangents), tangents[[0, -1]])
    ups = _level_ups(tangents) if is_z_up else _untwisted_ups(tangents, is_cyclic)
    ups = (axis_rotations(tangents, points[:, 3]) @ ups[..., None])[..., 0]
    distances = np.concatenate([[0.0], np.cumsum(np.linalg.norm(steps, axis=1))])
    rows = np.column_stack([points[:, :3], tangents, ups, points[:, 4]])
    return Path(distances / distances[-1], rows, is_cyclic)


def _level_ups(tangents: Array) -> Array:
    # The slight lean gives a vertical tangent an answer too.
    return normalised(np.cross(tangents, np.cross((0.0, 1e-9, 1.0), tangents)))


def _untwisted_ups(tangents: Array, is_cyclic: bool) -> Array:
    """Carry the first up along by the least turn, and spread what a closed curve has left over."""
    axes = np.cross(tangents[:-1], tangents[1:])
    angles = np.arctan2(np.linalg.norm(axes, axis=1), (tangents[:-1] * tangents[1:]).sum(axis=1))
    ups = _level_ups(tangents)
    for index, turn in enumerate(axis_rotations(axes, angles)):
        ups[index + 1] = turn @ ups[index]
    if not is_cyclic:
        return ups
    left_over = np.arctan2(np.cross(ups[-1], ups[0]) @ tangents[0], ups[-1] @ ups[0])
    return (axis_rotations(tangents, np.linspace(0, left_over, len(ups))) @ ups[..., None])[..., 0]
