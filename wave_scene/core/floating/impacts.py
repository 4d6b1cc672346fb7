"""Where something has gone through the surface: rings, of which the longest lead, and a patch of foam."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import GRAVITY, Array, singles, smoothstep
from ..water.layout import Layout
from ..water.sea import Sheet
from .vessel import Stir

LEAST_SPEED = 0.4
# A ring's height is `shortness · exp(−shortness / SHORTEST) · distance ** −FALLOFF` times the strength, where
# shortness is its wavenumber, and both are in radii. The longest fade in between these two.
SHORTEST, FALLOFF, LONGEST = 2.6, 0.7, (0.15, 0.6)
_STRENGTH = 0.3
_LASTS, _FOAM_LASTS = 70.0, 8.0
_LONGEST_SECONDS = 30.0
_LEAST_CELLS = 2.5


@dataclass(frozen=True)
class Impact:
    """The water was struck `age` seconds ago, within `radius` of the line from `centre` ± `core`.

    Those two are complex numbers. A negative `speed` is that of something that came out.
    """

    centre: complex
    core: complex
    radius: float
    speed: float
    age: float
    stir: Stir
    key: int

    @classmethod
    def of(cls, points: Array, speed: float, age: float, stir: Stir, key: int) -> "Impact":
        """For a body that has these (n, 2) world points."""
        places = points[:, 0] + 1j * points[:, 1]
        axis = np.exp(0.5j * np.angle(((places - places.mean()) ** 2).sum()))
        local = places / axis
        middle = complex(local.real.max() + local.real.min(), local.imag.max() + local.imag.min()) / 2
        length, radius = np.ptp(local.real) / 2, max(np.ptp(local.imag) / 2, 0.01)
        return cls(
            complex(middle * axis),
            complex(max(length - radius, 0) * axis),
            float(radius),
            speed,
            age,
            stir,
            key,
        )

    @property
    def beat(self) -> float:
        """The seconds in which water falls back into the hole."""
        return math.sqrt(self.radius / GRAVITY)

    @property
    def force(self) -> float:
        """The hole's depth, in radii."""
        return math.tanh(0.35 * abs(self.speed) * self.beat / self.radius) * (1.0 if self.speed > 0 else 0.5)


def lasts(radius: float) -> float:
    """In seconds."""
    return min(max(_LASTS * math.sqrt(radius / GRAVITY), 6.0), _LONGEST_SECONDS)


@dataclass
class Rings:
    """At some vertices: the way from the impact in radii, g t² / 4 in radii, and the rings' strength."""

    vertices: Array
    east: Array
    north: Array
    fall: float
    strength: Array


def add_rings(sheet: Sheet, layout: Layout, impact: Impact) -> Rings:
    """By the stationary phase of Cauchy and Poisson. The shader draws the rings too short for this."""
    radius, age, half_length = impact.radius, impact.age, abs(impact.core)
    fall = GRAVITY * age**2 / (4 * radius)
    # Rings begin with the body's shape, and grow round.
    crest = radius * (1 + math.sqrt(fall / SHORTEST))
    squeeze = crest / (crest + half_length)
    reach = radius * (math.sqrt(fall / LONGEST[0]) + 3) / squeeze
    _, vertices = layout.within(np.array([[impact.centre.real, impact.centre.imag]]), np.full((1, 2), reach))
    offsets = (layout.rest[vertices, :2] - singles([impact.centre.real, impact.centre.imag])) / radius
    east, north = offsets.T
    axis = impact.core / half_length if half_length else 0j
    shift = (east * axis.real + north * axis.imag) * (squeeze - 1)
    east, north = east + shift * axis.real, north + shift * axis.imag
    distance = np.maximum(np.hypot(east, north), 1.0)
    shortness, spacing = fall / distance**2, layout.spacing(vertices)
    strength = (
        _STRENGTH * impact.force * impact.stir.waves * smoothstep(lasts(radius), 0.3 * lasts(radius), age)
    )
    strength *= (1 + half_length / radius) ** 0.25
    resolved = smoothstep(_LEAST_CELLS, 2 * _LEAST_CELLS, math.tau * radius / (shortness * spacing + 1e-9))
    heights = (
        shortness * np.exp(shortness * (-1 / SHORTEST)) * distance**-FALLOFF * smoothstep(*LONGEST, shortness)
    )
    sheet.lift(vertices, heights * np.cos(fall / distance) * resolved * (-strength * radius))

    beats = age / impact.beat
    patch = 1.2 + (0.6 + 2.2 * impact.force) * -math.expm1(-beats / 4) + 0.012 * beats
    foam = (
        1.15
        * impact.force**0.5
        * min(beats, 1)
        * math.exp(-beats / (2 * _FOAM_LASTS))
        * impact.stir.wash**0.6
    )
    foam *= smoothstep(lasts(radius), 0.4 * lasts(radius), age)
    near = np.flatnonzero(distance < 1.6 * patch * squeeze**0.3)
    along = (offsets[near, 0] * axis.real + offsets[near, 1] * axis.imag).clip(
        -half_length / radius, half_length / radius
    )
    gap = np.hypot(offsets[near, 0] - along * axis.real, offsets[near, 1] - along * axis.imag)
    sheet.add_churn(vertices[near], foam * smoothstep(1.3 * patch, 0.3 * patch, gap))
    # The vertices at the rim have no strength, so that a cell from there to the rest of the sea has no rings.
    inset = reach - np.abs(offsets).max(axis=1) * radius
    return Rings(vertices, east, north, fall, singles(strength * (inset > 2 * spacing)))


def for_shader(count: int, all_rings: list[Rings]) -> tuple[Array, Array]:
    """For each of `count` vertices: (east, north, fall), and the strength, of the strongest rings there."""
    values, strengths, best = (
        np.zeros((count, 3), np.float32),
        np.zeros(count, np.float32),
        np.zeros(count, np.float32),
    )
    for rings in all_rings:
        distance = np.hypot(rings.east, rings.north) + 1
        shortness = rings.fall / distance**2
        score = (
            rings.strength.max(initial=0) * shortness**2 * np.exp(-shortness / (2 * SHORTEST)) / distance
        ) + 1e-20
        other = best[rings.vertices]
        wins = score > other
        # Where two are about as strong, neither shows, which hides the seam between them.
        lead = smoothstep(0.25, 0.7, np.abs(score - other) / np.maximum(score, other))
        strengths[rings.vertices] = np.where(wins, rings.strength, strengths[rings.vertices]) * lead
        won = rings.vertices[wins]
        values[won, 0], values[won, 1], values[won, 2], best[won] = (
            rings.east[wins],
            rings.north[wins],
            rings.fall,
            score[wins],
        )
    return values, strengths
