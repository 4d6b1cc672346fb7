"""A floater that is let go: it falls, plunges, and bobs until it rides the waves, or sinks."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..cache import cached
from ..transforms import axis_rotations
from .body import WATER_DENSITY, Body, composed, turned
from .impacts import LEAST_SPEED, Impact, lasts
from .wave_response import FloaterBatch, Poses

_DRAG = 0.9
_STEPS_PER_BEAT, _MOST_STEPS = 16, 4000
# Of the hull's depth.
_SETTLED = 1e-3


def _beat(body: Body) -> float:
    return math.sqrt(body.draft / GRAVITY) if body.sinks else 1 / float(body.natural[0])


@cached(64)
def _plunge(body: Body, damping: float, start: float, speed: float) -> tuple[Array, float]:
    """The pivot's height over the water at each step, from `start` on; and its last velocity.

    The hull shares its momentum with the water that it sets moving (von Kármán 1929).
    """
    heights, volumes = body.immersion
    # A tilted hull touches the water sooner.
    heights = np.where(heights > 0, heights * max(start / heights[-1], 1), heights)
    weight = max(body.mass, WATER_DENSITY * body.displaced)
    carried = 0.5 * WATER_DENSITY * body.volume if body.sinks else body.added_mass
    area, step = body.column_ends.shape[1] * abs(float(body.cell.prod())), _beat(body) / _STEPS_PER_BEAT
    surplus = 0.0 if body.sinks else float(np.interp(0, heights, volumes)) - body.displaced
    height, velocity, moving, path = start, -speed, weight, [start]
    for _ in range(_MOST_STEPS):
        volume = float(np.interp(height, heights, volumes))
        wetted = min(volume / body.displaced, 1.0)
        mass = weight + carried * wetted
        radiation = 2 * damping * mass / _beat(body) * wetted * (volume < 0.999 * body.volume)
        friction = radiation + 0.5 * WATER_DENSITY * _DRAG * area * wetted * abs(velocity)
        force = GRAVITY * (WATER_DENSITY * (volume - surplus * wetted) - weight)
        before, velocity = velocity, (min(moving, mass) * velocity + force * step) / (mass + friction * step)
        height, moving = height + velocity * step, mass
        path.append(height)
        if body.sinks:
            if height < heights[0] and abs(velocity - before) < 1e-4 * abs(velocity):
                break
        elif abs(height) + abs(velocity) * _beat(body) < _SETTLED * body.draft:
            return np.array([*path, 0.0]), 0.0
    return np.array(path), velocity * (body.sinks or height < heights[0])


def _between_turns(first: Array, second: Array, share: float) -> Array:
    """`share` of the way from the `second` rotation back to the `first`."""
    gap = composed(first, second.T)
    axis = np.array([gap[2, 1] - gap[1, 2], gap[0, 2] - gap[2, 0], gap[1, 0] - gap[0, 1]])
    angle = math.atan2(float(np.hypot.reduce(axis)), float(np.trace(gap)) - 1)
    if angle > 3.1:
        axis = (gap + np.eye(3))[np.diag(gap).argmax()]
    return composed(axis_rotations(axis[None], np.array([angle * share]))[0], second)


def drop(
    batch: FloaterBatch,
    index: int,
    poses: Poses,
    level: float,
    since: float,
    placed: Callable[[float], Array],
    wave: Callable[[Array, float], float],
    key: int,
) -> Impact | None:
    """Change the pose that the body has afloat to the one `since` seconds after it was let go.

    At seconds after that, `placed` gives the user's pivot, and `wave` the waves' height at a place.
    """
    resting, held = batch.rest_poses[index], batch.own_turns[index]
    body, afloat = resting.body, poses.pivots[index].copy()
    was_afloat, poses.is_afloat[index] = poses.is_afloat[index], False
    settled, poses.turns[index], poses.pivots[index] = (
        poses.turns[index].copy(),
        held,
        batch.own_pivots[index],
    )
    if since <= 0:
        return None
    ends = turned(held, body.column_ends).reshape(-1, 3)
    keel, top, flight, crest = -float(ends[:, 2].min()), float(placed(0.0)[2]), 0.0, 0.0
    for _ in range(3):
        place = placed(flight)
        crest = wave(place, flight)
        flight = math.sqrt(2 * max(top - keel - level - crest, 0) / GRAVITY)
    floor, age = min(float(poses.lowest[index]), top), since - flight
    landing = math.sqrt(2 * (top - floor) / GRAVITY)
    wet, speed = max(since - min(flight, landing), 0) / _beat(body), GRAVITY * flight
    # It rights itself as a damped swing.
    damping = resting.damping
    tilted = math.exp(-damping * wet) * (math.cos(wet) + damping * math.sin(wet))
    poses.turns[index] = _between_turns(held, settled, tilted)
    carried = smoothstep(0.0, math.pi, wet)
    poses.pivots[index, :2] += (afloat[:2] - poses.pivots[index, :2]) * carried
    if age <= 0 or landing <= flight:
        poses.pivots[index, 2] = max(top - GRAVITY * since**2 / 2, floor)
        return None
    start = top - GRAVITY * flight**2 / 2 - level - crest
    path, last_velocity = _plunge(body, damping, round(start, 3), round(speed, 2))
    steps = age / _beat(body) * _STEPS_PER_BEAT
    height = np.interp(steps, np.arange(len(path)), path)
    height += last_velocity * max(steps + 1 - len(path), 0) * _beat(body) / _STEPS_PER_BEAT
    riding = level if body.sinks else afloat[2]
    poses.pivots[index, 2] = max(level + crest + (riding - level - crest) * carried + height, floor)
    poses.is_afloat[index] = was_afloat
    impact = Impact.of(ends[:, :2] + place[:2], speed, age, resting.stir, key)
    return impact if speed > LEAST_SPEED and age < lasts(impact.radius) else None
