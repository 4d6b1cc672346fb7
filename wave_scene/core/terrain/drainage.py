"""Where water runs. Each cell sends it to one neighbour, its receiver, and an outlet receives itself.

Sums along rivers use pointer doubling, so they take log₂(longest river) array passes and no loop over cells.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array

_STEPS = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]


class Rivers:
    """The receivers of a grid. Every cell reaches one of the `outlets`, of which there must be one."""

    def __init__(self, heights: Array, outlets: Array, random: np.random.Generator) -> None:
        self.shape = heights.shape
        heights = heights.astype(np.float32, copy=False)
        cells = np.arange(heights.size)
        receivers = cells + _downhill(heights, outlets, random).ravel()
        _route_pits(receivers, heights, outlets.ravel())
        step = np.abs(receivers - cells)
        is_diagonal = (step > 1) & (step != self.shape[1])
        self.lengths = (step > 0) + is_diagonal.astype(np.float32) * (2**0.5 - 1)
        """To the receiver, in cells."""
        self.receivers = receivers
        self._leaps = list(_leaps(receivers))

    def areas(self) -> Array:
        """How many cells drain through each cell that is not an outlet."""
        area = np.ones(self.receivers.size)
        for leap in self._leaps:
            area += np.bincount(leap, area, area.size)
        area[self.lengths == 0] = 1
        return area.astype(np.float32).reshape(self.shape)

    def climb(self, own: Array, share: Array) -> Array:
        """Solve z = own + share · z[receiver]; `share` must be 0 at outlets."""
        own, share = own.ravel().copy(), share.ravel().copy()
        for leap in self._leaps:
            own += share * own.take(leap)
            share *= share.take(leap)
            # Denormal numbers are slow, and weights this small no longer count.
            share *= share > 1e-6
        return own.reshape(self.shape)

    def filled(self, heights: Array, fall: float) -> Array:
        """`heights` raised just enough that every step downstream falls by `fall`."""
        level, rise = heights.ravel().copy(), self.lengths * np.float32(fall)
        for leap in self._leaps:
            np.maximum(level, level.take(leap) + rise, out=level)
            rise += rise.take(leap)
        return level.reshape(self.shape)


def _leaps(receivers: Array) -> Iterator[Array]:
    """The cell 1, 2, 4, … steps downstream, until that is always an outlet."""
    while True:
        yield receivers
        further = receivers.take(receivers)
        if np.array_equal(further, receivers):
            return
        receivers = further


def _roots(receivers: Array) -> Array:
    for leap in _leaps(receivers):
        receivers = leap
    return receivers


def _downhill(heights: Array, outlets: Array, random: np.random.Generator) -> Array:
    """The offset to a lower neighbour, or 0. Chance weighs the slopes, or rivers would follow the grid."""
    rows, columns = heights.shape
    wide = columns + 2
    flat = np.pad(heights, 1, constant_values=heights.max() + 1).ravel()
    start, count = wide + 1, rows * wide - 2
    chance = random.random(count + 8 * 131, np.float32) * np.float32(0.85) + np.float32(0.15)
    padded = np.zeros(rows * wide, np.int32)
    for index, (row, column) in enumerate(_STEPS):
        there = start + row * wide + column
        slope = flat[start : start + count] - flat[there : there + count]
        slope *= chance[index * 131 : index * 131 + count]
        if row and column:
            slope *= np.float32(0.5**0.5)
        # Positive floats sort as integers do, so the direction can ride in the lowest bits.
        np.maximum(padded[:count], slope.view(np.int32) & ~7 | index, out=padded[:count])
    best = padded.reshape(rows, wide)[:, :columns]
    offsets = np.array([row * columns + column for row, column in _STEPS]).take(best & 7)
    return offsets * ((best > 7) & ~outlets)


def _route_pits(receivers: Array, heights: Array, outlets: Array) -> None:
    """Lead each closed basin over its lowest pass, merging them in rounds (Cordonnier et al. 2019)."""
    pits = np.flatnonzero((receivers == np.arange(receivers.size)) & ~outlets)
    if not len(pits):
        return
    numbers = np.zeros(receivers.size, np.int32)
    numbers[pits] = np.arange(1, len(pits) + 1)
    basin = numbers.take(_roots(receivers))
    flat, columns = heights.ravel(), heights.shape[1]
    across, along = (
        np.flatnonzero(basin[1:] != basin[:-1]),
        np.flatnonzero(basin[columns:] != basin[:-columns]),
    )
    across = across[(across + 1) % columns > 0]
    one, other = np.concatenate([across, along]), np.concatenate([across + 1, along + columns])
    # The index breaks ties, so that the lowest passes can form no cycle longer than two.
    level = (np.maximum(flat[one], flat[other]) - flat.min()).view(np.int32).astype(np.int64)
    rank = level << 32 | np.arange(len(one))
    ends = np.stack([one, other])
    sides = basin[ends]
    while len(rank):
        lowest = np.full(len(pits) + 1, np.iinfo(np.int64).max)
        np.minimum.at(lowest, sides[0], rank)
        np.minimum.at(lowest, sides[1], rank)
        closed = np.flatnonzero(lowest[1:] < np.iinfo(np.int64).max) + 1
        chosen = np.searchsorted(rank & 0xFFFFFFFF, lowest[closed] & 0xFFFFFFFF)
        side = (sides[1, chosen] == closed).astype(np.intp)
        target = sides[1 - side, chosen]
        spills = (target < closed) | (lowest[target] != lowest[closed])
        side, chosen = side[spills], chosen[spills]
        _reverse(receivers, ends[side, chosen], ends[1 - side, chosen])
        merged = np.arange(len(pits) + 1)
        merged[closed[spills]] = target[spills]
        sides = _roots(merged).take(sides)
        kept = np.flatnonzero(sides[0] != sides[1])
        rank, ends, sides = rank[kept], ends.take(kept, 1), sides.take(kept, 1)


def _reverse(receivers: Array, cells: Array, towards: Array) -> None:
    """Turn round the rivers from `cells` down to their pits, and let them run on to `towards`."""
    while len(cells):
        following = receivers[cells]
        receivers[cells] = towards
        going = following != cells
        towards, cells = cells[going], following[going]
