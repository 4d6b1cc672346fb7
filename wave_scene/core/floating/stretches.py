"""A course in stretches that turn little, so that each place is beside one point of each.

Their waves add, which is right where a course crosses itself. Neighbours overlap and fade into each other.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bilinear, singles, smoothstep
from .course import Course

# Radians of turning between the middles of two stretches, and the share of that in which they overlap.
_TURN, _OVERLAP = 1.3, 0.3
# A course that only jitters or spins would have no end of them.
_MOST = 12
_ENTRIES = 512
_MAP_CELLS, _SMOOTHING = 28, 40
_STRAIGHT, _HALTED = 1e-3, 1e-3
# Inside a turn the normals crowd together. Waves fade out between these shares of their spacing.
_CROWDED = (0.2, 0.65)


@dataclass
class Track:
    """A course from the stem backwards. Each array has a value for each point.

    `behind` is the way from the stem. For its waves, the hull went on at `paces`, and is `spreads` ahead.
    """

    points: Array
    tangents: Array
    behind: Array
    spreads: Array
    paces: Array
    speeds: Array
    ages: Array
    weights: Array


def _track(course: Course, ahead: float) -> Track:
    points = course.places[:, 0] + 1j * course.places[:, 1]
    points = np.append(points[0] + complex(*course.direction) * max(ahead, 2 * _HALTED), points)
    steps, ages = np.abs(np.diff(points)), np.append(0, course.ages)
    behind = np.append(0, np.cumsum(steps + 1e-9))
    speeds = np.concatenate([[course.speed] * 2, (course.speeds[1:] + course.speeds[:-1]) / 2, [0]])
    # Waves keep the speed at which they were made, whatever the hull has done since.
    paces = np.maximum(course.mean_speeds(ages), 1.0)
    spreads = np.append(0, max(ahead, 0) + paces[1:] * ages[1:])
    apart = np.append(True, steps > _HALTED)
    tangents = np.interp(behind, behind[apart], np.gradient(points[apart], behind[apart]))
    # A hull that has just set off leaves nothing behind its starting place.
    weights = smoothstep(0.0, 0.5 * ahead + _HALTED, behind[-1] - behind)
    return Track(points, tangents / (np.abs(tangents) + 1e-12), behind, spreads, paces, speeds, ages, weights)


class Stretch:
    """Tables along it, from its newest point. `track` has the entries."""

    def __init__(self, track: Track, chosen: Array, turned: Array, index: int) -> None:
        points, behind = track.points[chosen], track.behind[chosen]
        self._origin, chord = complex(points[0]), complex(points[-1] - points[0])
        self._axis, self._cell = chord / abs(chord), float(behind[-1] - behind[0]) / (_ENTRIES - 1)
        self._knots, self._knot_tangents = (
            (points - self._origin) / self._axis,
            track.tangents[chosen] / self._axis,
        )
        self._spans, places = np.diff(behind), behind[0] + np.arange(_ENTRIES) * self._cell
        columns = (
            self._knots,
            self._knot_tangents,
            behind,
            track.spreads[chosen],
            track.paces[chosen],
            track.speeds[chosen],
            track.ages[chosen],
            track.weights[chosen],
            turned[chosen],
        )
        points, tangents, *tables, turns = (np.interp(places, behind, column) for column in columns)
        tables[-1] *= smoothstep(_OVERLAP / 2, -_OVERLAP / 2, turns - index - 1) * smoothstep(
            _MOST, _MOST - 1.5, turns
        )
        tables[-1] *= smoothstep(-_OVERLAP / 2, _OVERLAP / 2, turns - index) if index else 1
        self.track = Track(
            points + self._bulges(places, behind), tangents / np.abs(tangents), *map(singles, tables)
        )
        self._is_straight = np.abs(self._knot_tangents - 1).max() < _STRAIGHT
        self._low = self._size = 0j

    def _bulges(self, places: Array, behind: Array) -> Array:
        """From straight steps to Hermite's curve, which a new point on the course does not shift."""
        knot, share = np.divmod(np.interp(places, behind, np.arange(len(behind))) * (1 - 1e-9), 1)
        knot = knot.astype(np.intp)
        chords = np.diff(self._knots)
        starts, ends = (
            tangents * self._spans - chords
            for tangents in (self._knot_tangents[:-1], self._knot_tangents[1:])
        )
        return share * (1 - share) * ((1 - share) * starts[knot] - share * ends[knot])

    def outline(self, reaches: Array) -> Array | None:
        """The corners of a trapezium that holds all within `reaches` of each entry; None if all are 0."""
        used = np.flatnonzero(reaches > 0)
        if not len(used):
            return None
        rim = self.track.points[used] + np.outer((1j, -1j), self.track.tangents[used] * reaches[used])
        ends = np.array([rim.real.min(), rim.real.max()])
        flare = (reaches[used[-1]] - reaches[used[0]]) / (ends[1] - ends[0] + 1e-9) * self._is_straight
        left, right = ((sign * rim.imag - flare * rim.real).max() + flare * ends for sign in (1, -1))
        self._low, self._size = (
            complex(ends[0], rim.imag.min()),
            complex(np.ptp(ends) + 1e-3, np.ptp(rim.imag)),
        )
        corners = np.concatenate([ends + 1j * left, (ends - 1j * right)[::-1]]) * self._axis + self._origin
        return np.stack([corners.real, corners.imag], axis=1)

    def _curvatures(self) -> Array:
        turns = np.pad(np.unwrap(np.angle(self.track.tangents)), _SMOOTHING, "reflect", reflect_type="odd")
        return singles((turns[2 * _SMOOTHING :] - turns[: -2 * _SMOOTHING]) / (2 * _SMOOTHING * self._cell))

    def _feet(self) -> Array:
        """A grid over the outline: the entry whose normal passes through each place."""
        steps = np.linspace(0, 1, _MAP_CELLS)
        places = self._low + steps * self._size.real + 1j * steps[:, None] * self._size.imag
        past = ((places - self._knots[:, None, None]) * self._knot_tangents.conjugate()[:, None, None]).real
        spans = self._spans[:, None, None]
        shares = past[:-1] / np.maximum(past[:-1] - past[1:], _CROWDED[0] * spans + 1e-9)
        # The ends run on straight.
        shares[1:] = np.maximum(shares[1:], 0)
        shares[:-1] = np.minimum(shares[:-1], 1)
        return singles((shares * spans).sum(axis=0) / self._cell)

    def locate(self, x: Array, y: Array) -> tuple[Array, Array, Array, Array | float]:
        """For places in the `outline`: the entry beside each, the share of the way to the next, its distance,
        and a factor that falls to 0 towards the middle of a turn, where no one entry is beside it.
        """
        x, y, east, north = x - self._origin.real, y - self._origin.imag, self._axis.real, self._axis.imag
        x, y = x * east + y * north, y * east - x * north
        if self._is_straight:
            return *_split(x * (1 / self._cell)), np.abs(y), 1.0
        column = (x - self._low.real) * ((_MAP_CELLS - 1) / self._size.real)
        row = (y - self._low.imag) * ((_MAP_CELLS - 1) / self._size.imag)
        at = Bilinear(column, row, (_MAP_CELLS, _MAP_CELLS))(self._feet())
        entry, share = _split(at)
        points, tangents = self.track.points, self.track.tangents
        x, y = (
            x - between(singles(points.real), entry, share),
            y - between(singles(points.imag), entry, share),
        )
        cosine, sine = singles(tangents.real).take(entry), singles(tangents.imag).take(entry)
        left = y * cosine - x * sine
        room = 1 - left * self._curvatures().take(entry)
        # A step of Newton's takes out the grid's error.
        at = entry.astype(np.float32) + share + (x * cosine + y * sine) / (np.maximum(room, 1) * self._cell)
        return *_split(at), np.abs(left), smoothstep(*_CROWDED, room)


def _split(at: Array) -> tuple[Array, Array]:
    at = np.clip(at, 0, _ENTRIES - 1.001)
    whole = np.floor(at)
    return whole.astype(np.intp), at - whole


def between(table: Array, entry: Array, share: Array) -> Array:
    return table.take(entry) + np.diff(table).take(entry) * share


def stretches(course: Course, ahead: float) -> Iterator[Stretch]:
    """`ahead` is how far the stem is from the point whose course it is."""
    track = _track(course, ahead)
    turned = (
        np.append(0, np.cumsum(np.abs(np.angle(track.tangents[1:] * track.tangents[:-1].conjugate()))))
        / _TURN
    )
    for index in range(min(math.floor(turned[-1] + _OVERLAP / 2) + 1, _MOST)):
        live = np.flatnonzero((turned[1:] > index - _OVERLAP / 2) & (turned[:-1] < index + 1 + _OVERLAP / 2))
        if len(live) and abs(track.points[live[-1] + 1] - track.points[live[0]]) > 1e-3:
            yield Stretch(track, np.arange(live[0], live[-1] + 2), turned, index)
