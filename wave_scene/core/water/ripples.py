"""The waves that the shader draws, where the mesh is too coarse for them.

One texture holds the slopes of a narrow band of waves as complex numbers. Each layer shows it at another
size, and turns its phase at that size's frequency, which makes its crests travel.
"""

import math

import numpy as np

from ..arrays import Array
from ..cache import cached
from ..loops import looped_frequency
from . import octaves
from .dispersion import angular_frequency
from .spectrum import SeaState

RATIO = 2.7
WAVELENGTHS = 0.08 * RATIO ** np.arange(8)
WAVES_PER_TEXTURE = 28
# The texture's range of 0 to 1 spans this many standard deviations of the slope's size.
TEXTURE_RANGE = 6.0
_WAVENUMBERS = 2 * np.pi / WAVELENGTHS
_LAYER_OF_WAVE = np.clip(
    np.round(np.log(_WAVENUMBERS[0] / octaves.WAVENUMBERS) / math.log(RATIO)), 0, 7
).astype(int)
HEADINGS_APART = 0.22


@cached(8)
def slope_variances(state: SeaState) -> tuple[Array, float]:
    """The mean square slope in each layer, and in ripples too fine for any."""
    slopes = octaves.variances(state).sum(axis=0) * octaves.WAVENUMBERS**2
    layers = np.bincount(_LAYER_OF_WAVE.ravel(), slopes.ravel(), len(WAVELENGTHS))
    rest = max(state.mean_square_slope - layers.sum(), 0.25 * state.mean_square_slope)
    # Ripples grow no longer than the fetch lets them.
    grown = np.minimum((1.56 * state.wind_wave_period**2 / WAVELENGTHS) ** 2, 1)
    *shares, finest = state.ripple_shares
    return layers + rest * np.pad(shares, (0, len(layers) - len(shares))) * grown, rest * finest


@cached(8)
def _layers(state: SeaState) -> list[tuple[float, float]]:
    """Each layer's slope and angular frequency."""
    weights = np.resize([weight for _, weight in state.headings(HEADINGS_APART)], len(WAVELENGTHS))
    frequencies = looped_frequency(angular_frequency(_WAVENUMBERS, state.depth), state.loop_seconds)
    return list(
        zip((np.sqrt(slope_variances(state)[0]) * weights).tolist(), frequencies.tolist(), strict=True)
    )


def layer_phasors(state: SeaState, time: float) -> list[float]:
    """Each layer's slope times the cosine, and then the sine, of its phase."""
    return [slope * part(rate * time) for slope, rate in _layers(state) for part in (math.cos, math.sin)]
