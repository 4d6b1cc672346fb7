"""Anything under way, a hull or an obstacle, as its wake and its spray need it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from .course import Course
from .lines import Lines

# Froude numbers: the bow begins to rise, is highest as the hull climbs its own wave, and the hull planes.
_RISING, _HUMP, _PLANING = 0.35, 0.75, 1.2
_HUMP_TRIM, _PLANING_TRIM = math.radians(5.0), math.radians(3.5)
# Shares of the draft.
_SQUAT, _PLANING_LIFT = 0.06, 0.4
# Shares of the angle that would balance a turn.
_BANKING, _OUTWARD_HEEL = 0.7, 1.5
_MOST_BANK, _MOST_HEEL = math.radians(25), math.radians(4)
# Of the freeboard, which trim and lean each may use up.
_DIP = 0.55
# Below this strength of waves, foam and spray fade too.
_UNTOUCHED = 0.1


class Stir(NamedTuple):
    """The artist's factors on waves, foam and spray."""

    waves: float
    wash: float
    spray: float

    @classmethod
    def of(cls, wake: float, wash: float, spray: float) -> "Stir":
        share = min(wake / _UNTOUCHED, 1.0)
        return cls(wake, wash * share, spray * share)


@dataclass(eq=False)
class Vessel:
    course: Course
    lines: Lines
    draft: float
    stir: Stir
    key: int
    """Picks its random numbers."""
    distances: Callable[[Array], Array] | None = None
    """From (n, 3) world points to its side, as it is posed now."""
    is_hollow: bool = False
    deck: tuple[float, float, float] | None = None
    """The world height of its waterplane at the pivot, and the slopes along X and Y."""
    bow_motion: Array | None = None
    """For each of the sea's components: the complex rise of the water up the bow."""

    @cached_property
    def froude(self) -> float:
        return self.course.speed / math.sqrt(GRAVITY * self.lines.length)

    def planing(self, speed: Array | float) -> Array:
        """From 0 for a hull that pushes through the water to 1 for one that rides on it."""
        return smoothstep(_RISING, 0.9, speed / math.sqrt(GRAVITY * self.lines.length))

    def bow_wave(self, speed: Array | float) -> Array:
        """Its height (Noblesse, Delhommeau, Guilbaud, Hendrix and Yang 2008)."""
        head, tangent = speed**2 / GRAVITY, self.lines.entrance
        share = 2.2 / (1 + speed / math.sqrt(GRAVITY * self.draft)) * tangent * math.hypot(1, tangent)
        return head * np.minimum(share, 0.5)

    def attitude(self, lean: float) -> tuple[float, Array]:
        """How far speed lifts the pivot, and the slopes that it gives the hull along the world's X and Y."""
        lines, froude, (east, north) = self.lines, self.froude, self.course.direction
        planed = smoothstep(_HUMP, _PLANING, froude)
        trim = smoothstep(_RISING, _HUMP, froude) * _HUMP_TRIM + planed * (_PLANING_TRIM - _HUMP_TRIM)
        rise = _PLANING_LIFT * smoothstep(0.5, _PLANING, froude) - _SQUAT * smoothstep(0.15, 0.45, froude) * (
            1 - planed
        )
        lift = rise * self.draft * min(lean, 1.0)
        room = _DIP * max(lines.freeboard + lift, 0.0)
        trim = min(math.tan(trim * lean), room / max(lines.length - lines.ahead, 1e-3))

        balance, planing = math.atan(self.course.turning / GRAVITY), float(self.planing(self.course.speed))
        outwards = _MOST_HEEL * math.tanh(_OUTWARD_HEEL * balance / _MOST_HEEL)
        inwards = lean * (planing * _BANKING * balance - (1 - planing) * outwards)
        most = min(math.tan(_MOST_BANK), 2 * room / lines.beam) + 1e-9
        heel = -most * math.tanh(inwards / most)
        return lift, np.array([trim * east - heel * north, trim * north + heel * east])
