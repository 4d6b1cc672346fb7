"""A hull as upright columns, which copes with open, overlapping and inside-out meshes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from ..arrays import Array, Vector3
from ..errors import WaveSceneError

CELLS = 40
_EDGE_SAMPLES = 400_000
_MOST_HITS = 64
# The hull ends where its cross-section has shrunk to this share of its largest. Above are masts and sails.
_DECK_SHARE = 0.08
_LEVELS = 48
_AROUND = [(math.cos(turn), math.sin(turn), 0.0) for turn in np.arange(4) * math.pi / 4]

Cast = Callable[[Vector3, Vector3], tuple[float, bool] | None]
"""For a ray's start and direction: how far the first face is, and whether the ray meets its front."""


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


def _column(cast: Cast, x: float, y: float, bottom: float, top: float) -> list[tuple[float, int]]:
    """The faces over x, y: each one's height, and +1 to enter or -1 to leave."""
    nudge = max(2e-5 * (top - bottom), 1e-6 * max(abs(bottom), abs(top)))
    hits: list[tuple[float, int]] = []
    height = bottom - 100 * nudge
    while len(hits) < _MOST_HITS and (hit := cast((x, y, height), (0.0, 0.0, 1.0))):
        hits.append((height + hit[0], 1 if hit[1] else -1))
        height += hit[0] + nudge
    return hits


def _deck_height(cast: Cast, low: Array, high: Array) -> float:
    """A ray across a sail meets one face and most miss a rope, so neither has any cross-section."""
    size = high - low
    along = int(size[1] > size[0])
    across, margin = 1 - along, 0.01 * size[1 - along]

    def section(height: float) -> float:
        area = 0.0
        for station in low[along] + (np.arange(CELLS) + 0.5003) * size[along] / CELLS:
            gaps = []
            for side, sign in ((low[across] - margin, 1.0), (high[across] + margin, -1.0)):
                start = (side, station, height) if along else (station, side, height)
                if hit := cast(start, (sign, 0.0, 0.0) if along else (0.0, sign, 0.0)):
                    gaps.append(hit[0])
            area += size[across] + 2 * margin - sum(gaps) if len(gaps) == 2 else 0.0
        return area

    heights = low[2] + (np.arange(_LEVELS) + 0.5003) * size[2] / _LEVELS
    areas = np.array([section(height) for height in heights])
    least = _DECK_SHARE * areas.max()
    is_above = (areas < least) & np.maximum.accumulate(areas > areas.max() / 2)
    if not is_above.any():
        return math.inf
    below, above = heights[is_above.argmax() - 1], heights[is_above.argmax()]
    for _ in range(6):
        middle = (below + above) / 2
        below, above = (below, middle) if section(middle) < least else (middle, above)
    return float(above)


def _is_roomy(cast: Cast, point: Vector3, least: float) -> bool:
    """Whether `point` has walls all round, which are farther apart than those of a mast."""
    for x, y, _ in _AROUND:
        ahead, behind = cast(point, (x, y, 0.0)), cast(point, (-x, -y, 0.0))
        if not (ahead and behind and ahead[0] + behind[0] > least):
            return False
    return True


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


def _wall_tops(points: Array, triangles: Array, low: Array, cell: Array, deck: float) -> Array:
    """The highest edge in each cell, up to the deck: rays miss an upright wall."""
    starts, ends = points[triangles.ravel()], points[np.roll(triangles, 1, axis=1).ravel()]
    steps = np.linspace(0, 1, int(np.clip(_EDGE_SAMPLES // len(starts), 1, 2 * CELLS)))
    samples = (starts + (ends - starts) * steps[:, None, None]).reshape(-1, 3)
    samples = samples[samples[:, 2] <= deck]
    column, row = np.clip((samples[:, :2] - low[:2]) / cell, 0, CELLS - 1).astype(np.intp).T
    tops = np.full(CELLS**2, -np.inf)
    np.maximum.at(tops, row * CELLS + column, samples[:, 2])
    return tops.reshape(CELLS, CELLS)


def _rim(tops: Array, axis: int) -> Array:
    """The lower of the highest walls on either side, along one axis. Water comes in through any gap."""
    walls = [np.moveaxis(tops, axis, 0).copy() for _ in range(2)]
    for lines in (walls[0], walls[1][::-1]):
        for before, line in pairwise(lines):
            np.maximum(line, before, out=line, where=np.isfinite(line))
    return np.moveaxis(np.minimum(*walls), 0, axis)


def measure(points: Array, triangles: Array, cast: Cast) -> Hull:
    """The hull of a mesh whose up is +Z. A basin counts as enclosed up to its rim, and a rig not at all."""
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
    deck = _deck_height(cast, low, high)
    columns, found = {}, []
    for (row, y), (column, x) in product(enumerate(ys.tolist()), enumerate(xs.tolist())):
        hits = _column(cast, x, y, low[2], high[2])
        lower = [hit for hit in hits if hit[0] <= deck]
        # Such as a duck's head, or a cabin on struts.
        for (start, _), (end, _) in pairwise(hits):
            if end > deck and _is_roomy(cast, (x, y, (max(start, deck) + end) / 2), cell.max()):
                found.append((row * CELLS + column, max(start, deck), end))
                if start <= deck:
                    lower.append((deck, -lower[0][1]))
        if lower:
            columns[row, column] = list(_solid_spans(lower))
    depth = min(deck, high[2]) - low[2]
    tops = _wall_tops(points, triangles, low, cell, deck)
    for place, spans in columns.items():
        tops[place] = max(tops[place], spans[-1][1])
    across_beam = _rim(tops, 0 if size[0] >= size[1] else 1)
    basin = np.minimum(_rim(tops, 0), _rim(tops, 1))

    basin_cells = 0
    for place, spans in columns.items():
        (bottom, top), highest = spans[0], spans[-1][1]
        is_skin = top - bottom < 1e-4 * depth
        # A single skin with no transom still stands for a boat.
        rim = across_beam[place] if is_skin else basin[place]
        if is_skin or rim > tops[place] + 0.02 * depth:
            basin_cells += rim - top > 0.1 * depth
            spans = [(bottom, max(rim, highest))] if highest <= rim else [(bottom, rim), *spans[1:]]
        found += [(place[0] * CELLS + place[1], start, end) for start, end in spans]
    found = [(place, start, end) for place, start, end in found if np.float32(end) > np.float32(start)]
    if sum(end - start for _, start, end in found) < 1e-4 * depth * CELLS**2:
        raise flat
    return Hull(low, high, np.array(found, np.float32).astype(float), bool(basin_cells > 0.05 * len(columns)))
