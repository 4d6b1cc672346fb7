"""How bodies ride waves: each motion is a damped oscillator's steady response, which needs no history."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..water import octaves
from ..water.dispersion import angular_frequency
from ..water.sea import Sea
from ..water.shore import Bed
from .body import Body, composed, rotation, turned

# Heights of the water, from its still level, at world x and y at a time.
Heights = Callable[[Array, Array, float], Array]

# Three-point Gauss-Legendre quadrature over a footprint, in half-sizes.
_NODES = np.stack(np.meshgrid(*[np.sqrt(0.6) * np.arange(-1, 2)] * 2), axis=-1).reshape(-1, 2)
_WEIGHTS = np.outer(*[np.array([5, 8, 5]) / 18] * 2).ravel()
_STEEPEST = 0.7


class Fleet:
    """Bodies as arrays, one row each."""

    def __init__(self, bodies: tuple[Body, ...], damping: tuple[float, ...]) -> None:
        self.bodies = bodies
        (
            self.rest,
            self.pivot,
            self.draft,
            self.half_size,
            self.natural,
            self.added_share,
            self.sinks,
            self.radius,
        ) = (
            np.array([getattr(item, name) for item in bodies])
            for name in ("rest", "pivot", "draft", "half_size", "natural", "added_share", "sinks", "radius")
        )
        # A squat body makes few waves as it rocks; a long one makes many, and its keel sheds eddies.
        turning = np.minimum(0.6 * self.half_size.max(axis=1) / self.half_size.min(axis=1), 2.5)
        self.damping = np.array(damping)[:, None] * np.stack(
            [np.ones_like(turning), turning, turning], axis=1
        )

    def response(self, frequency: Array, wavenumber: Array) -> Array:
        """(3, bodies, waves): complex heave per wave height, and tilt per wave slope along X and Y."""
        ratio = frequency / self.natural.T[:, :, None]
        friction = 2j * self.damping.T[:, :, None] * ratio
        push = np.ones_like(friction)
        push[0] += friction[0] - self.added_share[:, None] * ratio[0] ** 2
        # A wave's pressure fades with depth.
        return push * np.exp(-wavenumber * self.draft[:, None]) / (1 - ratio**2 + friction)

    @cached_property
    def outlines(self) -> tuple[Array, Array]:
        """The distinct bodies' outlines in one stack, and where each body's begin in it."""
        distinct = {item: index for index, item in enumerate(dict.fromkeys(self.bodies))}
        stack = np.concatenate([item.outlines for item in distinct])
        return stack, np.array([distinct[item] for item in self.bodies]) * (len(stack) // len(distinct))


fleet = lru_cache(maxsize=8)(Fleet)


@lru_cache(maxsize=8)
def _octave_response(bodies: Fleet, depth: float) -> Array:
    wavenumber = octaves.CENTRAL_WAVENUMBERS
    return bodies.response(angular_frequency(wavenumber, depth), wavenumber)


@dataclass
class Course:
    """Where the user's animation has each body: its pivot's world (x, y), and its X axis as (cos, sin)."""

    places: Array
    headings: Array

    def to_world(self, vectors: Array) -> Array:
        """(bodies, ..., 2) from the bodies' level axes to the world's."""
        cosine, sine = self.headings.T.reshape(2, -1, *(1,) * (vectors.ndim - 2))
        x, y = vectors[..., 0], vectors[..., 1]
        return np.stack([cosine * x - sine * y, sine * x + cosine * y], axis=-1)

    def footprints(self, bodies: Fleet) -> tuple[Array, Array]:
        points = self.places[:, None] + self.to_world(bodies.half_size[:, None] * _NODES)
        return points[..., 0].ravel(), points[..., 1].ravel()


@dataclass
class Motion:
    """`drift` is (bodies, 2) in the world. `swing` is (3, bodies): heave, and slope along their X and Y."""

    drift: Array
    swing: Array


def _plane_fit(bodies: Fleet, heights: Array) -> Array:
    """(3, bodies): the mean and the two slopes of heights at the footprints' points."""
    weighted = heights.reshape(-1, len(_NODES)) * _WEIGHTS
    slopes = (weighted[:, :, None] * _NODES).sum(axis=1) * 3 / bodies.half_size
    return np.vstack([weighted.sum(axis=1), slopes.T])


def _regular_swing(bodies: Fleet, now: Array, earlier: Array, frequency: float, wavenumber: float) -> Array:
    """From the footprints' heights now and a quarter of a period earlier."""
    response = bodies.response(np.array([frequency]), np.array([wavenumber]))[:, :, 0]
    return response.real * _plane_fit(bodies, now) - response.imag * _plane_fit(bodies, earlier)


def on_regular_waves(
    bodies: Fleet, course: Course, heights: Heights, frequency: float, time: float
) -> Motion:
    x, y = course.footprints(bodies)
    now = heights(x, y, time)
    earlier = heights(x, y, time - np.pi / 2 / frequency) if frequency else now
    swing = _regular_swing(bodies, now, earlier, frequency, frequency**2 / GRAVITY)
    return Motion(np.zeros_like(course.places), swing)


def on_ocean(bodies: Fleet, course: Course, sea: Sea) -> Motion:
    """Each octave acts as one wave, averaged over the footprint. A body drifts with the water around it."""
    levels = sea.tiles.shape[1]
    stencil = octaves.Stencil(*course.places.T, levels)
    earlier_tiles = octaves.synthesize(octaves.heights(sea.state).quarter_period_earlier().at(sea.time))
    response = _octave_response(bodies, sea.state.depth)[:, :, :levels]

    cosine, sine = course.headings.T
    along_wind = (cosine * np.cos(sea.state.wind_direction) + sine * np.sin(sea.state.wind_direction)) ** 2
    # A quarter of a wind sea's slope is across the wind.
    share = 0.25 + 0.5 * along_wind
    extent = (bodies.half_size[:, 0] ** 2 * share + bodies.half_size[:, 1] ** 2 * (1 - share)) / 3
    felt = np.exp(-0.5 * extent[:, None] * octaves.CENTRAL_WAVENUMBERS[:levels] ** 2)

    def in_own_axes(tiles: Array) -> Array:
        height, east, north = stencil.values_and_slopes(tiles) * felt
        c, s = cosine[:, None], sine[:, None]
        return np.stack([height, c * east + s * north, c * north - s * east])

    swing = (response.real * in_own_axes(sea.tiles[2]) - response.imag * in_own_axes(earlier_tiles)).sum(
        axis=-1
    )
    reached = felt * np.exp(-octaves.CENTRAL_WAVENUMBERS[:levels] * bodies.draft[:, None] / 2)
    motion = Motion((stencil.values(sea.tiles[:2]) * reached).sum(axis=-1).T, swing)

    if surf := sea.surf(*course.footprints(bodies)):
        gain = surf.gain.reshape(-1, len(_NODES)).mean(axis=1)
        now, earlier = np.zeros((2, len(surf.gain), 3))
        now[surf.active] = surf.at(sea.time)[0]
        earlier[surf.active] = surf.at(sea.time - np.pi / 2 / surf.frequency)[0]
        added = _regular_swing(bodies, now[:, 2], earlier[:, 2], surf.frequency, surf.frequency**2 / GRAVITY)
        sway = now[:, :2].reshape(-1, len(_NODES), 2).mean(axis=1)
        motion = Motion(motion.drift * gain[:, None] + sway, motion.swing * gain + added)
    return motion


@dataclass
class Poses:
    """Each body's pivot in the world, and the rotation from its upright axes to the world."""

    pivots: Array
    turns: Array


def settle(
    bodies: Fleet, course: Course, motion: Motion, level: float, floor: float, bed: Bed | None
) -> Poses:
    """Put bodies on the water, or on the bed where they sink or ground. `floor` is the bed off the terrain.

    The turns are those that the water adds, to be applied after each body's own.
    """
    ground = np.full(len(course.places) * len(_NODES), floor)
    if bed:
        found = bed.height_at(*course.footprints(bodies))
        ground = np.where(np.isnan(found), ground, found)
    lie = _plane_fit(bodies, ground)
    plane = lie[0][:, None] + (lie[1:].T[:, None] * bodies.half_size[:, None] * _NODES).sum(axis=-1)
    aground = lie[0] + (ground.reshape(plane.shape) - plane).max(axis=1) + bodies.draft
    afloat = np.where(bodies.sinks, -np.inf, level + motion.swing[0])

    # The tilt passes to the bed's as the keel nears it, so that neither end digs in.
    heel = (np.abs(motion.swing[1:] - lie[1:]).T * bodies.half_size).sum(axis=1)
    free = np.clip((afloat - aground) / (heel + 1e-9), 0, 1)
    slopes = course.to_world((lie[1:] + (motion.swing[1:] - lie[1:]) * free).T)
    steepness = np.maximum(np.hypot(*slopes.T), 1e-12)
    tilt = (
        np.stack([slopes[:, 1], -slopes[:, 0]], axis=1)
        * (np.minimum(np.arctan(steepness), _STEEPEST) / steepness)[:, None]
    )
    adrift = smoothstep(0.0, 1.0, (level - aground) / (0.3 + bodies.draft)) * ~bodies.sinks
    pivots = np.column_stack([course.places + motion.drift * adrift[:, None], np.maximum(afloat, aground)])
    return Poses(pivots, rotation(tilt))


def placed(bodies: Fleet, origins: Array, turns: Array, keeps_tilt: Array) -> tuple[Course, Array]:
    """The course of bodies whose upright axes the user has turned by `turns`, and the turns that count.

    A tilt that is not animated is dropped, as the water decides how a body rests.
    """
    heading = np.arctan2(turns[:, 1, 0] - turns[:, 0, 1], turns[:, 0, 0] + turns[:, 1, 1])
    cosine, sine = np.cos(heading), np.sin(heading)
    level = np.zeros_like(turns)
    level[:, 0, 0] = level[:, 1, 1] = cosine
    level[:, 1, 0], level[:, 0, 1], level[:, 2, 2] = sine, -sine, 1
    own = np.where(keeps_tilt[:, None, None], turns, level)
    places = (origins + turned(own, bodies.pivot))[:, :2]
    return Course(places, np.stack([cosine, sine], axis=1)), composed(own, bodies.rest)
