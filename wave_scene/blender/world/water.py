"""Where the water is in one frame. Meshes, floaters, spray and scripts all ask here."""

import contextlib
from collections.abc import Mapping

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from ...core.floating.vessel import Vessel
from ...core.floating.wave_response import FloaterBatch, Motion
from ...core.water.bed import Bed
from ...core.water.sea import Sea
from ..engine import phases, pose_offset, registry
from ..engine.frame import Frame, OtherFrame
from ..engine.quiet import quietly


class Surface:
    """One body of water at one instant. Points are world `x` and `y`."""

    obj: Object
    level: float
    """The world height of its object, which tells which of two waters lies above the other."""
    floor: float
    """The world height of the bottom, where it has no bed."""
    is_endless = False
    has_wind = False
    loop_seconds = 0.0

    @property
    def bed(self) -> Bed | None:
        return None

    @property
    def sea(self) -> Sea | None:
        """Its waves, if it is an ocean or a pool."""
        return None

    def viewer(self) -> tuple[float, float]:
        """Where on it detail matters most."""
        raise NotImplementedError

    def covers(self, x: Array, y: Array) -> Array:
        raise NotImplementedError

    def levels(self, x: Array, y: Array) -> Array:
        """The height of the water without its waves."""
        return np.full(len(x), self.level)

    def flow(self, x: Array, y: Array) -> Array:
        """(n, 3): the velocity of the water without its waves."""
        return np.zeros((len(x), 3))

    def waves(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        """The surface's height and unit normal, and the velocity that waves add to the flow."""
        raise NotImplementedError

    def wave_height(self, x: float, y: float, time: float) -> float:
        """Roughly, from the level, at any time in seconds."""
        raise NotImplementedError

    def motion(self, batch: FloaterBatch, vessels: Mapping[int, Vessel]) -> Motion:
        """How its waves move floaters. `vessels` are those that move, by index."""
        raise NotImplementedError


class Water:
    """A part whose objects are water."""

    def surface(self, obj: Object, frame: Frame) -> Surface:
        """Raises `WaveSceneError` if the water is set up so that it cannot work."""
        raise NotImplementedError

    def is_ocean(self, obj: Object) -> bool:
        """Or a pool, which has an ocean's waves and shading."""
        return False

    def loop_seconds(self, obj: Object) -> float:
        return 0.0


def surface_of(obj: Object, frame: Frame) -> Surface:
    part = registry.part_of(obj)
    if not isinstance(part, Water):
        raise WaveSceneError(f"'{obj.name}' is not water. Ask an object made by Add Water.")
    return frame.memo(("surface", obj), lambda: part.surface(obj, frame))


def surfaces(frame: Frame) -> list[Surface]:
    """Of the waters that act, work and ride on no floater; pools first, as they lie above the sea."""

    def find() -> list[Surface]:
        found = []
        for _, obj in frame.offering(Water):
            # Its own part reports the problem.
            with contextlib.suppress(WaveSceneError):
                found += [] if pose_offset.has_offset(obj) else [surface_of(obj, frame)]
        return sorted(found, key=lambda surface: (surface.is_endless, -surface.level))

    return frame.memo("surfaces", find)


def open_sea(frame: Frame) -> Surface | None:
    """The ocean whose wind the scene has: the highest endless one, or else the lowest with edges."""
    oceans = [surface for surface in surfaces(frame) if surface.has_wind]
    return next((surface for surface in oceans if surface.is_endless), oceans[-1] if oceans else None)


def has_ocean(frame: Frame) -> bool:
    """On any frame."""
    return any(part.is_ocean(obj) and frame.may_render(obj) for part, obj in frame.carrying(Water))


def loop_seconds(frame: Frame) -> float:
    """The loop of the scene's oldest water, which everything that moves by itself shares; 0 for none."""
    return next((part.loop_seconds(obj) for part, obj in frame.offering(Water)), 0.0)


def sample(obj: Object, frame: Frame, x: Array, y: Array, time: float | None) -> tuple[Array, Array, Array]:
    """What `object.wave_scene.water_surface` returns."""
    with quietly(), contextlib.ExitStack() as undo:
        if time is not None:
            undo.callback(phases.prepare_parts, frame)
            frame = OtherFrame(frame, time * frame.fps)
            phases.prepare_parts(frame)
        surface = surface_of(obj, frame)
        heights, normals, velocities = surface.waves(x, y)
        results = heights, normals, velocities + surface.flow(x, y)
        for values in results:
            values[~surface.covers(x, y)] = np.nan
    return results
