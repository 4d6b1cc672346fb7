"""What a hull under way throws: sheets from its sides, a boil astern, and a plume when its bow slams."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import GRAVITY, Array, singles, smoothstep
from ..floating import bow_wave, wake
from ..floating.lines import STATIONS
from ..floating.vessel import Vessel
from ..loops import recent_ticks
from ..particles.engine import uniforms
from ..water.components import components
from ..water.sea import Sea
from .jets import Jets

# Launches in the air at once; and in each, the jets on either side and astern.
_LAUNCHES, _ALONG_SIDE, _ASTERN = 22, 6, 3
_SLAM_LAUNCHES, _SLAM_JETS, _SLAM_WAVES = 20, 14, 512
# In m/s: where spray begins, and where there is all of it.
_SPEEDS = (1.8, 7.0)
# A bow throws water from this times √(g L), in m/s: well before its bottom slams, at 0.093 (Ochi 1964).
_SLAMMING, _LEAST_SLAM = 0.035, 0.8
_PROBES = 12


class _Launches:
    """The hull at each instant of a steady beat."""

    def __init__(self, vessel: Vessel, sea: Sea, seconds: float, count: int) -> None:
        self.interval, self._vessel = seconds / count, vessel
        self.ticks, self.ages = recent_ticks(sea.time, self.interval, count, sea.state.loop_seconds)
        self.lasts = float(self.ages[-1] - self.ages[0])

    def jets(self, launches: Array, each: int, stream: int) -> tuple[Array, Array, Array, Array]:
        """Keys, ages, numbers within the launch, and chance. They leave at scattered times."""
        launch, number = np.repeat(launches, each), np.tile(np.arange(each), len(launches))
        keys = (self.ticks[launch] * each + number) * 1021 + self._vessel.key * 4 + stream
        chance = uniforms(3, keys, 0, 6)
        return keys, self.ages[launch] - chance[0] * self.interval, number, chance[1:]


def _side(vessel: Vessel, aft: Array, is_left: Array) -> Array:
    """Points on the waterline, ahead and to the left of the pivot."""
    lines = vessel.lines
    left, right = (np.interp(aft / lines.length, STATIONS, side) for side in lines.sides)
    clearance = 0.03 * lines.beam
    return lines.ahead - aft + 1j * np.where(is_left, left + clearance, right - clearance)


def _water_along(vessel: Vessel, sea: Sea) -> Callable[[Array], Array]:
    """The present height of the water beside the course, so that spray leaves it and lands on it."""
    course, lines = vessel.course, vessel.lines
    heading, place = complex(*course.direction), complex(*course.places[0])
    probes = lines.ahead - np.linspace(1, 0, _PROBES) ** 1.5 * (
        1.5 * lines.length + course.speed * course.beat
    )
    points = place + probes * heading
    heights = sea.parcels(points.real, points.imag)[:, 2]
    return lambda places: np.interp(((places - place) / heading).real, probes, heights)


def _wetness(vessel: Vessel, sides: Array, water: Callable[[Array], Array]) -> Array | float:
    """1 where the hull now meets the water at these points of `_side`, and 0 where it has lifted clear."""
    if not vessel.distances:
        return 1.0
    places = complex(*vessel.course.places[0]) + complex(*vessel.course.direction) * sides
    gaps = vessel.distances(singles(np.stack([places.real, places.imag, water(places)], axis=1)))
    # A hull that has risen is narrower at the water. It is clear only once its keel is.
    return smoothstep(0.35 * vessel.lines.beam, 0.0, gaps - np.abs(sides.imag))


def _sheets(vessel: Vessel, launches: _Launches, water: Callable[[Array], Array]) -> Jets:
    lines = vessel.lines
    keys, ages, number, (station, upward, outward, forward, burst) = launches.jets(
        np.arange(_LAUNCHES), 2 * _ALONG_SIDE, 0
    )
    places, velocities = vessel.course.at(ages)
    speeds = np.abs(velocities)
    headings, planing, is_left = velocities / (speeds + 1e-9), vessel.planing(speeds), number % 2 == 0
    share = (number // 2 + station) / _ALONG_SIDE
    crest, run = bow_wave.crest_of(vessel, speeds), lines.length * (0.13 + 0.27 * planing)
    aft = (0.25 + 0.1 * planing) * crest + (run + 0.5 * crest) * share**1.2
    sides, climb = _side(vessel, aft, is_left), bow_wave.climb_at(aft, crest)
    wetness = _wetness(vessel, sides, water)
    rise = np.sqrt(2 * GRAVITY * np.minimum(vessel.bow_wave(speeds), 0.09 * lines.length + 0.2)) * (
        0.9 + 0.45 * planing
    )
    rise = (
        np.minimum(rise, 0.5 * GRAVITY * launches.lasts)
        * (1 - 0.45 * share)
        * (0.65 + 0.35 * upward + 0.3 * burst**6)
    )
    # Water comes in gushes, on each side by itself.
    gush = uniforms(6, np.repeat(launches.ticks, 2 * _ALONG_SIDE) // 2, is_left, 1)[0]
    rise *= (0.72 + 0.5 * gush**2) * climb**0.7
    # It must clear the flare of the topsides.
    pace = np.clip(speeds, 2.6 * rise, 5 * rise + 4)
    out = np.where(is_left, 1j, -1j) * (0.26 + 0.22 * outward + 0.2 * planing)
    amounts = (
        6.0
        * speeds
        * launches.interval
        * (rise + 1) ** 2
        / (GRAVITY * _ALONG_SIDE)
        * (0.5 + planing)
        * (1 + lines.length / 40)
    )
    return Jets(
        keys,
        ages,
        roots=places + headings * sides,
        heights=(0.95 - 0.8 * outward)
        * bow_wave.height_of(vessel, speeds)
        * climb
        * (1 - 0.6 * share)
        * wetness,
        throws=velocities * (0.2 + 0.3 * forward) + headings * out * pace,
        rises=rise,
        amounts=amounts * smoothstep(*_SPEEDS, speeds) * lines.fullness**2 * (0.3 + 0.7 * wetness),
        spans=headings * run / _ALONG_SIDE,
        pour=2.5 * launches.interval,
        lasts=launches.lasts - launches.interval,
        carried=velocities,
        scatter=0.1,
        mist=0.09 * planing,
    )


def _boil(vessel: Vessel, launches: _Launches) -> Jets:
    lines = vessel.lines
    keys, ages, _, (across, upward, outward, along, _) = launches.jets(np.arange(_LAUNCHES), _ASTERN, 1)
    places, velocities = vessel.course.at(ages)
    speeds, across = np.abs(velocities), 2 * across - 1
    headings, (depth, closing) = velocities / (speeds + 1e-9), wake.hollow_of(vessel, speeds)
    rise = np.sqrt(2 * GRAVITY * depth) * (0.6 + 0.7 * upward**2)
    # The water closes in from the transom's corners.
    astern = closing * (1 - 0.8 * np.abs(across)) * (0.6 + 0.5 * along)
    return Jets(
        keys,
        ages,
        roots=places + headings * (lines.ahead - lines.length - astern + 0.45j * across * lines.beam),
        heights=depth * 0.3 * (1 - 2 * np.abs(across)),
        throws=velocities * (0.25 + 0.15j * (outward - 0.5)),
        rises=rise,
        amounts=0.5
        * speeds
        * launches.interval
        * lines.beam
        * smoothstep(*_SPEEDS, speeds)
        * np.minimum(depth * 3, 1),
        spans=0.15j * headings * lines.beam,
        pour=2.5 * launches.interval,
        lasts=launches.lasts - launches.interval,
        carried=velocities,
        scatter=0.25,
        mist=0.05 * vessel.planing(speeds),
    )


def _slams(vessel: Vessel, sea: Sea, bow_motion: Array) -> list[Jets]:
    lines, waves = vessel.lines, components(sea.state)
    launches = _Launches(vessel, sea, min(0.9 * lines.length**0.36, 3 * vessel.course.beat), _SLAM_LAUNCHES)
    places = vessel.course.at(launches.ages)[0]
    angles = waves.angles(places.real, places.imag, sea.time - launches.ages, _SLAM_WAVES)
    motion = bow_motion[:_SLAM_WAVES] * waves.amplitudes[:_SLAM_WAVES]
    rates = (motion.real * np.cos(angles) - motion.imag * np.sin(angles)).sum(axis=1)
    rates *= sea.exposure(places.real, places.imag) * vessel.course.way
    if surf := sea.surf(places.real[:1], places.imag[:1]):
        rates *= surf.gain
    least = max(_SLAMMING * math.sqrt(GRAVITY * lines.length), _LEAST_SLAM)
    live = np.flatnonzero(rates > least)
    if not len(live):
        return []
    keys, ages, number, (station, upward, outward, forward, _) = launches.jets(live, _SLAM_JETS, 2)
    rates, (places, velocities) = np.repeat(rates[live], _SLAM_JETS), vessel.course.at(ages)
    headings, is_left, share = velocities / (np.abs(velocities) + 1e-9), number % 2 == 0, station**1.5
    # A tall flare squeezes the water out faster.
    gain = 2.2 + 3.4 * smoothstep(10.0, 150.0, lines.length)
    rise = (gain * rates + 0.2 * np.abs(velocities)) * (0.45 + 0.55 * upward) * (1 - 0.4 * share)
    most = 0.5 * GRAVITY * launches.lasts
    rise = most * np.tanh(rise / most)
    jets = Jets(
        keys,
        ages,
        roots=places + headings * _side(vessel, lines.length * (0.02 + 0.22 * share), is_left),
        heights=0.0,
        throws=velocities * (0.7 + 0.4 * forward)
        + headings * rise * (0.25 * (1 - 2 * share) + np.where(is_left, 1j, -1j) * (0.3 + 0.5 * outward)),
        rises=rise,
        amounts=0.022
        * lines.length
        * rise
        * launches.interval
        * smoothstep(least, 2.6 * least, rates)
        * (1 + lines.length / 60),
        spans=headings * 0.02 * lines.length,
        pour=2 * launches.interval,
        lasts=launches.lasts - launches.interval,
        carried=velocities,
        mist=0.25,
        fingers=9,
    )
    return [jets]


def from_hull(vessel: Vessel, sea: Sea) -> list[Jets]:
    course = vessel.course
    if not vessel.stir.spray or not (course.speeds[course.ages[:-1] < 3 * course.beat] > 1).any():
        return []
    launches = _Launches(vessel, sea, 0.62 * max(vessel.lines.length, 1.0) ** 0.25, _LAUNCHES)
    water = _water_along(vessel, sea)
    batches = [_sheets(vessel, launches, water), _boil(vessel, launches)]
    if vessel.bow_motion is not None:
        batches += _slams(vessel, sea, vessel.bow_motion)
    for jets in batches:
        jets.heights = jets.heights + water(jets.roots + 0.5 * jets.throws * jets.ages)
        jets.amounts *= vessel.stir.spray
    return batches
