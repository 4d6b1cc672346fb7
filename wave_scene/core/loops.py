"""Makes periodic motion repeat exactly after a loop."""

from typing import Any

import numpy as np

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
