"""Rotations and transforms for many instants at once."""

import numpy as np

from .arrays import Array


def normalised(vectors: Array) -> Array:
    """Unit vectors along the last axis; a zero vector stays zero."""
    return vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)), 1e-30)


def euler_rotations(angles: Array, order: str) -> Array:
    """(n, 3, 3) from (n, 3) angles about X, Y and Z, applied in `order`."""
    result = np.tile(np.eye(3), (len(angles), 1, 1))
    for axis in map("XYZ".index, order):
        if angles[:, axis].any():
            cosine, sine = np.cos(angles[:, axis, None]), np.sin(angles[:, axis, None])
            first, second = result[:, (axis + 1) % 3], result[:, (axis + 2) % 3]
            first[:], second[:] = cosine * first - sine * second, sine * first + cosine * second
    return result


def axis_rotations(axes: Array, angles: Array) -> Array:
    """(n, 3, 3) turns about (n, 3) axes, by Rodrigues' formula. A zero axis gives no turn."""
    cross = np.cross(np.eye(3), normalised(axes)[:, None, :])
    angles = angles[:, None, None]
    return np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)


def quaternion_rotations(quaternions: Array) -> Array:
    """(n, 3, 3) from (n, 4) quaternions of any length, with w first."""
    axes = quaternions[:, 1:]
    return axis_rotations(axes, 2 * np.arctan2(np.linalg.norm(axes, axis=1), quaternions[:, 0]))


def compose(locations: Array, linear: Array) -> Array:
    """(n, 4, 4) from (n, 3) locations and (n, 3, 3) rotation and scale."""
    matrices = np.zeros((len(locations), 4, 4))
    matrices[:, :3, :3] = linear
    matrices[:, :3, 3] = locations
    matrices[:, 3, 3] = 1.0
    return matrices
