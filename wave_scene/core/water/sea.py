"""One instant of an ocean: the single source of the mesh, the floaters, the spray and scripts' answers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..cache import cached
from ..loops import loop_time
from . import octaves, storm, whitecaps
from .layout import Layout
from .plunge import Section
from .shallows import shallows
from .shelter import Shelter
from .shore import Shore
from .spectrum import SeaState
from .surf import Surf, surf_at

FAR_FROM_HULLS = 4.0
# A solid needs no cut in the water, which begins at a distance of 0.
TOUCHING = 0.02
_POINTS_AT_ONCE = 2048
_INVERSION_STEPS, _BISECTIONS = 8, 17
# The first stride, in significant heights. Each next is over half of it, as the sideways steps move the goal.
_FURTHEST_GATHERED, _NARROWING = 2.0, 0.57


@dataclass
class Sheet:
    """An ocean's vertices at one instant, in the world. `churn` is the foam of surf, hulls and wakes."""

    positions: Array
    whitecaps: Array
    churn: Array | None = None
    hull_distance: Array | None = None
    churn_source: str = ""
    """Where `churn` holds still from frame to frame, a name for its values; `hull_source` likewise."""
    hull_source: str = ""
    curl: Array | None = None
    """(vertices, 3), as `Curl.looks`."""

    @property
    def foam(self) -> Array:
        return self.whitecaps if self.churn is None else np.maximum(self.whitecaps, self.churn)

    def add_churn(self, vertices: Array, foam: Array) -> None:
        """`vertices` may repeat."""
        if self.churn is None:
            self.churn = np.zeros_like(self.whitecaps)
        self.churn_source = ""
        np.maximum.at(self.churn, vertices, np.minimum(foam, 1, dtype=np.float32))

    def add_hull(self, vertices: Array, distances: Array) -> None:
        """`vertices` may repeat."""
        if self.hull_distance is None:
            self.hull_distance = np.full(len(self.positions), FAR_FROM_HULLS, np.float32)
        elif self.hull_source:
            self.hull_distance, self.hull_source = self.hull_distance.copy(), ""
        np.minimum.at(self.hull_distance, vertices, distances.astype(np.float32, copy=False))

    def places(self, vertices: Array) -> tuple[Array, Array]:
        """Their x and y."""
        slots = vertices * 3
        return self.positions.take(slots), self.positions.take(slots + 1)

    def lift(self, vertices: Array, heights: Array) -> None:
        """`vertices` may repeat."""
        np.add.at(self.positions.ravel(), vertices * 3 + 2, heights.astype(np.float32, copy=False))


@cached(3)
def lee(layout: Layout, shelters: tuple[Shelter, ...]) -> tuple[Array, Array]:
    """The vertices that are sheltered, and the share of their waves that is left."""
    gains = np.ones(len(layout.rest), np.float32)
    for shelter in shelters:
        vertices = shelter.vertices_of(layout)
        gains[vertices] *= shelter.gain(*layout.rest[vertices, :2].T)
    vertices = np.flatnonzero(gains < 1)
    return vertices, gains[vertices]


@dataclass(frozen=True)
class Sea:
    """`level` is the world height of still water."""

    state: SeaState
    seconds: float
    level: float = 0.0
    shore: Shore | None = None
    shelters: tuple[Shelter, ...] = ()

    @cached_property
    def time(self) -> float:
        return loop_time(self.seconds, self.state.loop_seconds)

    @cached_property
    def tiles(self) -> Array:
        tiles = octaves.displacement_tiles(self.state, self.time)
        # This octave repeats as the foam does.
        level = whitecaps.LEVEL + 1
        if self.state.fury and level < tiles.shape[1]:
            storm.heap(tiles[:, level], self._foam[::2, ::2], self.state)
        return tiles

    @cached_property
    def _foam(self) -> Array:
        return whitecaps.foam_tile(self.state, self.time)

    @cached_property
    def earlier_heights(self) -> Array:
        """The tiles of height, with each wave a quarter of its period earlier."""
        return octaves.synthesize(octaves.heights(self.state).quarter_period_earlier().at(self.time))

    def exposure(self, x: Array, y: Array) -> Array:
        """The share of the waves that obstacles leave."""
        shares = np.ones(len(x), np.float32)
        for shelter in self.shelters:
            shares *= shelter.gain(x, y)
        return shares

    def sheet(self, layout: Layout) -> Sheet:
        positions, foam = layout.displace(self.tiles, self._foam)
        whitecaps.gather_on_crests(foam, positions[:, 2], self.state)
        storm.topple(positions, self.state)
        sheet = Sheet(positions, np.clip(foam, 0, 1, out=foam))
        if self.shore:
            near = shallows(layout, self.shore, self.state)
            sheet.churn, sheet.curl = near.break_waves(positions, self.time)
            foam *= near.liveliness
        if self.shelters:
            vertices, gains = lee(layout, self.shelters)
            for axis in range(3):
                positions.ravel()[vertices * 3 + axis] *= gains
            foam[vertices] *= gains * gains
        positions += layout.flat
        if self.level:
            positions[:, 2] += self.level
        return sheet

    def surf(self, x: Array, y: Array) -> Surf | None:
        return surf_at(self.shore, self.state, x, y) if self.shore else None

    def in_the_open(self, x: Array, y: Array) -> Array:
        """(points, 3): how far the water that rests at world `x`, `y` would have moved, with no land near."""
        moved = np.empty((len(x), 3))
        for start in range(0, len(x), _POINTS_AT_ONCE):
            part = slice(start, start + _POINTS_AT_ONCE)
            moved[part] = octaves.Stencil(x[part], y[part], self.tiles.shape[1]).values(self.tiles).sum(-1).T
        storm.topple(moved, self.state)
        return moved

    def parcels(self, x: Array, y: Array, section: Section = "under_lip") -> Array:
        """(points, 3): where the water that rests at world `x`, `y` is now."""
        moved = self.in_the_open(x, y)
        if surf := self.surf(x, y):
            moved *= surf.gain[:, None]
            moved[surf.active] += surf.at(self.time, section).displacement
        if self.shelters:
            moved *= self.exposure(x, y)[:, None]
        return moved + np.stack([x, y, np.full(len(x), self.level)], axis=1)

    def _rest_of(self, target: Array) -> Array:
        """(points, 2): where the water rests that is now at `target`.

        A breaker gathers many metres of water into its face. So along the surf's heading this bisects.
        """
        rest, headings = target.copy(), np.zeros_like(target)
        surf, steps = self.surf(*target.T), _INVERSION_STEPS
        if surf and len(surf.shallow):
            headings[surf.shallow], steps = surf.swell.headings.T[: len(surf.shallow)], _BISECTIONS
        stride = _FURTHEST_GATHERED * self.state.significant_height
        for _ in range(steps):
            miss = target - self.parcels(*rest.T)[:, :2]
            ahead = (miss * headings).sum(axis=1, keepdims=True)
            rest += 0.85 * (miss - ahead * headings) + np.sign(ahead) * stride * headings
            stride *= _NARROWING
        return rest

    def surface(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        """Height, unit normal and the water's velocity, above world `x`, `y`; under a lip, of the face."""
        found = np.empty(len(x)), np.empty((len(x), 3)), np.empty((len(x), 3))
        for some in self.shore.neighbourhoods(x, y) if self.shore else [np.arange(len(x))]:
            for values, own in zip(found, self._surface(x[some], y[some]), strict=True):
                values[some] = own
        return found

    def _surface(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        target = np.stack([x, y], axis=1)
        x, y = self._rest_of(target).T
        step, instant = 0.05, 0.01
        across = self.parcels(x + step, y) - self.parcels(x - step, y)
        normal = np.cross(across, self.parcels(x, y + step) - self.parcels(x, y - step))
        normal /= np.maximum(np.linalg.norm(normal, axis=1, keepdims=True), 1e-12)
        before, after = (
            replace(self, seconds=self.seconds + shift).parcels(x, y) for shift in (-instant, instant)
        )
        return self.parcels(x, y)[:, 2], normal, (after - before) / (2 * instant)
