"""The cross-section of a plunging wave, from the time that it rears until its barrel has burst.

Lengths are in heights of the breaker, and its *stage* is the time since it broke, in beats of √(height / g).
X runs ahead of the crest, and Z is above the trough. A *station* is how far ahead of the crest a vertex
rests. Stations crowd into the lip and the face, so the sea's own mesh has enough vertices to draw them.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, singles, smoothstep
from ..cache import cached
from ..terrain.rasters import blurred

FIRST_STAGE, LAST_STAGE = -5.0, 7.0
# When the lip lands, and how far ahead.
LANDING_STAGE, LANDING_PLACE = 2.0, 1.42
# The barrel turns from a smooth tube into lumps.
BURSTING_STAGES = (3.5, 4.4)
REACH = 7.0
_STAGES, _STATIONS = 97, 449
_KNOTS = (-7.0, -4.2, -2.75, -1.85, -1.15, -0.58, -0.14, 0.14, 0.62, 1.2, 1.85, 2.55, 3.3, 4.6, 7.0)
_TIP = 0.0
# By stage, the X and Z of each knot: up the back, over the lip and round its tip, then down the face.
_SECTIONS = {
    -5.0: (
        (-7, -4.2, -2.5, -1.5, -0.85, -0.35, 0.05, 0.3, 0.72, 1.25, 1.85, 2.55, 3.3, 4.6, 7),
        (0.1, 0.27, 0.52, 0.71, 0.81, 0.86, 0.86, 0.84, 0.76, 0.62, 0.45, 0.29, 0.17, 0.06, 0),
    ),
    -2.0: (
        (-7, -3.8, -1.8, -0.85, -0.38, -0.1, 0.1, 0.2, 0.38, 0.6, 0.9, 1.38, 2.1, 3.8, 7),
        (0.1, 0.26, 0.58, 0.83, 0.94, 0.97, 0.95, 0.92, 0.82, 0.66, 0.47, 0.27, 0.11, 0.01, 0),
    ),
    0.0: (
        (-7, -3.6, -1.5, -0.6, -0.15, 0.1, 0.23, 0.24, 0.2, 0.2, 0.31, 0.64, 1.35, 3.3, 7),
        (0.1, 0.27, 0.63, 0.89, 1.02, 1.05, 1.02, 0.98, 0.88, 0.7, 0.47, 0.22, 0.04, -0.03, 0),
    ),
    1.0: (
        (-7, -3.5, -1.35, -0.35, 0.25, 0.64, 0.85, 0.81, 0.53, 0.2, 0.02, 0.22, 0.95, 3.1, 7),
        (0.1, 0.27, 0.65, 0.94, 1.02, 0.92, 0.73, 0.7, 0.81, 0.78, 0.5, 0.16, -0.02, -0.04, 0),
    ),
    LANDING_STAGE: (
        (-7, -3.4, -1.2, -0.1, 0.65, 1.18, 1.46, 1.37, 0.99, 0.45, 0.03, 0.22, 1.0, 3.1, 7),
        (0.1, 0.26, 0.63, 0.91, 0.88, 0.52, -0.02, -0.03, 0.45, 0.69, 0.44, 0.06, -0.05, -0.03, 0),
    ),
    3.0: (
        (-7, -3.4, -1.2, -0.1, 0.7, 1.3, 1.64, 1.52, 1.15, 0.72, 0.4, 0.62, 1.5, 3.2, 7),
        (0.1, 0.25, 0.56, 0.76, 0.73, 0.47, 0.02, 0.0, 0.27, 0.42, 0.25, 0.03, 0.0, 0.0, 0),
    ),
    4.2: (
        (-7, -3.6, -1.5, -0.4, 0.4, 0.95, 1.25, 1.36, 1.52, 1.68, 1.85, 2.1, 2.6, 4.0, 7),
        (0.1, 0.24, 0.46, 0.6, 0.66, 0.66, 0.6, 0.56, 0.46, 0.33, 0.2, 0.08, 0.02, 0.0, 0),
    ),
    LAST_STAGE: (
        (-7, -4.0, -2.3, -1.3, -0.6, -0.1, 0.25, 0.45, 0.75, 1.1, 1.55, 2.2, 3.0, 4.5, 7),
        (0.12, 0.24, 0.36, 0.45, 0.5, 0.52, 0.5, 0.47, 0.38, 0.25, 0.12, 0.04, 0.01, 0.0, 0),
    ),
}
# Ripples and foam are drawn out this many times up an upright face.
_STRETCH = 2.2


@dataclass(frozen=True, eq=False)
class Tables:
    """(stages, stations) each. A shift is complex: ahead, and the height over the trough."""

    drawn: Array
    """The shift of a vertex."""
    under_lip: Array
    """The same with the lip cut off, and so with one height for each X."""
    ridden: Array
    """The shift of a floater, which the face carries along as it lifts it."""
    looks: Array
    """The foam, and as the imaginary part how thin the water is."""
    slip: Array
    """From a vertex's station to that of the ripples which it shows."""


def _spline(knots: Array, values: Array, at: Array) -> Array:
    """Cubic, with the slope at each knot from its neighbours. `values` has a row for each knot."""
    slopes = np.gradient(values, knots, axis=0)
    first = np.clip(np.searchsorted(knots, at) - 1, 0, len(knots) - 2)
    width = np.diff(knots)[first, None]
    t = (at - knots[first])[:, None] / width
    rise = values[first + 1] - values[first]
    bend = (slopes[first] * width - rise) * (1 - t) - (slopes[first + 1] * width - rise) * t
    curve: Array = values[first] + t * (rise + (1 - t) * bend)
    return curve


def _without_lip(curve: Array) -> Array:
    """The fold gives way to an upright wall at the back of the barrel."""
    x = np.minimum.accumulate(curve.real[::-1])[::-1]
    is_kept = x == curve.real
    places = np.arange(len(x))
    return x + 1j * np.interp(places, places[is_kept], curve.imag[is_kept])


def _ripple_stations(curve: Array, stations: Array) -> Array:
    steps = np.diff(curve)
    length = np.abs(steps)
    is_level = smoothstep(0.6, 0.97, steps.real / length)
    way = np.append(0, np.cumsum(length * (is_level + (1 - is_level) / _STRETCH)))
    excess = way[-1] - 2 * REACH
    along: Array = way - REACH - excess * smoothstep(-REACH, REACH, curve.real * 0.5 + stations * 0.5)
    return along


def _foam(stage: Array, station: Array) -> Array:
    """The tip frays first, the lip whitens from there back, and all is white once the barrel bursts."""
    behind = np.interp(stage, (-0.8, 0.3, 1.2, 2.0, 3.0, 5.0, 7.0), (0.02, 0.25, 0.55, 1.3, 2.9, 4.6, 6.0))
    ahead = np.interp(stage, (0.3, 1.8, 2.3, 3.0, 4.5, 7.0), (0.15, 0.4, 1.0, 2.55, 2.3, 1.3))
    on_lip = np.where(
        station < _TIP, smoothstep(-1.5 * behind, 0, station), smoothstep(1.35 * ahead, 0.8 * ahead, station)
    )
    at_landing = (
        smoothstep(1.8, 2.3, stage)
        * smoothstep(4.5, 3.2, stage)
        * smoothstep(2.8, 3.15, station)
        * smoothstep(3.65, 3.25, station)
    )
    foam: Array = np.maximum(on_lip * np.interp(stage, (-1.0, 0.4, 2.0), (0, 0.85, 1.15)), at_landing)
    return foam


@cached(1)
def tables() -> Tables:
    stations, stages = np.linspace(-REACH, REACH, _STATIONS), np.linspace(FIRST_STAGE, LAST_STAGE, _STAGES)
    keys = np.array([np.array(x) + 1j * np.array(z) for x, z in _SECTIONS.values()])
    curves = _spline(np.array(_KNOTS), _spline(np.array(list(_SECTIONS)), keys, stages).T, stations).T
    cut = np.array([_without_lip(curve) for curve in curves])
    ripples = np.array([_ripple_stations(curve, stations) for curve in curves])
    ridden = np.array([np.interp(stations, *pair) for pair in zip(ripples, cut, strict=True)])
    # A body has weight, and rounds the corners of that way.
    ridden = blurred(ridden - stations, 6, _STATIONS // 64) + stations
    stage = stages[:, None]
    thin = 0.28 + 0.3 * smoothstep(0.2, 1.0, curves.imag) + 0.42 * smoothstep(1.4, 0.1, np.abs(stations))
    thin *= smoothstep(-2.6, -0.6, stations) * smoothstep(4.4, 2.8, stations) * smoothstep(-5.0, 0.0, stage)
    drawn, under_lip, ridden = ((curve - stations).astype(np.complex64) for curve in (curves, cut, ridden))
    looks = (_foam(stage, stations) + 1j * thin).astype(np.complex64)
    return Tables(drawn, under_lip, ridden, looks, singles(ripples - stations))


def cells(stages: Array, stations: Array) -> tuple[Array, Array, tuple[int, int]]:
    """The arguments of a `Bilinear` on the tables."""
    column = (stations + REACH) * ((_STATIONS - 1) / (2 * REACH))
    return column, (stages - FIRST_STAGE) * ((_STAGES - 1) / (LAST_STAGE - FIRST_STAGE)), (_STAGES, _STATIONS)


def presence(stages: Array, stations: Array) -> Array:
    """How far this section takes the place of the plain wave."""
    in_time = smoothstep(FIRST_STAGE, -1.5, stages) * smoothstep(LAST_STAGE, 4.0, stages)
    share: Array = in_time * smoothstep(REACH, 4.0, np.abs(stations))
    return share


def tips(stages: Array) -> Array:
    """Where the lip ends, as X + iZ."""
    found: Array = np.interp(
        stages, np.linspace(FIRST_STAGE, LAST_STAGE, _STAGES), tables().drawn[:, _STATIONS // 2]
    )
    return found
