"""Linear wave theory: how frequency, wavelength and depth belong together."""

from typing import Any

import numpy as np

from ..arrays import GRAVITY


def angular_frequency(wavenumber: Any, depth: Any) -> Any:
    return np.sqrt(GRAVITY * wavenumber * np.tanh(wavenumber * depth))


def wavenumber_at(frequency: Any, depth: Any) -> Any:
    """The inverse of `angular_frequency`, within 0.75% (Guo 2002)."""
    deep = frequency**2 / GRAVITY
    return deep * (-np.expm1(-((deep * depth) ** 1.25))) ** -0.4


def group_speed(wavenumber: Any, depth: Any) -> Any:
    doubled = np.minimum(2 * wavenumber * depth, 40.0)
    return angular_frequency(wavenumber, depth) / wavenumber * 0.5 * (1 + doubled / np.sinh(doubled))


def shoaling(frequency: Any, depth: Any, open_depth: float) -> Any:
    """A wave's height at `depth` over its height at `open_depth`."""
    open_speed = group_speed(wavenumber_at(frequency, open_depth), open_depth)
    return np.sqrt(open_speed / group_speed(wavenumber_at(frequency, depth), depth))
