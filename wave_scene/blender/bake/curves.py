"""Keyframes that live in drivers, so that the user's actions, slots and NLA tracks are never touched.

A driver's curve maps its value to the result. With the frame as the value, it is ordinary animation, and so
simple an expression needs no Python.
"""

from collections.abc import Sequence

import numpy as np
from bpy.types import ID, FCurve

from .. import versions
from ..keyframes import layered_curves

Exposure = list[tuple[float, float]]
"""The (frame, value) samples within one frame's shutter."""

# The brackets tell the bake's drivers from the user's.
_EXPRESSION = "(((frame)))"
_CONSTANT, _LINEAR = 0, 1


def is_ours(curve: FCurve) -> bool:
    return curve.driver is not None and curve.driver.expression == _EXPRESSION


def _drivers(block: ID) -> list[FCurve]:
    return list(block.animation_data.drivers) if block.animation_data else []


def ours(block: ID) -> list[FCurve]:
    return list(filter(is_ours, _drivers(block)))


def animated_by_user(block: ID) -> set[tuple[str, int]]:
    curves = (*versions.fcurves(block), *layered_curves(block), *_drivers(block))
    return {(curve.data_path, curve.array_index) for curve in curves if not is_ours(curve)}


def play(block: ID, path: str, index: int, exposures: Sequence[Exposure]) -> None:
    """Glide through each exposure and jump midway between two, where no shutter sees it."""
    keys: list[tuple[float, float, int]] = []
    for samples in exposures:
        if keys:
            keys.append(((keys[-1][0] + samples[0][0]) / 2, samples[0][1], _CONSTANT))
        keys += [(*sample, _LINEAR) for sample in samples[:-1]]
        keys.append((*samples[-1], _CONSTANT))
    table = np.array(keys, np.float32)
    curve = (block.animation_data or block.animation_data_create()).drivers.new(path, index=index)
    curve.driver.type, curve.driver.expression = "SCRIPTED", _EXPRESSION
    curve.extrapolation = "CONSTANT"
    points = curve.keyframe_points
    points.clear()
    points.add(len(table))
    for name in ("co", "handle_left", "handle_right"):
        points.foreach_set(name, table[:, :2].ravel())
    points.foreach_set("interpolation", table[:, 2].astype(np.int32))


def remove(block: ID) -> None:
    if not (curves := ours(block)):
        return
    animation = block.animation_data
    for curve in curves:
        animation.drivers.remove(curve)
    if not (animation.action or animation.drivers or animation.nla_tracks):
        block.animation_data_clear()
