"""The ripples of a pool, which swimmers and jets make, and its walls send every way."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..cache import cached
from . import octaves
from .dispersion import angular_frequency
from .settings import WaterSettings
from .spectrum import SeaState

_PEAK_WAVELENGTH = 1.5
# In natural logarithms of the frequency.
_BANDWIDTH = 0.2
_CONCENTRATION = 0.5
# The root mean square slope of ripples of all lengths, for each metre of significant height.
_SLOPE_PER_HEIGHT = 3.2


@dataclass(frozen=True)
class PoolState(SeaState):
    wind_speed: float = 0.0
    wave_height: float = WaterSettings.wave_height

    # Slosh soon smooths the finest ripples away, where a wind keeps making them.
    ripple_shares = (0.02, 0.16, 0.5, 0.005)

    @cached_property
    def _growth(self) -> tuple[float, float, float]:
        return float(angular_frequency(2 * math.pi / _PEAK_WAVELENGTH, self.depth)), 1.0, self.wave_height

    def _shape(self, frequency: Array) -> Array:
        return np.exp(-0.5 * (np.log(frequency / self._growth[0]) / _BANDWIDTH) ** 2)

    @cached_property
    def _scale_and_heights(self) -> tuple[float, float, float]:
        """The mesh's waves have the whole height."""
        height = min(self.wave_height, self.highest_unbroken)
        fixed = octaves.waves(self.seed, self.depth, self.loop_seconds)
        shares = octaves.directional_shares(self, fixed.frequency).sum(axis=0)
        unit = (self._shape(fixed.frequency) * fixed.energy_to_variance * shares).sum()
        return float((height / 4) ** 2 / unit), height, 0.0

    def wind_energy(self, frequency: Array) -> Array:
        return self._scale_and_heights[0] * self._shape(frequency)

    def concentration(self, frequency: Array) -> Array:
        return np.full_like(frequency, _CONCENTRATION)

    @cached_property
    def mean_square_slope(self) -> float:
        return (_SLOPE_PER_HEIGHT * self.significant_height) ** 2


_shared_state = cached(8)(PoolState)


def pool_state(settings: WaterSettings) -> PoolState:
    return _shared_state(
        **{name: getattr(settings, name) for name in ("wave_height", "depth", "seed", "loop_seconds")}
    )
