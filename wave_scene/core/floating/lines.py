"""A waterplane as the water meets it, from any direction of travel."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array

_HEADINGS = 24
STATIONS = np.linspace(0, 1, 13)
# Shares of the length.
_ENTRANCE, _RUN = 0.15, 0.08
# A sheer is taken low, as the lowest gunwale lets the water in.
_SHEER_PERCENTILE = 20


class Lines(NamedTuple):
    """In metres from the pivot. `entrance` is the tangent of the bow's half-angle.

    `transom` is the stern's share of the beam, and `fullness` the area's share of length times beam.
    `sides` is (2, stations), from stem to stern: how far the
    waterline is to the left, on the left side and on the right.
    """

    ahead: float
    length: float
    beam: float
    entrance: float
    transom: float
    fullness: float
    bow_freeboard: float
    freeboard: float
    sides: Array


class Waterplane:
    """`cells` is (n, 2) about the pivot, each of the size `cell`, with the hull's height over the water."""

    def __init__(self, cells: Array, cell: Array, freeboards: Array) -> None:
        self._cells, self._cell, self._freeboards = cells, np.abs(cell), freeboards
        self._by_heading: dict[int, Array] = {}

    def towards(self, angle: float) -> Lines:
        index, share = divmod(angle / math.tau * _HEADINGS, 1.0)
        first, second = (self._measures((int(index) + step) % _HEADINGS) for step in (0, 1))
        values = first + (second - first) * share
        return Lines._make([*values[:8].tolist(), values[8:].reshape(2, -1)])

    def _measures(self, heading: int) -> Array:
        if heading not in self._by_heading:
            self._by_heading[heading] = self._measure(heading * math.tau / _HEADINGS)
        return self._by_heading[heading]

    def _measure(self, angle: float) -> Array:
        cosine, sine = math.cos(angle), math.sin(angle)
        x, y = self._cells.T
        order = np.argsort(-(x * cosine + y * sine), kind="stable")
        along, left = (x * cosine + y * sine)[order], (y * cosine - x * sine)[order]
        stride, breadth = (
            float((self._cell * np.abs(turn)).sum()) for turn in ((cosine, sine), (sine, cosine))
        )
        ahead, area = along[0] + stride / 2, float(self._cell.prod())
        aft = ahead - along
        length, beam = aft[-1] + stride / 2, np.ptp(left) + breadth

        # The area of a wedge is its tangent times the square of its length.
        bow = aft[aft <= max(_ENTRANCE * length, 2 * stride)]
        roots = np.sqrt((np.arange(len(bow)) + 0.5) * area)
        run = ((roots - roots.mean()) * bow).sum() / (len(bow) * roots.var() + 1e-12)
        stern = max(_RUN * length, stride)
        transom = (aft > length - stern).sum() * area / (stern * beam)

        is_near = np.abs(aft - STATIONS[:, None] * length) <= max(stride, length / len(STATIONS)) * 0.55
        sides = [np.where(is_near, left * sign + breadth / 2, -np.inf).max(axis=1) * sign for sign in (1, -1)]
        sides = [np.interp(STATIONS, STATIONS[np.isfinite(side)], side[np.isfinite(side)]) for side in sides]
        heights = self._freeboards[order]
        sheer = [
            np.percentile(some, _SHEER_PERCENTILE)
            for some in (heights[aft <= max(length / 3, stride)], heights)
        ]
        fullness = min(len(aft) * area / (length * beam), 1)
        # A catamaran's area is that of two bows.
        entrance = min(2 * fullness, 1) / max(run, 0.5) ** 2
        return np.concatenate([[ahead, length, beam, entrance, min(transom, 1), fullness, *sheer], *sides])
