"""One period of a wave in the shallows, as tables: peaked as it nears breaking, and a bore after that.

They run over the turns since the crest passed, from −½ to ½. Lengths are in heights of the wave.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, singles, smoothstep
from ..cache import cached

# So many that the nearest entry will do.
_ENTRIES = 16_384
# In turns: the half-widths of a peaked crest's face and back, and the widths of a bore's.
_FACE, _BACK = 0.03, 0.052
_BORE_FRONT, _BORE_BACK = 0.045, 0.17
# How far the water under a crest is carried, ahead and back.
_CARRIED = 0.8
# The foam that is left when the next wave comes.
LACE = 0.27


@dataclass(frozen=True, eq=False)
class Waveforms:
    """`peaked` and `bore` have two rows: the shift ahead, and the height. Foam is what is over `LACE`."""

    peaked: Array
    bore: Array
    foam: Array
    blurred_foam: Array
    """For a mesh too coarse for a bore's front."""
    trough: float


def _with_sway(heights: Array) -> Array:
    """In the shallows, water runs ahead as fast as the surface is high."""
    heights = (heights - heights.mean()) / np.ptp(heights)
    sway = np.cumsum(heights)
    sway -= sway.mean()
    return singles([sway * (_CARRIED / np.abs(sway).max()), heights])


def _foam(turns: Array, front: float) -> Array:
    age = (turns + 0.6 * _BORE_FRONT + front / 2) % 1
    trail = 0.52 * np.exp(-((age / (0.1 + front)) ** 2)) + 0.45 * (1 - age) ** 2.5
    return singles(smoothstep(0.0, front, age) * trail)


@cached(1)
def waveforms() -> Waveforms:
    turns = (np.arange(_ENTRIES) + 0.5) / _ENTRIES - 0.5
    width = _FACE + (_BACK - _FACE) * (1 + np.tanh(2.5 * np.sin(2 * np.pi * turns))) / 2
    peaked = _with_sway((1 + (np.sin(np.pi * turns) / (np.pi * width * 1.25)) ** 2) ** -1.3)
    age = (turns + _BORE_FRONT) % 1
    back = np.exp(-age / _BORE_BACK) - np.exp(-1 / _BORE_BACK)
    bore = _with_sway(smoothstep(0.0, 1.15 * _BORE_FRONT, age) * back)
    return Waveforms(peaked, bore, _foam(turns, 0.035), _foam(turns, 0.25), float(peaked[1].min()))


def entries(turns: Array) -> Array:
    """Of the tables, for any turns."""
    found: Array = ((turns + 1.5) * _ENTRIES).astype(np.intp) & (_ENTRIES - 1)
    return found


def turns_since_crest(cosine: Array, sine: Array) -> Array:
    """From the phase, which falls as time passes, to within 0.0001. An arctangent costs too much."""
    across, along = np.abs(sine), np.abs(cosine)
    ratio = (across - along) / (across + along + 1e-12)
    square = ratio * ratio
    eighths = ratio * (((0.18624 - 0.04964 * square) * square - 0.40893) * square + 1.27233)
    turns: Array = np.copysign(0.25 - np.copysign(0.125 - 0.125 * eighths, cosine), -sine)
    return turns
