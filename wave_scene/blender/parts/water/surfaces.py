"""Where each water is in one frame. The mesh, floaters, spray and scripts all ask here."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from bpy.types import Object

from ....core.arrays import Array
from ....core.errors import WaveSceneError
from ....core.floating import wave_response
from ....core.water import classic
from ....core.water.sea import Sea
from ....core.water.settings import WaterSettings
from ....core.water.shore import Bed, shore
from ....core.water.spectrum import SeaState
from ...engine import pose_offset, problems
from ...engine.frame import Frame
from ...engine.part import read_settings, role_of
from ...lib import meshes, versions
from ...world.seabed import bed_under

_PATH = "wave_scene.water."


class Surface:
    def __init__(
        self, obj: Object, frame: Frame, settings: WaterSettings, time: float, weather: float
    ) -> None:
        self.obj, self.settings, self.time = obj, settings, time
        self._frame, self._weather = frame, weather
        self.matrix = frame.matrix(obj)
        self.level: float = self.matrix[2][3]
        self.floor = self.level - settings.depth
        self.is_ocean = settings.kind == "OCEAN"
        self.is_endless = self.is_ocean and not settings.bounded

    @cached_property
    def bed(self) -> Bed | None:
        return bed_under(self.obj, self._frame)

    @cached_property
    def sea(self) -> Sea:
        animation = self.obj.animation_data
        curves = (*versions.fcurves(self.obj), *animation.drivers) if animation else ()
        veering = any(curve.data_path == _PATH + "wind_direction" for curve in curves)
        settings = self.settings
        coast = (
            shore(self.bed, self.level, settings.depth, settings.bounded)
            if settings.shore and self.bed
            else None
        )
        return Sea(SeaState.of(settings, self._weather, veering), self.time, self.level, coast)

    @property
    def half_size(self) -> tuple[float, float]:
        """Of a water that has edges, in its own space."""
        settings = self.settings
        if self.is_ocean:
            return settings.size[0] / 2, settings.size[1] / 2
        return settings.half_count * settings.spacing, settings.half_width

    def _local(self, x: Array, y: Array) -> Array:
        points = np.stack([x, y, np.full(len(x), self.level)], axis=1)
        return meshes.transformed(self.matrix.inverted_safe(), points)[:, :2]

    def covers(self, x: Array, y: Array) -> Array:
        if self.is_endless:
            return np.ones(len(x), bool)
        return (np.abs(self._local(x, y)) <= self.half_size).all(axis=1)

    def _classic_heights(self, x: Array, y: Array, time: float) -> Array:
        """From the level. Beyond the edge the water goes on flat, for a hull that overhangs it."""
        reach = np.array(self.half_size) * (1 - 1e-9)
        local = np.clip(self._local(x, y), -reach, reach)
        heights = classic.surface_height(self.settings, local[:, 0], local[:, 1], time)
        return meshes.transformed(self.matrix, np.column_stack([local, heights]))[:, 2] - self.level

    def motion(self, batch: wave_response.FloaterBatch) -> wave_response.Motion:
        if self.is_ocean:
            return wave_response.on_ocean(batch, self.sea)
        return wave_response.on_regular_waves(
            batch, self._classic_heights, abs(self.settings.speed), self.time
        )

    def sample(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        """Height, normal and velocity."""
        if self.is_ocean:
            return self.sea.surface(x, y)
        step = 1e-3

        def rate(east: float, north: float, later: float) -> Array:
            after, before = (
                self._classic_heights(x + s * east, y + s * north, self.time + s * later) for s in (1, -1)
            )
            return (after - before) / (2 * step)

        normal = np.stack([-rate(step, 0, 0), -rate(0, step, 0), np.ones(len(x))], axis=1)
        velocity = np.stack([np.zeros(len(x)), np.zeros(len(x)), rate(0, 0, step)], axis=1)
        height = self._classic_heights(x, y, self.time) + self.level
        return height, normal / np.linalg.norm(normal, axis=1, keepdims=True), velocity


def _settings(obj: Object, frame: Frame) -> WaterSettings:
    return read_settings(WaterSettings, frame.evaluated(obj).wave_scene.water)


def of_water(obj: Object, frame: Frame) -> Surface:
    return frame.memo(
        ("surface", obj), lambda: Surface(obj, frame, _settings(obj, frame), frame.time, frame.weather)
    )


def of_scene(frame: Frame) -> list[tuple[Object, Surface]]:
    """The waters that work and that no floater carries; pools first, as they lie above the sea."""
    found = []
    for obj in frame.objects("WATER"):
        if pose_offset.has_offset(obj):
            continue
        try:
            surface = of_water(obj, frame)
            _ = surface.bed
        except WaveSceneError as error:
            problems.report(obj, error)
        else:
            found.append((obj, surface))
    return sorted(found, key=lambda item: (item[1].is_endless, -item[1].level))


def _keyed(obj: Object, prefix: str, number: float) -> dict[str, float]:
    return {
        curve.data_path.removeprefix(prefix): curve.evaluate(number)
        for curve in versions.fcurves(obj)
        if curve.data_path.startswith(prefix) and not curve.mute
    }


def sample(obj: Object, frame: Frame, x: Array, y: Array, time: float | None) -> tuple[Array, Array, Array]:
    """What `object.wave_scene.water_surface` returns."""
    if role_of(obj) != "WATER":
        raise WaveSceneError(f"'{obj.name}' is not water. Ask an object made by Add Water.")
    surface = of_water(obj, frame)
    if time is not None:
        keyed = _keyed(obj, _PATH, time * frame.fps)
        numbers = {
            name: value for name, value in keyed.items() if isinstance(getattr(surface.settings, name), float)
        }
        skies = [_keyed(sky, "wave_scene.sky.", time * frame.fps) for sky in frame.objects("SKY")[:1]]
        weather = skies[0].get("weather", frame.weather) if skies else 0.0
        surface = Surface(obj, frame, replace(surface.settings, **numbers), time, weather)
    results = surface.sample(x, y)
    for values in results:
        values[~surface.covers(x, y)] = np.nan
    return results
