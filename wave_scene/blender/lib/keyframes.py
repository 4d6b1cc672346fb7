"""Reads keyframed properties at any frames, without changing the scene's, and writes whole curves."""

import contextlib
from typing import Any

import numpy as np
from bpy.types import ID, FCurve, Object

from ...core.arrays import Array
from . import versions

_LINEAR = 1


class Keyframes:
    """The curves that play on one datablock. Lives for one call."""

    def __init__(self, block: ID) -> None:
        self.block = block
        self.curves: dict[str, list[FCurve]] = {}
        for curve in versions.fcurves(block):
            if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute)):
                self.curves.setdefault(curve.data_path, []).append(curve)

    def at(self, path: str, numbers: Array) -> Array:
        """A property at frame `numbers`, as (n,) or (n, components)."""
        resting: Any = self.block.path_resolve(path)
        is_vector = hasattr(resting, "__len__")
        values = np.empty((len(numbers), len(resting) if is_vector else 1))
        values[:] = resting[:] if is_vector else resting
        for curve in self.curves.get(path, ()):
            values[:, curve.array_index] = list(map(curve.evaluate, numbers.tolist()))
        return values if is_vector else values[:, 0]

    def tells_all(self, paths: str | tuple[str, ...]) -> bool:
        """Whether no driver or NLA strip has a say in the properties whose paths start with `paths`."""
        animation = self.block.animation_data
        if animation is None:
            return True
        others = [*animation.drivers, *layered_curves(self.block)]
        if animation.action_influence < 1 or animation.use_tweak_mode:
            others += versions.fcurves(self.block)
        return not any(curve.data_path.startswith(paths) and not curve.mute for curve in others)


def all_curves(block: ID) -> list[FCurve]:
    """Of the action, the NLA strips and the drivers."""
    animation = getattr(block, "animation_data", None)
    return [*versions.fcurves(block), *layered_curves(block), *animation.drivers] if animation else []


def is_animated(block: ID, paths: str | tuple[str, ...]) -> bool:
    """Whether anything animates a property whose path starts with `paths`."""
    return any(curve.data_path.startswith(paths) for curve in all_curves(block))


def is_enabled_in_renders(obj: Object) -> bool:
    """On some frame, at least."""
    return not obj.hide_render or is_animated(obj, "hide_render")


def set_unless_animated(block: ID, **values: Any) -> None:
    """The user's own keyframes and drivers win. It writes only what differs, as that restarts a render."""
    animated = {curve.data_path for curve in all_curves(block) if not curve.mute}
    for name, value in values.items():
        if name not in animated and not np.array_equal(getattr(block, name), np.float32(value)):
            setattr(block, name, value)


def is_behind(original: ID, evaluated: ID) -> bool:
    """Whether `original` still has the animated values of another frame."""
    for curve in all_curves(original):
        # A curve may outlive its property.
        with contextlib.suppress(ValueError):
            ours, theirs = (block.path_resolve(curve.data_path) for block in (original, evaluated))
            if not np.array_equal(ours, theirs):
                return True
    return False


def replay(block: ID) -> None:
    """Have Blender's next evaluation apply the animation of `block` again."""
    if isinstance(block, Object):
        block.update_tag(refresh={"TIME"})
        return
    for action in filter(
        None, [block.animation_data.action, *(strip.action for strip in playing_strips(block))]
    ):
        action.update_tag(refresh={"TIME"})


def playing_strips(block: ID) -> list[Any]:
    animation = block.animation_data
    tracks = animation.nla_tracks if animation and animation.use_nla else ()
    return [strip for track in tracks if not track.mute for strip in track.strips if not strip.mute]


def layered_curves(block: ID) -> list[FCurve]:
    """The curves of the NLA strips on `block`."""
    strips = playing_strips(block)
    for strip in strips:
        strips += strip.strips
    return [curve for strip in strips if strip.action for curve in versions.action_fcurves(strip.action)]


def own_action(block: ID) -> None:
    """Give `block` a copy of an action that it shares."""
    action = block.animation_data and block.animation_data.action
    if action and action.users - action.use_fake_user > 1:
        block.animation_data.action = action.copy()


def replace(block: ID, path: str, index: int, numbers: Array, values: Any) -> None:
    """Make one curve go straight through `values` at frame `numbers`, on `block` alone."""
    own_action(block)
    curve = versions.ensure_fcurve(block, path, index)
    points = curve.keyframe_points
    points.clear()
    points.add(len(numbers))
    points.foreach_set("co", np.column_stack([numbers, values]).astype(np.float32).ravel())
    points.foreach_set("interpolation", np.full(len(numbers), _LINEAR, np.int32))
    curve.update()
    curve.id_data.update_tag()
