"""The sheet that each wave sends up a beach. It runs up fast, drains back, and leaves a film."""

import numpy as np

from ..arrays import Array, smoothstep
from .froth import drifting
from .spectrum import SeaState

# The sheet's thickness over how much higher its edge is, and in metres the film's.
_SHEET, _FILM = 0.3, 0.012
# How far its lobes stray, as shares of the run-up: fine ones and broad ones.
_LOBES = (0.04, 0.08, 0.0)
# In turns: the wash begins with the foot of the bore.
_LEAD = 0.06
_FILM_FOAM, _EDGE_FOAM = 0.32, 1.0


def run_up(state: SeaState) -> float:
    """How far above still water the wash climbs."""
    return min(0.32 * state.significant_height, 0.9)


def swash_depth(state: SeaState) -> float:
    """Where the wash takes over from the waves."""
    return min(0.8 * run_up(state), 0.35)


class Wash:
    """At points of some `depth`. `resolved` is 0 where a mesh is too coarse to show it move."""

    def __init__(self, state: SeaState, depth: Array, exposure: Array, resolved: Array, lumps: Array) -> None:
        self._lobes = drifting(lumps, _LOBES, state)
        self._bed, self._floor = -depth, np.maximum(-depth, 0)
        self._share = smoothstep(swash_depth(state), 0.0, depth)
        self._reach, self._resolved = np.float32(run_up(state)) * exposure, resolved

    def add(self, time: float, turns: Array, strength: Array, height: Array, foam: Array) -> None:
        """`turns` are since the crest passed, and `strength` is 1 for the highest wave of a set."""
        age = turns + _LEAD
        age -= np.floor(age)
        trail, rush = 1 - age, smoothstep(0.0, 0.09, age)
        highest = self._reach * np.minimum(0.45 + 0.5 * strength + self._lobes.at(time), 1)
        front = highest * (0.45 + (rush * trail * trail * 1.2 - 0.45) * self._resolved)
        # Sand holds water long after the sheet has gone.
        mark = highest * rush * trail * (1 + 0.5 * age) * self._resolved
        film = np.minimum(_SHEET * (mark - self._floor), _FILM * self._resolved)
        sheet = np.minimum(_SHEET * (front - self._floor), front - self._floor)
        height += self._share * (self._floor + np.maximum(sheet, film))

        behind = (front - self._bed) / (self._reach + 1e-6)
        edge = np.clip(np.minimum(1 + 14 * behind, 1.3 - 5 * behind), 0, 1) * (1 - age * age)
        own = _FILM_FOAM + (_EDGE_FOAM - _FILM_FOAM) * np.maximum(edge, rush * (1 - rush) * 3 * (behind > 0))
        foam += self._share * (np.maximum(own, 0.7 * foam * np.clip(6 * behind, 0, 1)) - foam)
