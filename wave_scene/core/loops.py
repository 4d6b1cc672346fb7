"""Makes periodic motion repeat exactly after a loop."""

from typing import Any

import numpy as np

from .arrays import Array

_TICKS_PER_SECOND = 1e5


def looped_frequency(angular_frequency: Any, loop_seconds: float) -> Any:
    """The nearest angular frequency with a whole number of cycles, at least one, in the loop (0: no loop)."""
    if loop_seconds <= 0:
        return angular_frequency
    step = 2 * np.pi / loop_seconds
    return np.sign(angular_frequency) * np.maximum(np.round(np.abs(angular_frequency) / step), 1) * step


def loop_time(time: float, loop_seconds: float) -> float:
    """`time` within the loop, rounded so that times whole loops apart give the very same number."""
    if loop_seconds <= 0:
        return time
    ticks = max(round(loop_seconds * _TICKS_PER_SECOND), 1)
    return round(time % loop_seconds * _TICKS_PER_SECOND) % ticks / _TICKS_PER_SECOND


def looped_interval(seconds: float, loop_seconds: float) -> float:
    """The nearest interval that goes into the loop a whole number of times."""
    return loop_seconds / max(round(loop_seconds / seconds), 1) if loop_seconds > 0 else seconds


def recent_ticks(time: float, interval: float, count: int, loop_seconds: float) -> tuple[Array, Array]:
    """The last `count` instants of a steady beat, newest first: numbers that loop, and ages in seconds."""
    interval = looped_interval(interval, loop_seconds)
    newest, fraction = divmod(loop_time(time, loop_seconds) / interval, 1.0)
    numbers = int(newest) - np.arange(count)
    if loop_seconds > 0:
        numbers %= round(loop_seconds / interval)
    return numbers, (np.arange(count) + fraction) * interval
