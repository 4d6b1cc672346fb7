"""How bodies ride waves: each motion is a damped oscillator's steady response, which needs no history."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..cache import cached
from ..water import octaves, storm
from ..water.bed import Bed
from ..water.dispersion import angular_frequency
from ..water.sea import Sea
from ..water.shore import Shore
from ..water.spectrum import SeaState
from ..water.surf import Surf, surf_at
from .body import Body, composed, rotation, turned
from .vessel import Stir

# Heights of the water, from its still level, at world x and y at a time.
Heights = Callable[[Array, Array, float], Array]

# Three-point Gauss-Legendre quadrature over a footprint, in half-sizes.
_NODES = np.stack(np.meshgrid(*[np.sqrt(0.6) * np.arange(-1, 2)] * 2), axis=-1).reshape(-1, 2)
_WEIGHTS = np.outer(*[np.array([5, 8, 5]) / 18] * 2).ravel()
_STEEPEST = 0.7
_MOST_GATHERED = 0.2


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
        self.hollow = np.array([item.hollow for item in bodies])
        # A squat body makes few waves as it rocks; a long one makes many, and its keel sheds eddies.
        turning = np.minimum(0.6 * self.half_size.max(axis=1) / self.half_size.min(axis=1), 2.5)
        self.damping = np.array(damping)[:, None] * np.stack(
            [np.ones_like(turning), turning, turning], axis=1
        )

    def response(
        self, frequency: Array, wavenumber: Array, met: Array | None = None, index: int | None = None
    ) -> Array:
        """(3, bodies, waves): complex heave per wave height, and tilt per wave slope along X and Y.

        `met` is the frequency at which a moving body meets each wave. `index` picks one body.
        """
        natural, damping, added_share, draft = (
            values[slice(None) if index is None else [index]].T[..., None].astype(frequency.dtype)
            for values in (self.natural, self.damping, self.added_share, self.draft)
        )
        ratio, own = (frequency if met is None else met) / natural, frequency / natural[0]
        push = np.ones(ratio.shape, np.result_type(ratio, 1j))
        push[0] += 2j * damping[0] * own - added_share * own * ratio[0]
        # A wave's pressure fades with depth.
        return push * np.exp(-wavenumber * draft) / (1 - ratio**2 + 2j * damping * ratio)

    @cached_property
    def outlines(self) -> tuple[Array, Array]:
        """The distinct bodies' outlines in one stack, and where each body's begin in it."""
        distinct = {item: index for index, item in enumerate(dict.fromkeys(self.bodies))}
        stack = np.concatenate([item.outlines for item in distinct])
        return stack, np.array([distinct[item] for item in self.bodies]) * (len(stack) // len(distinct))


fleet = cached(8)(Fleet)


@cached(8)
def _octave_response(bodies: Fleet, depth: float) -> Array:
    wavenumber = octaves.CENTRAL_WAVENUMBERS
    return bodies.response(angular_frequency(wavenumber, depth), wavenumber)


@dataclass(frozen=True, eq=False)
class RestPose:
    """A body as the user has placed it: its origin, and the rotation of its upright axes, row by row.

    A tilt that is not animated is dropped, as the water decides how a body rests.
    """

    body: Body
    origin: tuple[float, ...]
    turn: tuple[float, ...]
    keeps_tilt: bool
    is_driven: bool
    damping: float
    stir: Stir
    lean: float
    drop_frame: int | None


@dataclass
class Poses:
    """Each body's pivot in the world, and the rotation from its upright axes to the world."""

    pivots: Array
    turns: Array
    is_afloat: Array
    lowest: Array
    """The height of a pivot that rests on the bed."""


class FloaterBatch:
    """Where the user has some bodies: `places` is each pivot's world (x, y), `headings` its (cos, sin)."""

    def __init__(self, rest_poses: tuple[RestPose, ...]) -> None:
        self.bodies = fleet(
            tuple(item.body for item in rest_poses), tuple(item.damping for item in rest_poses)
        )
        self.rest_poses = rest_poses
        origins, turns, keeps_tilt, self.stirs = (
            np.array([getattr(item, name) for item in rest_poses])
            for name in ("origin", "turn", "keeps_tilt", "stir")
        )
        self.dropped = [index for index, item in enumerate(rest_poses) if item.drop_frame is not None]
        turns = turns.reshape(-1, 3, 3)
        heading = np.arctan2(turns[:, 1, 0] - turns[:, 0, 1], turns[:, 0, 0] + turns[:, 1, 1])
        cosine, sine = np.cos(heading), np.sin(heading)
        level = np.zeros_like(turns)
        level[:, 0, 0] = level[:, 1, 1] = cosine
        level[:, 1, 0], level[:, 0, 1], level[:, 2, 2] = sine, -sine, 1
        kept = np.where(keeps_tilt[:, None, None], turns, level)
        self.places = (origins + turned(kept, self.bodies.pivot))[:, :2]
        self.headings = np.stack([cosine, sine], axis=1)
        self.rest_turns = composed(kept, self.bodies.rest)
        self.own_turns, self.own_pivots = turns, origins + turned(turns, self.bodies.pivot)

    def to_world(self, vectors: Array) -> Array:
        """(bodies, ..., 2) from the bodies' level axes to the world's."""
        cosine, sine = self.headings.T.reshape(2, -1, *(1,) * (vectors.ndim - 2))
        x, y = vectors[..., 0], vectors[..., 1]
        return np.stack([cosine * x - sine * y, sine * x + cosine * y], axis=-1)

    def slopes_to_own(self, values: Array) -> Array:
        """(3, bodies, n) heights and slopes along the world's X and Y, with the slopes along the bodies'."""
        cosine, sine = self.headings[:, :1], self.headings[:, 1:]
        along: Array = cosine * values[1] + sine * values[2]
        across: Array = cosine * values[2] - sine * values[1]
        return np.stack([values[0], along, across])

    @cached_property
    def footprints(self) -> tuple[Array, Array]:
        points = self.places[:, None] + self.to_world(self.bodies.half_size[:, None] * _NODES)
        return points[..., 0].ravel(), points[..., 1].ravel()

    def offsets(self, poses: Poses) -> Array:
        """(bodies, 4, 4): the world matrices that take each body from its rest pose to its pose."""
        matrices = np.zeros((len(self.places), 4, 4))
        matrices[:, :3, :3] = turns = composed(poses.turns, self.own_turns.swapaxes(1, 2))
        matrices[:, :3, 3], matrices[:, 3, 3] = poses.pivots - turned(turns, self.own_pivots), 1
        return matrices


batch_of = cached(4)(FloaterBatch)


@cached(4)
def _stencil(batch: FloaterBatch, levels: int) -> octaves.Stencil:
    return octaves.Stencil(batch.places[:, 0], batch.places[:, 1], levels)


@cached(4)
def _surf(batch: FloaterBatch, shore: Shore, state: SeaState) -> Surf:
    return surf_at(shore, state, *batch.footprints)


@cached(4)
def _lie(batch: FloaterBatch, floor: float, bed: Bed | None) -> tuple[Array, Array]:
    """The bed's slopes (2, bodies) under each body, and the height of a pivot that rests on it."""
    bodies = batch.bodies
    ground = np.full(len(batch.places) * len(_NODES), floor)
    if bed:
        found = bed.height_at(*batch.footprints)
        ground = np.where(np.isnan(found), ground, found)
    slopes = _plane_fit(bodies, ground)[1:]
    plane = (slopes.T[:, None] * bodies.half_size[:, None] * _NODES).sum(axis=-1)
    return slopes, (ground.reshape(plane.shape) - plane).max(axis=1) + bodies.draft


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


def on_regular_waves(batch: FloaterBatch, heights: Heights, frequency: float, time: float) -> Motion:
    x, y = batch.footprints
    now = heights(x, y, time)
    earlier = heights(x, y, time - np.pi / 2 / frequency) if frequency else now
    swing = _regular_swing(batch.bodies, now, earlier, frequency, frequency**2 / GRAVITY)
    return Motion(np.zeros_like(batch.places), swing)


def on_open_sea(batch: FloaterBatch, sea: Sea) -> Motion:
    """Each octave acts as one wave, averaged over the footprint. A body drifts with the water around it."""
    bodies, levels = batch.bodies, sea.tiles.shape[1]
    stencil = _stencil(batch, levels)
    response = _octave_response(bodies, sea.state.depth)[:, :, :levels]

    cosine, sine = batch.headings[:, 0], batch.headings[:, 1]
    along_wind = (cosine * np.cos(sea.state.wind_direction) + sine * np.sin(sea.state.wind_direction)) ** 2
    # A quarter of a wind sea's slope is across the wind.
    share = 0.25 + 0.5 * along_wind
    extent = (bodies.half_size[:, 0] ** 2 * share + bodies.half_size[:, 1] ** 2 * (1 - share)) / 3
    felt: Array = np.exp(-0.5 * extent[:, None] * octaves.CENTRAL_WAVENUMBERS[:levels] ** 2)

    now, earlier = (
        batch.slopes_to_own(stencil.values_and_slopes(tiles) * felt)
        for tiles in (sea.tiles[2], sea.earlier_heights)
    )
    swing = (response.real * now - response.imag * earlier).sum(axis=-1)
    reached = felt * np.exp(-octaves.CENTRAL_WAVENUMBERS[:levels] * bodies.draft[:, None] / 2)
    moved = np.column_stack([(stencil.values(sea.tiles[:2]) * reached).sum(axis=-1).T, swing[0]])
    storm.topple(moved, sea.state)
    return Motion(moved[:, :2], swing)


def near_land(batch: FloaterBatch, sea: Sea, motion: Motion) -> Motion:
    """What the shore and obstacles make of the open sea's `motion`."""
    if sea.shore:
        surf = _surf(batch, sea.shore, sea.state)
        gain = surf.gain.reshape(-1, len(_NODES)).mean(axis=1)
        now, earlier = np.zeros((2, len(surf.gain), 3))
        now[surf.active] = surf.at(sea.time, "ridden").displacement
        earlier[surf.active] = surf.at(sea.time - np.pi / 2 / surf.frequency, "ridden").displacement
        added = _regular_swing(
            batch.bodies, now[:, 2], earlier[:, 2], surf.frequency, surf.frequency**2 / GRAVITY
        )
        # Water that has been gathered into a face is steeper than its heights at rest suggest.
        own = batch.slopes_to_own(np.stack([now[:, 2], now[:, 0], now[:, 1]]).reshape(3, -1, len(_NODES)))
        stretch = 1 + np.array([_plane_fit(batch.bodies, own[axis])[axis] for axis in (1, 2)])
        added[1:] /= np.maximum(stretch.sum(axis=0) - 1, _MOST_GATHERED)
        sway = now[:, :2].reshape(-1, len(_NODES), 2).mean(axis=1)
        motion = Motion(motion.drift * gain[:, None] + sway, motion.swing * gain + added)
    if sea.shelters:
        exposure = sea.exposure(*batch.places.T)
        motion = Motion(motion.drift * exposure[:, None], motion.swing * exposure)
    return motion


def settle(batch: FloaterBatch, motion: Motion, level: Array, floor: float, bed: Bed | None) -> Poses:
    """Put bodies on the water, or on the bed if they sink or ground. `floor` is the bed off the terrain."""
    bodies, (lie, aground) = batch.bodies, _lie(batch, floor, bed)
    afloat = np.where(bodies.sinks, -np.inf, level + motion.swing[0])
    # The tilt passes to the bed's as the keel nears it, so that neither end digs in.
    heel = (np.abs(motion.swing[1:] - lie).T * bodies.half_size).sum(axis=1)
    free = np.clip((afloat - aground) / (heel + 1e-9), 0, 1)
    slopes = batch.to_world((lie + (motion.swing[1:] - lie) * free).T)
    steepness = np.maximum(np.hypot(*slopes.T), 1e-12)
    angle = np.minimum(np.arctan(steepness), _STEEPEST)
    tilt = np.stack([slopes[:, 1], -slopes[:, 0]], axis=1) * (angle / steepness)[:, None]
    adrift = smoothstep(0.0, 1.0, (level - aground) / (0.3 + bodies.draft)) * ~bodies.sinks
    pivots = np.column_stack([batch.places + motion.drift * adrift[:, None], np.maximum(afloat, aground)])
    return Poses(pivots, composed(rotation(tilt), batch.rest_turns), afloat >= aground, aground)
