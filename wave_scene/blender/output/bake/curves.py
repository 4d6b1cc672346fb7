"""Keyframes that live in drivers and an NLA track, so that the user's actions are never touched.

A driver's curve maps its value to the result. With the frame as the value, it is ordinary animation, and so
simple an expression needs no Python. But Blender now and then loses a driver's write to an array custom
property, so uniforms go in an NLA track of their own.
"""

import math
from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import ID, FCurve, NlaTrack

from ...lib import versions
from ...lib.datablocks import key_of, stamp
from ...lib.keyframes import layered_curves

NAME = "Wave Scene Bake"
Exposure = list[tuple[float, float]]
"""The (frame, value) samples within one frame's shutter."""

# The brackets tell the bake's drivers from the user's.
_EXPRESSION = "(((frame)))"
_CONSTANT, _LINEAR = 0, 1


def is_ours(curve: FCurve) -> bool:
    return curve.driver.expression == _EXPRESSION if curve.driver else key_of(curve.id_data) == NAME


def _drivers(block: ID) -> list[FCurve]:
    return list(block.animation_data.drivers) if block.animation_data else []


def ours(block: ID) -> list[FCurve]:
    return list(filter(is_ours, (*_drivers(block), *layered_curves(block))))


def _tracks(block: ID) -> list[NlaTrack]:
    tracks = block.animation_data.nla_tracks if block.animation_data else ()
    return [track for track in tracks if track.strips and key_of(track.strips[0].action) == NAME]


def _new_curve(block: ID, path: str, index: int, first: float, last: float) -> FCurve:
    animation = block.animation_data or block.animation_data_create()
    is_soloed = any(track.is_solo for track in animation.nla_tracks)
    if not path.startswith("[") or not animation.use_nla or animation.use_tweak_mode or is_soloed:
        curve = animation.drivers.new(path, index=index)
        curve.driver.type, curve.driver.expression = "SCRIPTED", _EXPRESSION
        return curve
    if tracks := _tracks(block):
        return versions.unassigned_fcurves(tracks[0].strips[0].action, block).new(path, index=index)
    action = stamp(bpy.data.actions.new(f".{block.name} Bake"), NAME)
    curve = versions.unassigned_fcurves(action, block).new(path, index=index)
    start = math.floor(first) - 1
    action.use_frame_range, action.frame_range = True, (start, math.ceil(last) + 1)
    track = animation.nla_tracks.new()
    track.name = track.strips.new(NAME, start, action).name = NAME
    return curve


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
    curve = _new_curve(block, path, index, keys[0][0], keys[-1][0])
    curve.extrapolation = "CONSTANT"
    points = curve.keyframe_points
    points.clear()
    points.add(len(table))
    for name in ("co", "handle_left", "handle_right"):
        points.foreach_set(name, table[:, :2].ravel())
    points.foreach_set("interpolation", table[:, 2].astype(np.int32))


def remove(block: ID) -> None:
    drivers, tracks = list(filter(is_ours, _drivers(block))), _tracks(block)
    if not (drivers or tracks):
        return
    animation, actions = block.animation_data, [track.strips[0].action for track in tracks]
    for curve in drivers:
        animation.drivers.remove(curve)
    for track in tracks:
        animation.nla_tracks.remove(track)
    for action in actions:
        if not action.users:
            bpy.data.actions.remove(action)
    if not (animation.action or animation.drivers or animation.nla_tracks):
        block.animation_data_clear()
