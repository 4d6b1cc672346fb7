"""The regular waves that stand in for the spectrum in shallow water."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..arrays import GRAVITY, smoothstep
from ..cache import cached
from .spectrum import SeaState

# Each train's frequencies over its own, and their shares of its energy. They beat, so waves come in sets.
BANDS = ((1.0, 0.77), (1.125, 0.17), (0.915, 0.06))
_PERIOD_LADDER = 1.2
_WIND_TRAINS_APART = 0.12
_LEAST_HEIGHT = 0.02
# Of two trains, one with this share of the energy has the surf to itself, so that crests are long and clean.
_DOMINANT = 0.72
# Likewise of a wind sea and a swell, whose sum has no clean crests at all.
_DOMINANT_SEA = 0.56
# The spreads of the trains' frequencies, over their mean, between which they stop making one wave.
_CONFUSION = (0.1, 0.16)


@dataclass(frozen=True)
class Train:
    frequency: float
    direction: float

    @property
    def wavelength(self) -> float:
        """In deep water."""
        return math.tau * GRAVITY / self.frequency**2


def _sharpened(share: float) -> float:
    return float(smoothstep(1 - _DOMINANT, _DOMINANT, share))


def wind_share(state: SeaState) -> float:
    """Of the surf. A wind sea and a swell each bring energy ashore in proportion to their period."""
    wind = state.wind_wave_height**2 * state.wind_wave_period
    swell = state.unbroken_swell_height**2 * state.swell_period
    return float(smoothstep(1 - _DOMINANT_SEA, _DOMINANT_SEA, wind / (wind + swell)))


@cached(8)
def trains_of(state: SeaState) -> dict[Train, float]:
    """Each train's share of the surf's energy.

    The wind's trains have periods from a fixed ladder, so that a change of wind changes only shares.
    """
    if state.significant_height < _LEAST_HEIGHT:
        return {}
    of_wind = wind_share(state)
    rung, upper = divmod(math.log(state.wind_wave_period, _PERIOD_LADDER), 1.0)
    found: dict[Train, float] = {}

    def add(period: float, direction: float, share: float) -> None:
        if share > 0:
            train = Train(math.tau / period, direction)
            found[train] = found.get(train, 0.0) + share

    for step, share in ((rung, 1 - _sharpened(upper)), (rung + 1, _sharpened(upper))):
        headings = state.headings(_WIND_TRAINS_APART)
        for direction, weight in headings if state.veering else [(headings[int(step) % 2][0], math.sqrt(2))]:
            add(_PERIOD_LADDER**step, direction, of_wind * share * weight**2 / 2)
    for direction, weight in state.headings(0.0):
        add(state.swell_period, direction + state.swell_angle, (1 - of_wind) * weight**2 / 2)
    return found


def mean_over(state: SeaState, value_of: Callable[[Train], Any]) -> Any:
    """By the trains' shares."""
    trains = trains_of(state)
    if len(trains) == 1:
        return value_of(*trains)
    return sum(value_of(train) * (share / sum(trains.values())) for train, share in trains.items())


def coherence(state: SeaState) -> float:
    """1 where the trains add up to waves that keep their height as they break, and 0 in a confused sea."""
    frequency = mean_over(state, lambda train: train.frequency)
    spread = math.sqrt(mean_over(state, lambda train: (train.frequency / frequency - 1) ** 2))
    return float(smoothstep(*_CONFUSION[::-1], spread))
