"""The sea as a list of its strongest waves, for the water at a few places and at other times."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..cache import cached
from . import octaves
from .spectrum import SeaState

# These hold about 95% of a wind sea's variance.
_MOST = 3072


@dataclass(frozen=True, eq=False)
class Components:
    """The height is the sum of `amplitude · cos(k · x − ω t + phase)`. The strongest come first."""

    wave_vectors: Array
    """(2, n)"""
    frequencies: Array
    amplitudes: Array
    _turns: Array
    """(4, n): turns of phase for each metre along X and Y, for each second, and at the origin."""

    def angles(self, x: Array, y: Array, times: Array, count: int = _MOST) -> Array:
        """(points, count) phases."""
        along_x, along_y, in_time, first = self._turns[:, :count]
        turns = x[:, None] * along_x + y[:, None] * along_y + (times[:, None] * in_time + first)
        return (turns - np.floor(turns)).astype(np.float32) * np.float32(2 * np.pi)

    def heights(self, x: Array, y: Array, times: Array) -> Array:
        return (np.cos(self.angles(x, y, times)) * self.amplitudes).sum(axis=1)


@cached(4)
def components(state: SeaState) -> Components:
    fixed, variances = octaves.waves(state.seed, state.depth, state.loop_seconds), octaves.variances(state)
    strongest = np.argpartition(-variances.ravel(), _MOST)[:_MOST]
    strongest = strongest[np.argsort(-variances.take(strongest), kind="stable")]
    is_against, level, entry = np.unravel_index(strongest, variances.shape)
    angles = octaves.ANGLES[is_against, 0, entry]
    vectors = octaves.WAVENUMBERS[level, entry] * np.stack([np.cos(angles), np.sin(angles)])
    phases = np.angle(fixed.phasors.take(strongest)) * (1 - 2 * is_against)
    return Components(
        vectors.astype(np.float32),
        fixed.frequency[level, entry].astype(np.float32),
        np.sqrt(2 * variances.take(strongest)).astype(np.float32),
        np.vstack([vectors, -fixed.looped[level, entry], phases]) / (2 * np.pi),
    )
