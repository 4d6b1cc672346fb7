"""What a hull leaves behind: Kelvin's waves (Lamb 1932, §256), a hollow and a boil, and a trail of foam."""

import math

import numpy as np

from ..arrays import GRAVITY, Array, singles, smoothstep
from ..loops import looped_frequency
from ..water.layout import Layout
from ..water.sea import Sea, Sheet
from .course import FULL_SPEED, LEAST_SPEED, TRAIL_BEATS
from .stretches import Stretch, between, stretches
from .vessel import Vessel

_WEDGE, _BEYOND_CUSP = 1 / math.sqrt(8), 0.4
# How fast the bow's wave and its foam part from the hull.
FLARE = 0.2
_WAVE_BEATS, _KEPT_UP = 26.0, (0.15, 0.85)
# The steepness at which a crest begins to foam, and at which it is broken.
_BREAKING, _BREAKING_BEATS = (0.075, 0.22), 9.0
# The waves of a slow or a small hull do not break.
_BREAKING_FROUDES = (0.3, 0.5)
_HEIGHT_PER_BEAM, _STEEPEST = 0.085, 0.25
# A wave needs this many cells to show at all, and twice as many to show in full.
_LEAST_CELLS = 2.3
# The amounts of solid foam and of veins over pale water, and the beats from one to the other.
_FRESH, _STALE, _FRESH_BEATS = 1.0, 0.36, 4.5
_APRON, _APRON_BEATS = 0.62, 3.5
# The boil is three trains of lumps: their directions, and their lengths in beams.
_BOIL = ((0.3, 0.42), (2.3, 0.31), (4.5, 0.57))


def add_wake(sheet: Sheet, layout: Layout, sea: Sea, vessel: Vessel) -> None:
    lines, beat = vessel.lines, vessel.course.beat
    # The mesh is sought where it rests, and shaped where the waves have moved it.
    slack = sea.state.significant_height * sea.state.choppiness
    for stretch in stretches(vessel.course, lines.ahead):
        track = stretch.track
        presence = track.weights * smoothstep(LEAST_SPEED, FULL_SPEED, track.speeds)
        waves = presence * smoothstep(_WAVE_BEATS * beat, 0.3 * _WAVE_BEATS * beat, track.ages)
        # Where it has slowed, its waves would pile up against it.
        waves *= smoothstep(
            *_KEPT_UP, (track.behind - lines.ahead) / np.maximum(track.spreads - lines.ahead, 1e-3)
        )
        trail = _Trail(vessel, stretch, presence)
        reaches = np.maximum(_BEYOND_CUSP * track.spreads * (waves > 0), trail.reach)
        if (outline := stretch.outline((reaches + slack) * (presence > 0))) is None:
            continue
        vertices = layout.inside(outline)
        x, y = sheet.places(vertices)
        entry, share, aside, room = stretch.locate(x, y)
        spacing = layout.spacing(vertices)
        heights = _kelvin(vessel, stretch, waves, entry, share, aside, spacing) * room
        breaking = _peaks(vessel, track.paces) * smoothstep(
            *_BREAKING_FROUDES, track.speeds / math.sqrt(GRAVITY * max(lines.length, 6))
        )
        breaking *= smoothstep(_BREAKING_BEATS * beat, 0.0, track.ages) / np.maximum(track.weights, 0.5)
        _break_crests(sheet, vertices, heights * breaking.take(entry), vessel.stir.wash)
        near = np.flatnonzero(aside < trail.reach.take(entry) + spacing)
        entry, share, aside, spacing = entry[near], share[near], aside[near], spacing[near]
        sheet.add_churn(vertices[near], trail.foam(entry, share, aside, spacing))
        aft = np.flatnonzero(trail.has_relief.take(entry))
        near = near[aft]
        lumps = _boil(x[near], y[near], spacing[aft], lines.beam, sea)
        heights[near] += trail.relief(entry[aft], share[aft], aside[aft], lumps)
        sheet.lift(vertices, heights)


def _peaks(vessel: Vessel, speeds: Array) -> Array:
    """The wavenumbers of the highest waves: those at the cusp, or else about as long as the hull."""
    return np.maximum(1.5 * GRAVITY / speeds**2, 1.2 * math.tau / vessel.lines.length)


def _break_crests(sheet: Sheet, vertices: Array, steepness: Array, wash: float) -> None:
    steep = np.flatnonzero(steepness > _BREAKING[0])
    sheet.add_churn(vertices[steep], _APRON * wash**0.6 * smoothstep(*_BREAKING, steepness[steep]))


def _kelvin(
    vessel: Vessel,
    stretch: Stretch,
    presence: Array,
    entry: Array,
    share: Array,
    aside: Array,
    spacing: Array,
) -> Array:
    """By stationary phase. A hull makes few waves longer than itself, which narrows a fast one's wake."""
    track, lines = stretch.track, vessel.lines
    speeds = track.paces
    wavenumbers = GRAVITY / speeds**2
    peaks = _peaks(vessel, speeds)
    size = _HEIGHT_PER_BEAM * lines.beam * np.minimum(speeds**2 / (0.2 * GRAVITY * lines.length), 1) ** 0.75
    amplitudes = np.minimum(size * vessel.stir.waves, _STEEPEST / peaks * min(vessel.stir.waves, 2))
    amplitudes *= (
        presence
        * smoothstep(0.1 * lines.length, lines.length, track.behind)
        * (1 + track.spreads * peaks / 8) ** -0.42
    )

    ratio = aside / np.maximum(between(track.spreads, entry, share), 1e-3)
    inside = np.clip(ratio, 1e-3, _WEDGE)
    root = np.sqrt(np.maximum(1 - 8 * inside * inside, 0))
    travel, relative = between(track.spreads * wavenumbers, entry, share), (wavenumbers / peaks).take(entry)
    coarseness = spacing * (wavenumbers * (2 * _LEAST_CELLS / math.tau)).take(entry)
    quarter, heights = 0.25 / inside, np.zeros_like(ratio)
    for slant, shift in (((1 - root) * quarter, 0.8), ((1 + root) * quarter, -0.8)):
        secant_squared = 1 + slant * slant
        phase = np.sqrt(secant_squared) * travel * (1 - ratio * slant) + shift * root
        shortness = relative * secant_squared
        resolved = np.clip(2 - coarseness * secant_squared, 0, 1)
        heights += np.cos(phase) * (shortness / (1 + shortness * shortness) * resolved)
    # The two sets of waves meet at the cusp, and die away beyond it.
    beyond = np.minimum((ratio - inside) * (1 / (_BEYOND_CUSP - _WEDGE)), 1)
    heights *= (1 - beyond * beyond) ** 2 / np.sqrt(np.sqrt(root * root + 0.12))
    return heights * (amplitudes * 1.7).take(entry)


def hollow_of(vessel: Vessel, speed: Array) -> tuple[Array, Array]:
    """The depth of the hollow at the transom, and how far astern the water closes it in a boil."""
    depth = np.minimum(0.9 * vessel.draft, 0.22 * speed**2 / GRAVITY) * max(vessel.lines.transom, 0.35)
    depth = np.minimum(depth, 0.2 * vessel.lines.beam)
    return depth, 1.5 * speed * np.sqrt(2 * depth / GRAVITY) + 0.3 * vessel.lines.beam


class _Trail:
    """Tables along a stretch: the churned lane astern, and the apron on which the bow's wave has broken."""

    def __init__(self, vessel: Vessel, stretch: Stretch, presence: Array) -> None:
        track, lines, beat = stretch.track, vessel.lines, vessel.course.beat
        astern, planing = track.behind - lines.length, vessel.planing(track.speeds)
        beats = np.maximum(track.ages - (lines.length - lines.ahead) / track.paces, 0) / beat
        # Foam does not add up where stretches overlap.
        vigour = np.minimum(2 * presence, 1) * smoothstep(0.0, 4.5, track.speeds) * vessel.stir.wash**0.6
        remains = np.sqrt(smoothstep(TRAIL_BEATS * beat, 0.3 * TRAIL_BEATS * beat, track.ages))
        self._lane = 0.46 * lines.beam * (1 + beats / 2.5) ** 0.33
        self._lane_foam = (
            _STALE * remains + (_FRESH - _STALE) * np.exp(beats * (-1 / _FRESH_BEATS))
        ) * vigour
        self._lane_foam *= smoothstep(-0.2 * lines.length, -0.05 * lines.length, astern)
        spread = lines.beam * (0.45 + 0.9 * planing)
        self._apron = 0.5 * lines.beam + spread * np.tanh(FLARE * track.behind / spread)
        self._apron_foam = _APRON * (0.7 + 0.3 * planing) * np.exp(beats * (-1 / _APRON_BEATS)) * vigour
        self._apron_foam *= smoothstep(0.35 * lines.length, 0.8 * lines.length, track.behind)
        self.reach = 1.3 * np.maximum(self._lane, self._apron * (self._apron_foam > 0.02))

        depth, closing = hollow_of(vessel, track.speeds)
        depth, way = depth * presence * min(vessel.stir.waves, 1.5), astern / closing
        self._swell = depth * (0.75 * np.exp(-(((way - 1.15) / 0.5) ** 2)) - np.exp(-((way / 0.55) ** 2)))
        self._lumps = 0.17 * depth * smoothstep(0.0, 0.7, way) * smoothstep(4.5, 1.0, way)
        self.has_relief = (way > -1.5) & (way < 4.5)

    def foam(self, entry: Array, share: Array, aside: Array, spacing: Array) -> Array:
        lane = self._lane.take(entry)
        # Far cells are wider than the lane, and share its foam out.
        width = np.maximum(lane, 0.8 * spacing)
        across = (aside / width) ** 2
        churned = (
            between(self._lane_foam, entry, share)
            * np.sqrt(lane / width)
            * np.exp(-across * across * across)
            * (0.9 + 0.3 * across)
        )
        outwards = np.minimum(aside / self._apron.take(entry), 2) ** 2
        broken = (
            self._apron_foam.take(entry) * np.exp(-((outwards * outwards) ** 2)) * (0.65 + 0.8 * outwards)
        )
        return np.maximum(churned, broken)

    def relief(self, entry: Array, share: Array, aside: Array, lumps: Array) -> Array:
        across = np.maximum(1 - (aside / (1.3 * self._lane).take(entry)) ** 2, 0)
        return (between(self._swell, entry, share) * across + self._lumps.take(entry) * lumps) * across


def _boil(x: Array, y: Array, spacing: Array, beam: float, sea: Sea) -> Array:
    directions, lengths = np.transpose(_BOIL)[:, :, None]
    wavenumbers = math.tau / (lengths * beam)
    phases = looped_frequency(np.sqrt(GRAVITY * wavenumbers), sea.state.loop_seconds) * sea.time % math.tau
    angles: Array = (
        x * singles(wavenumbers * np.cos(directions))
        + y * singles(wavenumbers * np.sin(directions))
        - singles(phases)
    )
    resolved = np.clip(singles(lengths * (beam / _LEAST_CELLS)) / spacing - 1, 0, 1)
    return (np.sin(angles) * resolved).sum(axis=0)
