"""Where a floater or an obstacle has been."""

from collections.abc import Callable

import numpy as np
from bpy.types import Object

from ....core.arrays import Array
from ....core.floating import course
from ....core.floating.course import Course
from ...engine import motion_history
from ...engine.frame import Frame
from .rigs import Carrier

# A shot begins on one of these frames.
_FIRST_FRAMES = (1, 0)


def may_move(obj: Object, carrier: Carrier | None) -> bool:
    return bool(carrier) or motion_history.is_moving(obj)


def seconds_needed(length: float) -> float:
    return 1.05 * course.TRAIL_BEATS * course.beat_of(length)


def matrices_at(obj: Object, carrier: Carrier | None, frame: Frame, numbers: Array) -> Array:
    matrices = motion_history.world_matrices(obj, frame, numbers)
    return carrier.deformations_at(frame, numbers) @ matrices if carrier else matrices


def past_matrices(
    obj: Object, carrier: Carrier | None, frame: Frame, ages: Array, loop_seconds: float
) -> Array:
    """At `ages` seconds ago, with the way that it came by before the shot began.

    A closed course that is keyed for one loop has been sailed before. What is at speed as its animation
    begins came in a straight line.
    """
    numbers, loop = frame.number - ages * frame.fps, loop_seconds * frame.fps
    if numbers.min() >= max(_FIRST_FRAMES):
        return matrices_at(obj, carrier, frame, numbers)
    if loop:
        ends = matrices_at(obj, carrier, frame, np.array([0, 1, loop, loop + 1]))[:, :3, 3]
        for start in _FIRST_FRAMES:
            if np.allclose(ends[start], ends[start + 2], atol=1e-3) and start <= frame.number <= start + loop:
                return matrices_at(obj, carrier, frame, start + (numbers - start) % loop)
    matrices = matrices_at(obj, carrier, frame, np.concatenate([np.arange(-1.0, 4.0), numbers]))
    steps, matrices = np.diff(matrices[:5, :2, 3], axis=0), matrices[5:]
    for start in _FIRST_FRAMES:
        if frame.number >= start and not steps[: start + 1].any():
            matrices[:, :2, 3] += np.minimum(numbers - start, 0)[:, None] * (
                1.5 * steps[start + 1] - 0.5 * steps[start + 2]
            )
            break
    return matrices


def course_of(
    obj: Object,
    carrier: Carrier | None,
    frame: Frame,
    pivot: Array,
    length: float,
    loop_seconds: float,
    was_wet: Callable[[Array, Array], Array],
) -> Course:
    """Of the point of it that is now at `pivot`, since it got wet. `was_wet` takes ages and matrices."""
    ages = course.ages_for(length, frame.time, loop_seconds)
    matrices = past_matrices(obj, carrier, frame, ages, loop_seconds)
    own = np.linalg.solve(matrices[0] + 1e-12 * np.eye(4), np.append(pivot, 1))
    places, is_wet = (matrices[:, :2] * own).sum(axis=-1), was_wet(ages, matrices)
    if not is_wet.all():
        places[is_wet.argmin() :] = places[max(int(is_wet.argmin()) - 1, 0)]
    return Course(length, ages, places)
