"""The water beside a hull under way: a wave that climbs the stem and peels away, and foam down the sides."""

import math

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..water.layout import Layout
from ..water.sea import TOUCHING, Sea, Sheet
from .contact import keep_out
from .vessel import Vessel
from .wake import FLARE

# In lengths from the stem: where the wave has passed into the wake.
_END = 1.25
# Of the freeboard. Water that would rise higher flies as spray.
_HIGHEST = 0.85
# A planing hull throws this share of even that.
_THROWN = 0.35
# How steeply the sea may rise away from a deck that it must stay off.
_BANK = 0.6
_AT_STEM, _TROUGH = 0.6, 0.3
# Of the length: how far aft the water first meets a planing hull.
_LIFTED_BOW = 0.06


def crest_of(vessel: Vessel, speed: Array | float) -> Array:
    """How far aft of the stem the wave is highest (Noblesse et al. 2008)."""
    length = vessel.lines.length
    distance = 1.1 * speed**2 / GRAVITY / (1 + speed / math.sqrt(GRAVITY * vessel.draft))
    return np.clip(distance, 0.025 * length, 0.14 * length) + _LIFTED_BOW * length * vessel.planing(speed)


def height_of(vessel: Vessel, speed: Array | float) -> Array:
    highest = _HIGHEST * (1 - _THROWN * vessel.planing(speed)) * vessel.lines.bow_freeboard
    return np.minimum(vessel.bow_wave(speed) * vessel.stir.waves, highest)


def climb_at(aft: Array, crest: Array | float) -> Array:
    """The share of its height that the wave has reached, this far from the stem."""
    return smoothstep(0.0, crest, aft) * (1 - _AT_STEM) + _AT_STEM


def add_bow_wave(sheet: Sheet, layout: Layout, sea: Sea, vessel: Vessel) -> None:
    course, lines = vessel.course, vessel.lines
    if not (course.way and vessel.distances):
        return
    length, (east, north) = lines.length, course.direction.tolist()
    height, crest = float(height_of(vessel, course.speed)) * course.way, float(crest_of(vessel, course.speed))
    planing = float(vessel.planing(course.speed))
    girth = (0.85 - 0.4 * planing) * height + 0.05 * lines.beam
    # Its topsides may overhang the waterline.
    skirt = 0.1 * lines.beam + 3 * girth + 0.6 + sea.state.significant_height
    widths = skirt + lines.beam / 2 + np.array([0, (FLARE + 0.08) * _END * length])
    ends = lines.ahead + np.array([skirt, -_END * length])
    middle = float(lines.sides.max() + lines.sides.min()) / 2
    corners = np.concatenate([ends + 1j * (middle + widths), (ends + 1j * (middle - widths))[::-1]])
    corners = corners * complex(east, north) + complex(*course.places[0])
    vertices = layout.inside(np.stack([corners.real, corners.imag], axis=1))
    points, spacing = sheet.positions.take(vertices, axis=0), layout.spacing(vertices)
    x, y = points[:, 0] - float(course.places[0, 0]), points[:, 1] - float(course.places[0, 1])
    aft, aside = lines.ahead - (x * east + y * north), np.abs(y * east - x * north - middle)
    edge = np.minimum(
        float(widths[0]) + (aft + skirt) * float(np.diff(widths)[0] / -np.diff(ends)[0]) - aside, aft + skirt
    )
    within = smoothstep(0.0, 0.6 * skirt, edge) * smoothstep(_END * length, 0.8 * length, aft)

    signed = vessel.distances(points)
    distance = np.maximum(signed, 0)
    # Astern the wave runs on, and does not follow the hull round.
    abeam = distance + (np.maximum(aside - lines.beam / 2, 0) - distance) * smoothstep(
        0.5 * length, 0.9 * length, aft
    )
    past = np.maximum(aft - crest, 0)
    width = np.maximum(girth + 0.035 * past, 1.2 * spacing)
    across = (abeam - FLARE * past) / width
    ridge, inner = np.exp(-across * across), np.clip(across * -0.5, 0, 1)
    lasting = 1 / (
        1
        + (past / min(max(2 * course.speed**2 / GRAVITY, 0.1 * length), (0.4 - 0.2 * planing) * length)) ** 2
    )
    rise = (ridge - _TROUGH * inner) * lasting * climb_at(aft, crest) * within * height
    if vessel.deck:
        level, along_x, along_y = vessel.deck
        sheer = lines.freeboard + (lines.bow_freeboard - lines.freeboard) * smoothstep(
            0.5 * length, 0.25 * length, aft
        )
        limit = (
            level + x * along_x + y * along_y + _HIGHEST * sheer + _BANK * np.maximum(distance - spacing, 0)
        )
        rise -= (
            np.maximum(points[:, 2] + rise - limit, 0)
            * smoothstep(0.0, 0.5 * skirt, np.minimum(edge, _END * length - aft))
            * course.way
        )
    sheet.lift(vertices, rise)

    vigour = smoothstep(0.8, 4.5, course.speed) * vessel.stir.wash**0.6
    broken = np.maximum(np.sqrt(ridge) * (0.42 + 0.76 * lasting), inner * (0.3 + 0.2 * planing)) * smoothstep(
        -0.8 * girth, 0.6 * crest * planing + 0.2 * girth, aft
    )
    rubbed = 0.85 / (1 + (distance / np.maximum(0.09 * lines.beam, spacing)) ** 2) ** 2
    sheet.add_churn(vertices, np.maximum(broken, rubbed) * within * vigour)
    # Until it is fully under way, `contact.disturb` keeps the water out.
    if vessel.is_hollow and course.way == 1:
        keep_out(sheet, vertices, signed + (1 - within) * 2 * (signed > spacing), spacing, vessel.draft)
    else:
        sheet.add_hull(vertices, np.maximum(signed, TOUCHING) + (1 - within) * 2)
