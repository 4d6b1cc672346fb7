"""How wind, fetch and swell share energy among waves."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..cache import cached
from .settings import WaterSettings

# Force: (wind speed in m/s, probable wave height in m), after the WMO's table.
BEAUFORT = (
    *((0.1, 0.0), (1.5, 0.1), (3.0, 0.2), (5.15, 0.6), (6.7, 1.0), (9.5, 2.0), (12.3, 3.0)),
    *((15.5, 4.0), (18.9, 5.5), (22.6, 7.0), (26.4, 9.0), (30.5, 11.5), (34.0, 14.0)),
)
_STORM_WIND = 22.0
FURIOUS_WINDS = (15.0, 24.0)
_LEAST_WIND = 1e-3
# The fully developed sea of Pierson and Moskowitz (1964), for the wind at 10 m.
_DEVELOPED_PEAK = 0.855
_DEVELOPED_HEIGHT = 0.02245
# The integral of the JONSWAP shape with a peak enhancement of 3.3.
_JONSWAP_AREA = 0.305
_RELATIVE_FREQUENCIES = np.geomspace(0.4, 30.0, 240)
_HEIGHT_OVER_DEPTH = 0.5
_VEER_STEP = math.radians(40)
_CONCENTRATIONS = np.geomspace(0.5, 20.0, 40)
_CIRCLE_INTEGRALS = 2 * np.pi * np.i0(_CONCENTRATIONS) * np.exp(-_CONCENTRATIONS)


def _fetch_limited(wind: float, fetch: float) -> tuple[float, float]:
    """Peak angular frequency and significant height of the JONSWAP spectrum (Hasselmann et al. 1973)."""
    peak = 22.0 * (GRAVITY**2 / (wind * fetch)) ** (1 / 3)
    phillips = 0.076 * (wind**2 / (GRAVITY * fetch)) ** 0.22
    return peak, 4 * GRAVITY * math.sqrt(phillips * _JONSWAP_AREA) / peak**2


def beaufort(force: int) -> tuple[float, float]:
    """The wind speed and fetch that give a force's probable wave height."""
    wind, height = BEAUFORT[force]
    if height >= _DEVELOPED_HEIGHT * wind**2 or height == 0:
        return wind, WaterSettings.fetch
    growth = 2 / 3 - 0.11
    return wind, (height / _fetch_limited(wind, 1.0)[1]) ** (1 / growth)


def spreading(angle: Array, concentration: Any) -> Array:
    """A von Mises share per radian, at `angle` from the mean direction."""
    return np.exp(concentration * (np.cos(angle) - 1)) / np.interp(
        concentration, _CONCENTRATIONS, _CIRCLE_INTEGRALS
    )


@dataclass(frozen=True)
class SeaState:
    """All that the waves depend on. `veering` says that the wind's direction is animated."""

    wind_speed: float = WaterSettings.wind_speed
    wind_direction: float = 0.0
    fetch: float = WaterSettings.fetch
    swell_height: float = 0.0
    swell_period: float = WaterSettings.swell_period
    swell_angle: float = 0.0
    depth: float = WaterSettings.depth
    choppiness: float = 1.0
    foam: float = 1.0
    breaker_type: float = 0.0
    seed: int = 0
    loop_seconds: float = 0.0
    veering: bool = False

    # The slope that no octave has goes to the shader's three finest layers, and to ripples finer still.
    ripple_shares = (0.2, 0.24, 0.26, 0.3)

    @classmethod
    def of(cls, settings: WaterSettings, weather: float = 0.0, veering: bool = False) -> "SeaState":
        values = {name: getattr(settings, name) for name in cls.__dataclass_fields__ if name != "veering"}
        values["wind_speed"] += weather * max(_STORM_WIND - settings.wind_speed, 0.0)
        return _shared_state(**values, veering=veering)

    @cached_property
    def _growth(self) -> tuple[float, float, float]:
        """Peak angular frequency, peak enhancement, and significant height in deep water."""
        wind = max(self.wind_speed, _LEAST_WIND)
        peak, height = _fetch_limited(wind, self.fetch)
        developed_peak = _DEVELOPED_PEAK * GRAVITY / wind
        enhancement = 1 + 2.3 * float(smoothstep(1.0, 1.18, peak / developed_peak))
        return max(peak, developed_peak), enhancement, min(height, _DEVELOPED_HEIGHT * self.wind_speed**2)

    def _shape(self, frequency: Array) -> Array:
        peak, enhancement, _ = self._growth
        relative = np.maximum(frequency / peak, 0.2)
        bump = np.exp(-0.5 * ((relative - 1) / np.where(relative < 1, 0.07, 0.09)) ** 2)
        return relative**-5 * np.exp(-1.25 * relative**-4) * enhancement**bump

    def _shallow_share(self, frequency: Array) -> Array:
        """What finite depth leaves of the spectrum (the TMA form, Bouws et al. 1985)."""
        scaled = np.minimum(frequency * math.sqrt(self.depth / GRAVITY), 2.0)
        return np.where(scaled < 1, 0.5 * scaled**2, 1 - 0.5 * (2 - scaled) ** 2)

    @cached_property
    def _scale_and_heights(self) -> tuple[float, float, float]:
        """The factor on the wind sea's shape, and the significant heights of wind sea and swell."""
        peak, _, deep_height = self._growth
        frequency = peak * _RELATIVE_FREQUENCIES
        energy = self._shape(frequency) * np.gradient(frequency)
        wind_height = deep_height * math.sqrt((energy * self._shallow_share(frequency)).sum() / energy.sum())
        unbroken = min(1.0, self.highest_unbroken / max(math.hypot(wind_height, self.swell_height), 1e-9))
        scale = (unbroken * deep_height / 4) ** 2 / energy.sum()
        return float(scale), unbroken * wind_height, unbroken * self.swell_height

    @property
    def highest_unbroken(self) -> float:
        return _HEIGHT_OVER_DEPTH * self.depth

    @property
    def wind_wave_height(self) -> float:
        return self._scale_and_heights[1]

    @property
    def unbroken_swell_height(self) -> float:
        return self._scale_and_heights[2]

    @property
    def significant_height(self) -> float:
        return math.hypot(self.wind_wave_height, self.unbroken_swell_height)

    @property
    def wind_wave_period(self) -> float:
        return 2 * math.pi / self._growth[0]

    @property
    def peak_period(self) -> float:
        return (
            self.swell_period if self.unbroken_swell_height > self.wind_wave_height else self.wind_wave_period
        )

    def wind_energy(self, frequency: Array) -> Array:
        """Variance of the wind sea's height per unit of angular frequency, in m² s."""
        return self._scale_and_heights[0] * self._shape(frequency) * self._shallow_share(frequency)

    def concentration(self, frequency: Array) -> Array:
        """Waves at the peak follow the wind most closely (Mitsuyasu et al. 1975)."""
        relative = frequency / self._growth[0]
        return np.maximum(6.0 * np.minimum(relative**5, relative**-1.5), 1.8)

    @cached_property
    def mean_square_slope(self) -> float:
        """Over all wavelengths (Cox and Munk 1954), falling to a mirror in still air."""
        return (0.003 + 0.00512 * self.wind_speed) * float(smoothstep(0.0, 3.0, self.wind_speed))

    @cached_property
    def whitecap_cover(self) -> float:
        """Monahan and O'Muircheartaigh (1980). Waves shorter than a few metres carry no whitecaps."""
        grown = float(smoothstep(1.2, 2.8, self.wind_wave_period))
        return min(3.84e-6 * self.wind_speed**3.41 * self.foam * grown, 0.45)

    @cached_property
    def fury(self) -> float:
        """0 until force 7, and 1 in a full storm. A short fetch has no crests to topple."""
        return float(
            smoothstep(*FURIOUS_WINDS, self.wind_speed) * smoothstep(0.5, 2.5, self.wind_wave_height)
        )

    def headings(self, apart: float) -> tuple[tuple[float, float], ...]:
        """Two (direction, weight) near the wind's, for wave patterns that are fixed in the world.

        Turning such a pattern would make it slide. So under a veering wind each holds its direction,
        and they take turns to fade out and come back in a new one.
        """
        if not self.veering:
            return (self.wind_direction - apart, 1.0), (self.wind_direction + apart, 1.0)
        steps = [self.wind_direction / _VEER_STEP + shift for shift in (-0.25, 0.25)]
        weights = [float(smoothstep(0.5, 0.25, abs(step - round(step)))) for step in steps]
        scale = math.sqrt(2) / math.hypot(*weights)
        return tuple(
            ((round(step) - shift) * _VEER_STEP, weight * scale)
            for step, shift, weight in zip(steps, (-0.25, 0.25), weights, strict=True)
        )


# Frames with the same settings share what has been worked out for them.
_shared_state = cached(8)(SeaState)
