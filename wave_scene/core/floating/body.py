"""A hull with a weight: how it rests in still water, and how fast it heaves, rolls and pitches."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import GRAVITY, Array, Vector3
from ..cache import cached
from ..errors import WaveSceneError
from .hull import CELLS, Hull
from .lines import Waterplane

WATER_DENSITY = 1025.0
OUTLINE_LAYERS = 5
OUTLINE_PAD = 3
# Water that turns with the hull, as a factor on its own inertia.
_ADDED_INERTIA = 1.3
_MOST_TURN = 0.2


def rotation(vectors: Array) -> Array:
    """(..., 3, 3) rotations about horizontal axes, given as (..., 2) axis times angle (Rodrigues)."""
    x, y = vectors[..., 0], vectors[..., 1]
    angle = np.hypot(x, y)
    sine, versine = np.sinc(angle / np.pi), 0.5 * np.sinc(angle / (2 * np.pi)) ** 2
    entries = (
        *(1 - versine * y * y, versine * x * y, sine * y),
        *(versine * x * y, 1 - versine * x * x, -sine * x),
        *(-sine * y, sine * x, np.cos(angle)),
    )
    return np.stack(entries, axis=-1).reshape(*angle.shape, 3, 3)


def turned(matrices: Array, vectors: Array) -> Array:
    return np.einsum("...ij,...j->...i", matrices, vectors)


def composed(first: Array, second: Array) -> Array:
    return np.einsum("...ij,...jk->...ik", first, second)


@dataclass(frozen=True)
class _Immersion:
    """In the turned hull's axes. `waterplane` is the second moment along X and Y over the area."""

    keel: float
    buoyancy: Array
    flotation: Array
    area: float
    waterplane: Array


class Body:
    """A hull at a scale, in its own upright axes. Its weight is `mass`, or else `density` times its volume.

    At rest it is turned by `rest` about `pivot`, the centre of its waterplane. `natural` holds the angular
    frequencies of heave, of slope along X and of slope along Y.
    """

    def __init__(
        self, hull: Hull, scale: Vector3, density: float, mass: float, ballast: float, is_level: bool = False
    ) -> None:
        if min(map(abs, scale)) < 1e-7:
            raise WaveSceneError("It is scaled flat, so it cannot float. Give it a scale on every axis.")
        self.hollow = hull.hollow
        self.origin = hull.low[:2] * scale[:2]
        self.cell = (hull.high - hull.low)[:2] / CELLS * scale[:2]
        self._cells = hull.spans[:, 0].astype(np.intp)
        self._ends = np.sort(hull.spans[:, 1:] * scale[2], axis=1)
        across = np.stack(np.divmod(self._cells, CELLS)[::-1], axis=1)
        self._middles = np.column_stack([self.origin + (across + 0.5) * self.cell, self._ends.mean(axis=1)])
        self._lengths = self._ends[:, 1] - self._ends[:, 0]
        self._volumes = self._lengths * abs(self.cell.prod())
        self.volume = float(self._volumes.sum())
        self.mass = mass or density * self.volume
        self.sinks = self.mass >= WATER_DENSITY * self.volume
        self.displaced = min(self.mass / WATER_DENSITY, 0.999 * self.volume)
        centroid = np.average(self._middles, axis=0, weights=self._volumes)
        self._weight = centroid - (0, 0, ballast * (centroid[2] - self._ends.min()))
        if is_level:
            self._weight[:2] = self._immerse(np.eye(3)).buoyancy[:2]

        self.rest = np.eye(3) if self.sinks else self._settle()
        afloat = self._immerse(self.rest)
        self.pivot = turned(self.rest.T, afloat.flotation)
        self.draft = float(afloat.flotation[2] - afloat.keel)
        self.waterplane = afloat.waterplane
        self.half_size = np.sqrt(3 * afloat.waterplane)
        self.radius = float(
            np.hypot(*(self._middles[:, :2] - self.pivot[:2]).T).max() + np.abs(self.cell).max()
        )

        # Between a long strip's added mass and a disc's (Newman 1977; Lamb 1932).
        beam, length = sorted(2 * self.half_size)
        self.added_mass = (
            WATER_DENSITY * math.pi / 8 * afloat.area * beam / math.sqrt(1 + 1.67 * (beam / length) ** 2)
        )
        moving = WATER_DENSITY * self.displaced + self.added_mass
        spread = turned(self.rest, self._middles - centroid) ** 2
        inertia = np.average(spread, axis=0, weights=self._volumes)
        gyration = inertia[:2] + inertia[2] + np.average(self._lengths**2, weights=self._volumes) / 12
        stability = np.maximum(self._metacentric_heights(self.rest, afloat), 0.01 * beam)
        self.natural = np.sqrt(
            GRAVITY
            * np.array([WATER_DENSITY * afloat.area / moving, *(stability / (_ADDED_INERTIA * gyration))])
        )
        self.added_share = self.added_mass / moving

    @property
    def heave_period(self) -> float:
        return 2 * math.pi / float(self.natural[0])

    def _immerse(self, turn: Array) -> _Immersion:
        """Lower the turned hull until it displaces its weight."""
        middles = turned(turn, self._middles)
        rise = abs(turn[2, 2]) * self._lengths
        extents = np.hypot(rise, np.hypot(*(turn[2, :2] * self.cell)))
        bottoms = middles[:, 2] - extents / 2
        # The volume is piecewise linear in the level, with a bend at each column's ends.
        levels = np.concatenate([bottoms, bottoms + extents])
        order = np.argsort(levels, kind="stable")
        areas = np.cumsum(np.concatenate([self._volumes / extents, -self._volumes / extents])[order])
        volumes = np.append(0, np.cumsum(np.maximum(areas[:-1], 0) * np.diff(levels[order])))
        level = float(np.interp(self.displaced, volumes, levels[order]))

        shares = np.clip((level - bottoms) / extents, 0, 1)
        upwards = turn[:, 2] * math.copysign(1, turn[2, 2])
        along = (self._lengths * (rise / extents) ** 2)[:, None] * upwards
        buoyancy = np.average(
            middles + along * (shares[:, None] - 1) / 2, axis=0, weights=self._volumes * shares + 1e-30
        )
        cut = self._volumes / extents * ((shares > 0) & (shares < 1)) + 1e-30
        crossings = (middles + along * (shares[:, None] - 0.5))[:, :2]
        flotation = np.average(crossings, axis=0, weights=cut)
        waterplane = np.average((crossings - flotation) ** 2, axis=0, weights=cut) + self.cell**2 / 12
        area = max(float(cut.sum()), abs(float(self.cell.prod())))
        return _Immersion(float(bottoms.min()), buoyancy, np.append(flotation, level), area, waterplane)

    def _metacentric_heights(self, turn: Array, afloat: _Immersion) -> Array:
        return (
            afloat.area * afloat.waterplane / self.displaced
            + afloat.buoyancy[2]
            - turned(turn, self._weight)[2]
        )

    def _settle(self) -> Array:
        """Turn from upright until the weight is above or below the buoyancy, and stable there."""
        turn, size = np.eye(3), float(np.abs(self.cell).min() * CELLS)
        for step in range(60):
            afloat = self._immerse(turn)
            lever = (turned(turn, self._weight) - afloat.buoyancy)[:2]
            heights = self._metacentric_heights(turn, afloat)
            dip = lever / np.maximum(np.abs(heights), 0.02 * size)
            if heights.min() < -0.004 * size:
                dip[heights.argmin()] += math.copysign(_MOST_TURN / 2, lever[heights.argmin()])
            elif np.abs(dip).max() < 1e-3:
                break
            dip = np.clip(dip, -_MOST_TURN, _MOST_TURN) * 0.96**step
            turn = composed(rotation(np.array([-dip[1], dip[0]])), turn)
        return turn

    @cached_property
    def column_ends(self) -> Array:
        """(2, columns, 3): the bottom and the top of each, from the pivot."""
        rise = np.outer(self._lengths / 2, (0, 0, 1))
        return np.stack([self._middles - rise, self._middles + rise]) - self.pivot

    @cached_property
    def plan(self) -> Waterplane:
        """At rest, in its level axes."""
        ends = turned(self.rest, self.column_ends)
        bottoms, tops = np.sort(ends[..., 2], axis=0)
        is_cut = np.maximum(bottoms, -tops) <= max(np.maximum(bottoms, -tops).min(), 0)
        return Waterplane(ends.mean(axis=0)[is_cut, :2], self.cell, np.maximum(tops[is_cut], 0))

    @cached_property
    def immersion(self) -> tuple[Array, Array]:
        """Heights of the pivot over the water, rising from where it is all under, and the volume under."""
        bottoms, tops = np.sort(turned(self.rest, self.column_ends)[..., 2], axis=0)
        levels = np.linspace(tops.max(), bottoms.min(), 33)
        shares = np.clip((levels[:, None] - bottoms) / (tops - bottoms + 1e-9), 0, 1)
        return -levels, (shares * self._volumes).sum(axis=1)

    @cached_property
    def layer_heights(self) -> tuple[float, float]:
        keel, top = float(self._ends.min()), float(self._ends.max())
        reach = min(top - keel, 2.5 * max(self.pivot[2] - keel, 0.1 * (top - keel)))
        return keel + 0.08 * reach, keel + 0.92 * reach

    @cached_property
    def outlines(self) -> Array:
        """(layers, y, x): the signed distance to the hull's side, at heights around the waterline."""
        inside = np.zeros((OUTLINE_LAYERS, CELLS**2), bool)
        for layer, height in zip(inside, np.linspace(*self.layer_heights, OUTLINE_LAYERS), strict=True):
            layer[self._cells[(self._ends[:, 0] <= height) & (height <= self._ends[:, 1])]] = True
        inside = np.pad(inside.reshape(-1, CELLS, CELLS), ((0,), (OUTLINE_PAD,), (OUTLINE_PAD,)))
        steps = np.arange(inside.shape[1], dtype=np.float32)
        gaps = np.maximum(np.abs(steps[:, None] - steps) - 0.5, 0)
        squares: Array = np.where(np.stack([inside, ~inside]), 0, self.radius**2).astype(np.float32)
        for cell in self.cell:
            squares = (squares[..., None, :] + (gaps * float(cell)) ** 2).min(axis=-1).swapaxes(-1, -2)
        return np.sqrt(squares[0]) - np.sqrt(squares[1])


body = cached(1024)(Body)
