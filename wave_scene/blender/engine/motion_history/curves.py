"""Reads a curve as the path that Follow Path and curve parenting use."""

from typing import Any

import numpy as np
from bpy.types import Curve

from ....core import paths
from ....core.arrays import Array
from ....core.cache import Recent

_paths: Recent[paths.Path | None] = Recent(64)


def _column(points: Any, name: str, width: int = 1) -> Array:
    values = np.empty(len(points) * width, np.float32)
    points.foreach_get(name, values)
    return values.reshape(-1, width).astype(float)


def _controls(spline: Any) -> Array:
    """Rows of tilt and radius, then either x, y, z and weight or a Bézier point between its handles."""
    if spline.type == "BEZIER":
        points, columns = spline.bezier_points, (("handle_left", 3), ("co", 3), ("handle_right", 3))
    else:
        points, columns = spline.points, (("co", 4),)
    return np.hstack([_column(points, *column) for column in (("tilt", 1), ("radius", 1), *columns)])


def shape_key(curve: Curve) -> tuple[Any, ...]:
    """Changes when the path does. Only the first spline is followed."""
    if not curve.splines:
        return ()
    spline = curve.splines[0]
    modes = (spline.use_cyclic_u, spline.use_endpoint_u, spline.use_bezier_u, spline.tilt_interpolation)
    sampling = (spline.type, spline.order_u, spline.resolution_u, curve.dimensions, curve.twist_mode)
    return (*modes, *sampling, _controls(spline).tobytes())


def path_of(curve: Curve) -> paths.Path | None:
    return _paths.get(shape_key(curve), lambda: _sample(curve)) if curve.splines else None


def _sample(curve: Curve) -> paths.Path | None:
    spline = curve.splines[0]
    controls, is_cyclic = _controls(spline), spline.use_cyclic_u
    if len(controls) < 2:
        return None
    extras = controls[:, :2]
    if spline.type == "BEZIER":
        left, knots, right = controls[:, 2:5], controls[:, 5:8], controls[:, 8:]
        # Handles a third of the way to each neighbour make tilt and radius linear.
        before, after = ((2 * extras + np.roll(extras, step, axis=0)) / 3 for step in (1, -1))
        rows = np.stack([np.hstack(pair) for pair in ((left, before), (knots, extras), (right, after))])
        points = paths.bezier_points(rows, spline.resolution_u, is_cyclic)
        end_tangents = np.stack([right[0] - knots[0], knots[-1] - left[-1]])
    else:
        points = np.hstack([controls[:, 2:5], extras])
        end_tangents = np.diff(points[:, :3], axis=0)[[0, -1]]
    if spline.type == "NURBS":
        count, order = len(points), min(spline.order_u, len(points))
        knots = paths.nurbs_knots(count, order, is_cyclic, spline.use_endpoint_u, spline.use_bezier_u)
        samples = spline.resolution_u * (count - (not is_cyclic))
        points = paths.nurbs_points(points, controls[:, 5], knots, order, samples)
    return paths.make_path(points, is_cyclic, curve.twist_mode == "Z_UP", end_tangents)
