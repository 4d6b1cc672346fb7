"""The weather and the wind that all parts share."""

import math

from bpy.types import Object

from ..engine.frame import Frame
from . import water


class Atmosphere:
    """A part that sets the weather."""

    def weather(self, obj: Object, frame: Frame) -> float:
        raise NotImplementedError


def weather(frame: Frame) -> float:
    """From 0, where each part is as it was set, to 1, a full storm."""
    return next((part.weather(obj, frame) for part, obj in frame.offering(Atmosphere)), 0.0)


def wind(frame: Frame) -> tuple[float, float]:
    """In m/s along world X and Y, 10 m above the sea."""
    ocean = water.open_sea(frame)
    if ocean is None:
        return 0.0, 0.0
    state = ocean.sea.state
    return state.wind_speed * math.cos(state.wind_direction), state.wind_speed * math.sin(
        state.wind_direction
    )
