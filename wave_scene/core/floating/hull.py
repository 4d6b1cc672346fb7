"""A hull as upright columns, which copes with open, overlapping and inside-out meshes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import WaveSceneError

CELLS = 40
_EDGE_SAMPLES = 400_000
# Surfaces along a ray that climbs through x, y: each one's height, and +1 to enter or -1 to leave.
Probe = Callable[[float, float], list[tuple[float, int]]]


@dataclass(frozen=True, eq=False)
class Hull:
    """`spans` is (n, 3): a cell's number, row by row, and the bottom and top of what keeps water out there.

    A `hollow` hull has a basin, which must be kept dry.
    """

    low: Array
    high: Array
    spans: Array
    hollow: bool

    def pack(self) -> list[float]:
        return [*self.low, *self.high, float(self.hollow), *self.spans.ravel().tolist()]

    @classmethod
    def unpack(cls, numbers: list[float]) -> "Hull":
        values = np.array(numbers)
        return cls(values[:3], values[3:6], values[7:].reshape(-1, 3), bool(values[6]))


def _solid_spans(hits: list[tuple[float, int]]) -> Iterator[tuple[float, float]]:
    if sum(crossing for _, crossing in hits):
        yield hits[0][0], hits[-1][0]
        return
    winding, start = 0, 0.0
    for height, crossing in hits:
        if winding == 0:
            start = height
        winding += crossing
        if winding == 0:
            yield start, height


def _wall_tops(points: Array, triangles: Array, low: Array, cell: Array) -> Array:
    """The highest edge in each cell: rays miss an upright wall."""
    starts, ends = points[triangles.ravel()], points[np.roll(triangles, 1, axis=1).ravel()]
    steps = np.linspace(0, 1, int(np.clip(_EDGE_SAMPLES // len(starts), 1, 2 * CELLS)))
    samples = (starts + (ends - starts) * steps[:, None, None]).reshape(-1, 3)
    column, row = np.clip((samples[:, :2] - low[:2]) / cell, 0, CELLS - 1).astype(np.intp).T
    tops = np.full(CELLS**2, -np.inf)
    np.maximum.at(tops, row * CELLS + column, samples[:, 2])
    return tops.reshape(CELLS, CELLS)


def _rim(tops: Array, axis: int) -> Array:
    """The lower of the highest walls on either side, along one axis."""
    backwards = np.flip(np.maximum.accumulate(np.flip(tops, axis), axis), axis)
    return np.minimum(np.maximum.accumulate(tops, axis), backwards)


def measure(points: Array, triangles: Array, probe: Probe) -> Hull:
    """The hull of a mesh whose up is +Z. A basin counts as enclosed up to its rim."""
    low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
    size = high - low
    flat = WaveSceneError(
        "It encloses no volume, so it cannot float. Give it sides, or add a Solidify modifier."
    )
    if not np.isfinite(size).all() or size.min() <= 1e-6 * size.max():
        raise flat
    cell = size[:2] / CELLS
    # Rays pass just off each cell's centre, where a diagonal edge would be hit twice.
    xs, ys = (
        low[axis] + (np.arange(CELLS) + shift) * cell[axis] for axis, shift in ((0, 0.5003), (1, 0.4996))
    )
    columns = {
        (row, column): list(_solid_spans(hits))
        for row, y in enumerate(ys)
        for column, x in enumerate(xs)
        if (hits := probe(x, y))
    }
    tops = _wall_tops(points, triangles, low, cell)
    for place, spans in columns.items():
        tops[place] = max(tops[place], spans[-1][1])
    across_beam = _rim(tops, 0 if size[0] >= size[1] else 1)
    basin = np.minimum(_rim(tops, 0), _rim(tops, 1))

    found, basin_cells = [], 0
    for place, spans in columns.items():
        (bottom, top), highest = spans[0], spans[-1][1]
        is_skin = top - bottom < 1e-4 * size[2]
        # A single skin with no transom still stands for a boat.
        rim = across_beam[place] if is_skin else basin[place]
        if is_skin or rim > tops[place] + 0.02 * size[2]:
            basin_cells += rim - top > 0.1 * size[2]
            spans = [(bottom, max(rim, highest))] if highest <= rim else [(bottom, rim), *spans[1:]]
        found += [(place[0] * CELLS + place[1], start, end) for start, end in spans if end > start]
    if sum(end - start for _, start, end in found) < 1e-4 * size[2] * CELLS**2:
        raise flat
    return Hull(low, high, np.array(found, np.float32).astype(float), bool(basin_cells > 0.05 * len(columns)))
