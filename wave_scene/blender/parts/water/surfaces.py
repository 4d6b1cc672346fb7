"""The surfaces of an ocean and of the classic waters."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Array
from ....core.floating import encounter, wave_response
from ....core.floating.vessel import Vessel
from ....core.obstacles.standing import shelters
from ....core.water import classic
from ....core.water.bed import Bed
from ....core.water.components import components
from ....core.water.layout import Layout
from ....core.water.patch import patch
from ....core.water.pool import pool_state
from ....core.water.rings import rings
from ....core.water.sea import Sea
from ....core.water.settings import WaterSettings
from ....core.water.shore import shore
from ....core.water.spectrum import SeaState
from ...engine.frame import Frame
from ...lib import meshes, versions
from ...world import atmosphere, seabed
from ...world.bodies import obstruction
from ...world.lod_center import lod_center
from ...world.water import Surface

_WIND_DIRECTION = "wave_scene.water.wind_direction"


def named(obj: Object, name: str, frame: Frame) -> Object | None:
    """The object that a setting names, unless that has left the scene."""
    other = getattr(obj.wave_scene.water, name)
    if not (other and frame.has(other)):
        return None
    # A pier would make a sandbank.
    return None if name == "terrain" and obstruction().applies_to(other) else other


def patch_at(matrix: Matrix, settings: WaterSettings, cells: int) -> Layout:
    across, along, _, centre = (column.xy for column in matrix.col)
    width, length = settings.size
    return patch(cells, centre[:], (across * width)[:], (along * length)[:])


class LevelSurface(Surface):
    """Water that lies at the height of its object."""

    half_size: tuple[float, float]
    """If it has edges, in its own space."""

    def __init__(self, obj: Object, frame: Frame, settings: WaterSettings) -> None:
        self.obj, self.settings, self._frame = obj, settings, frame
        self.matrix = frame.matrix(obj)
        self.level, self.loop_seconds = self.matrix[2][3], settings.loop_seconds
        self.floor = self.level - settings.depth
        chosen = named(obj, "terrain", frame)
        # A pool has a basin, and does not lie on the scene's terrain.
        self.grounds = seabed.grounds_under(chosen, frame) if chosen or settings.kind != "POOL" else []

    @cached_property
    def bed(self) -> Bed | None:
        return seabed.bed_of(self.grounds, self._frame)

    def viewer(self) -> tuple[float, float]:
        if not self.is_endless:
            return self.matrix.translation.x, self.matrix.translation.y
        target = named(self.obj, "follow", self._frame) or self._frame.camera or self.obj
        return lod_center(target, self._frame, self.level)

    def _local(self, x: Array, y: Array) -> Array:
        points = np.stack([x, y, np.full(len(x), self.level)], axis=1)
        return meshes.transformed(self.matrix.inverted_safe(), points)[:, :2]

    def covers(self, x: Array, y: Array) -> Array:
        if self.is_endless:
            return np.ones(len(x), bool)
        return (np.abs(self._local(x, y)) <= self.half_size).all(axis=1)


class OceanSurface(LevelSurface):
    def __init__(self, obj: Object, frame: Frame, settings: WaterSettings) -> None:
        super().__init__(obj, frame, settings)
        self.is_endless, self.has_wind = settings.is_endless, settings.kind == "OCEAN"
        self.half_size = settings.size[0] / 2, settings.size[1] / 2

    @cached_property
    def sea(self) -> Sea:
        settings, animation = self.settings, self.obj.animation_data
        curves = (*versions.fcurves(self.obj), *animation.drivers) if animation else ()
        veering = any(curve.data_path == _WIND_DIRECTION for curve in curves)
        has_shore = settings.shore and self.bed
        coast = shore(self.bed, self.level, settings.depth, not self.is_endless) if has_shore else None
        weather = atmosphere.weather(self._frame)
        state = SeaState.of(settings, weather, veering) if self.has_wind else pool_state(settings)
        fixed = obstruction().in_the_way(self.obj, self._frame).fixed if self.has_wind else ()
        return Sea(state, self._frame.time, self.level, coast, shelters(fixed, state) if fixed else ())

    def layout(self, cells: int) -> Layout:
        return (
            rings(cells, *self.viewer()) if self.is_endless else patch_at(self.matrix, self.settings, cells)
        )

    def waves(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        return self.sea.surface(x, y)

    def wave_height(self, x: float, y: float, time: float) -> float:
        sea, (east, north, times) = self.sea, np.array([[x], [y], [time]])
        surf = sea.surf(east, north)
        return float(
            (
                components(sea.state).heights(east, north, times)
                * sea.exposure(east, north)
                * (surf.gain if surf else 1)
            )[0]
        )

    def motion(
        self, batch: wave_response.FloaterBatch, vessels: Mapping[int, Vessel]
    ) -> wave_response.Motion:
        return encounter.on_ocean(batch, self.sea, vessels)


class ClassicSurface(LevelSurface):
    def __init__(self, obj: Object, frame: Frame, settings: WaterSettings) -> None:
        super().__init__(obj, frame, settings)
        self.half_size = settings.half_count * settings.spacing, settings.half_width
        self.time = frame.time

    def _heights(self, x: Array, y: Array, time: float) -> Array:
        """From the level. Beyond the edge the water goes on flat, for a hull that overhangs it."""
        reach = np.array(self.half_size) * (1 - 1e-9)
        local = np.clip(self._local(x, y), -reach, reach)
        heights = classic.surface_height(self.settings, local[:, 0], local[:, 1], time)
        return meshes.transformed(self.matrix, np.column_stack([local, heights]))[:, 2] - self.level

    def wave_height(self, x: float, y: float, time: float) -> float:
        return float(self._heights(np.array([x]), np.array([y]), time)[0])

    def motion(
        self, batch: wave_response.FloaterBatch, vessels: Mapping[int, Vessel]
    ) -> wave_response.Motion:
        return wave_response.on_regular_waves(batch, self._heights, abs(self.settings.speed), self.time)

    def waves(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        step = 1e-3

        def rate(east: float, north: float, later: float) -> Array:
            after, before = (
                self._heights(x + s * east, y + s * north, self.time + s * later) for s in (1, -1)
            )
            return (after - before) / (2 * step)

        normal = np.stack([-rate(step, 0, 0), -rate(0, step, 0), np.ones(len(x))], axis=1)
        velocity = np.stack([np.zeros(len(x)), np.zeros(len(x)), rate(0, 0, step)], axis=1)
        height = self._heights(x, y, self.time) + self.level
        return height, normal / np.linalg.norm(normal, axis=1, keepdims=True), velocity
