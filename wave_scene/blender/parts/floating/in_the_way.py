"""Stands each obstacle in the water that it cuts, for one frame."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Array
from ....core.cache import cached
from ....core.floating.impacts import lasts
from ....core.floating.vessel import Stir, Vessel
from ....core.obstacles.crossing import crossings
from ....core.obstacles.solid import Solid
from ....core.obstacles.standing import Standing
from ....core.obstacles.waterline import waterline
from ...engine.frame import Frame
from ...world import water
from ...world.bodies import InTheWay
from . import courses
from .rigs import Carrier

# Digits to which a tilt, a scale and a depth are rounded, so that a mere turn makes no new waterline.
_DIGITS = 4
# Crossings are sought this often in a second, on whole frames.
_LOOKS = 12


class Placed(NamedTuple):
    """`pose` is frozen."""

    solid: Solid
    pose: Matrix
    stir: Stir
    key: int
    may_move: bool


def _standing(placed: Placed, level: float) -> Standing | None:
    axes = np.array(placed.pose.to_3x3())
    longest = max(axes[:2].T, key=lambda axis: round(math.hypot(*axis), _DIGITS - 1))
    heading = cmath.rect(1, math.atan2(longest[1], longest[0]))
    turned = (axes[0] + 1j * axes[1]) / heading
    size = 10.0 ** round(math.log10(np.abs(axes).max() + 1e-30))
    own = np.round(np.stack([turned.real, turned.imag, axes[2]]) / size, _DIGITS) * size
    x, y, z = placed.pose.translation[:]
    found = waterline(placed.solid, tuple(own.ravel().tolist()), round(level - z, _DIGITS))
    if found is None:
        return None
    return Standing(found, complex(x, y), heading, placed.stir, placed.key, not placed.may_move)


@cached(8)
def _all_standing(fixed: tuple[Placed, ...], level: float) -> tuple[Standing, ...]:
    return tuple(filter(None, (_standing(placed, level) for placed in fixed)))


def _is_within(surface: water.Surface, standing: Standing) -> bool:
    return surface.is_endless or bool(surface.covers(standing.points.real, standing.points.imag).any())


def _add_mover(
    found: InTheWay,
    obj: Object,
    carrier: Carrier | None,
    placed: Placed,
    surface: water.Surface,
    frame: Frame,
) -> None:
    size = placed.solid.size * max(placed.pose.to_scale()[:], key=abs)
    stride = max(round(frame.fps / _LOOKS), 1)
    newest = math.ceil(frame.number / stride) * stride
    ages = (
        frame.number - newest + stride * np.arange(math.ceil(lasts(abs(size)) * frame.fps / stride))
    ) / frame.fps
    matrices = courses.past_matrices(obj, carrier, frame, ages, surface.loop_seconds)
    for impact in crossings(placed.solid, ages, matrices, surface.level, placed.stir, placed.key):
        if surface.covers(np.array([impact.centre.real]), np.array([impact.centre.imag]))[0]:
            found.impacts.append(impact)

    standing = _standing(placed, surface.level)
    if not (standing and _is_within(surface, standing)):
        return
    line = standing.waterline
    middle = line.middle * standing.heading + standing.place
    pivot = np.array([middle.real, middle.imag, surface.level])

    def was_wet(_ages: Array, matrices: Array) -> Array:
        heights = placed.solid.heights(matrices)
        return (heights.min(axis=1) < surface.level) & (surface.level < heights.max(axis=1))

    course = courses.course_of(obj, carrier, frame, pivot, line.size, surface.loop_seconds, was_wet)
    found.moving += (standing,)
    found.ways.append(course.way)
    if course.has_moved:
        lines = line.plan.towards(cmath.phase(complex(*course.direction) / standing.heading))
        found.vessels.append(Vessel(course, lines, line.draft, placed.stir, placed.key, standing.distances))


def stand(
    obstacles: list[tuple[Object, Carrier | None, Placed]], surface: water.Surface, frame: Frame
) -> InTheWay:
    fixed = _all_standing(tuple(placed for _, _, placed in obstacles if not placed.may_move), surface.level)
    found = InTheWay(
        fixed if surface.is_endless else tuple(item for item in fixed if _is_within(surface, item))
    )
    for obj, carrier, placed in obstacles:
        if placed.may_move:
            _add_mover(found, obj, carrier, placed, surface, frame)
    return found
