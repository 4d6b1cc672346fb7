"""Whitewater as clumps of clumps: a jet parts into fingers, and a render makes each finger into drops.

Places and velocities along the water are complex numbers.
"""

import cmath
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ..arrays import GRAVITY, Array, singles, smoothstep
from ..particles.engine import dragged_flight, uniforms
from ..water.sea import Sea

# Rates per second at which the air takes over a finger's motion, and that of mist.
_DRAG, _MIST_DRAG = 0.55, 1.9
# A jet that lasts this long is so large that it has half the drag.
_HEAVY_SECONDS = 4.0
# Of the wind at 10 m.
_WIND_SHARE = 0.55
_SLOWEST_FINGER, _TAIL_SPEED = 0.4, 0.62
# A finger's width over the way that it has flown.
_FRAYING = 0.02
_MIST_OPACITY, _MIST_WEIGHT = 0.1, 0.12


@dataclass
class Jets:
    """One for each key, launched `ages` seconds ago. Every other field is a number, or has one for each.

    A jet pours for `pour` seconds from the line `roots ± spans`, which moves on at `carried`. So jets side by
    side, and one after another, make a sheet. `amounts` is the area that its drops would cover, in m².
    """

    keys: Array
    ages: Array
    roots: Any
    heights: Any
    throws: Any
    rises: Any
    amounts: Any
    spans: Any
    pour: Any
    lasts: Any
    """The age by which it must be gone."""
    carried: Any = 0j
    scatter: Any = 0.15
    """How far its fingers stray, as a share of its speed."""
    mist: Any = 0.0
    """The chance that it leaves a puff. Above 1 it is sure to, and the puff is that much denser."""
    fall: Any = 0.0
    """How far below its root it lands."""
    fingers: int = 5


@dataclass
class Clumps:
    """Drops fill `positions ± streaks ± spans`, and `widths` around that. `ages` run from 0 to 1.

    One with `mists` is a puff of that opacity, and has no drops.
    """

    positions: Array
    velocities: Array
    streaks: Array
    spans: Array
    widths: Array
    amounts: Array
    ages: Array
    mists: Array
    keys: Array

    @classmethod
    def joined(cls, some: list["Clumps"]) -> "Clumps":
        return cls(*(np.concatenate([getattr(clumps, item.name) for clumps in some]) for item in fields(cls)))

    def __getitem__(self, chosen: Array) -> "Clumps":
        return Clumps(*(getattr(self, item.name)[chosen] for item in fields(self)))


def wind_over(sea: Sea) -> complex:
    return cmath.rect(_WIND_SHARE * sea.state.wind_speed, sea.state.wind_direction)


def _table(batches: list[Jets]) -> Array:
    """A row of numbers for each field, or two for a complex one."""
    table, start = np.empty((17, sum(len(jets.keys) for jets in batches)), np.float32), 0
    for jets in batches:
        level = (
            part
            for value in (jets.roots, jets.throws, jets.spans, jets.carried)
            for part in (value.real, value.imag)
        )
        others = (
            jets.heights,
            jets.rises,
            jets.ages,
            jets.amounts / jets.fingers,
            jets.pour,
            jets.lasts,
            jets.scatter,
            jets.mist,
            jets.fall,
        )
        for row, values in zip(table[:, start : start + len(jets.keys)], (*level, *others), strict=True):
            row[:] = values
        start += len(jets.keys)
    return table


def clumps_of(batches: list[Jets], wind: complex, seed: int) -> Clumps:
    table, keys = _table(batches), np.concatenate([jets.keys for jets in batches])
    counts = np.concatenate([np.full(len(jets.keys), jets.fingers) for jets in batches])
    owners = np.repeat(np.arange(len(keys)), counts)
    numbers = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    chance = uniforms(seed, keys[owners] * 64 + numbers, 0, 7)
    rows = table.take(owners, axis=1)
    roots, throws, spans, carried = rows[:8].reshape(4, 2, -1)
    heights, rises, ages, amounts, pour, lasts, scatter, mist, fall = rows[8:]
    ages = np.maximum(ages, 0)
    is_mist = (numbers == 0) & (chance[6] < mist)

    speeds = np.sqrt(rises * rises + (throws * throws).sum(axis=0))
    pace = np.where(is_mist, 1, _SLOWEST_FINGER + (1 - _SLOWEST_FINGER) * chance[0])
    launch = (np.vstack([throws, rises]) + (chance[1:4] * 2 - 1) * (scatter * speeds)) * pace
    flights = (np.abs(launch[2]) + np.sqrt(launch[2] * launch[2] + 2 * GRAVITY * fall)) * (1 / GRAVITY)
    lives = np.where(is_mist, lasts, np.minimum(flights + pour, lasts))
    roots = roots + spans * (chance[4] * 2 - 1)
    drag = np.where(is_mist, np.float32(_MIST_DRAG), np.float32(_DRAG)) / (1 + (lasts / _HEAVY_SECONDS) ** 2)
    pull = np.stack(
        [drag * wind.real, drag * wind.imag, (1 - (1 - _MIST_WEIGHT) * singles(is_mist)) * -GRAVITY]
    )
    poured = np.minimum(ages, pour)
    ends = []
    for seconds, share in ((ages, 1.0), (ages - poured, _TAIL_SPEED)):
        kept, pulled = dragged_flight(seconds, drag, drag)
        ends.append(launch * (kept * share) + pull * pulled)
        ends[-1][2] = np.maximum(ends[-1][2], -fall)
        if share == 1:
            velocities = launch * (1 - drag * kept) + pull * kept
    head, tail = ends
    tail[:2] += carried * poured
    shares = ages / lives
    flown = speeds * pace * ages
    girth = np.sqrt(amounts)
    widths = np.where(
        is_mist,
        girth + 0.3 * speeds * np.sqrt(ages * lasts) * (0.3 + 0.4 * chance[0]),
        girth * (0.1 + 0.55 * np.minimum(shares, 1)) + _FRAYING * flown,
    )
    positions = (head + tail) / 2 + np.vstack([roots, heights + 0.55 * widths * is_mist])
    fading = smoothstep(1.0, 0.45, shares)
    clumps = Clumps(
        positions.T,
        velocities.T,
        ((head - tail) / 2).T,
        (spans * (0.25 + 0.3 * chance[5])).T,
        widths,
        amounts * (poured / pour) * fading * (1.5 - pace) * ~is_mist,
        shares,
        _MIST_OPACITY
        * is_mist
        * np.maximum(mist, 1)
        * smoothstep(0.0, 0.2, shares)
        * smoothstep(1.0, 0.2, shares)
        * np.minimum(3 * girth / (widths + 1e-9), 1),
        chance[5],
    )
    return clumps[np.flatnonzero((shares > 0) & (shares < 1) & (amounts > 0))]
