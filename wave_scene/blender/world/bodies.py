"""The bodies that float, for the water that they disturb and the spray that they throw."""

from dataclasses import dataclass

from bpy.types import Object, Scene

from ...core.arrays import Array
from ...core.floating.settings import FloaterSettings
from ...core.floating.wave_response import FloaterBatch, Poses
from ..engine import registry
from ..engine.frame import Frame


@dataclass
class Afloat:
    """The floaters on one water, in one frame."""

    objects: list[Object]
    batch: FloaterBatch
    poses: Poses

    def movers(self, frame: Frame) -> list[int]:
        """The indices of those that are animated, and can leave a wake."""
        raise NotImplementedError

    def paths(self, frame: Frame, loop_seconds: float) -> dict[int, Array]:
        """For each floater under way, by index: its world (x, y) at each of `wake.AGES` seconds ago."""
        raise NotImplementedError


class Buoyancy:
    """The part that floats objects."""

    def afloat_on(self, water: Object, frame: Frame) -> Afloat | None:
        """Those that act."""
        raise NotImplementedError

    def read(self, obj: Object) -> FloaterSettings:
        raise NotImplementedError

    def make_float(self, obj: Object, scene: Scene, settings: FloaterSettings) -> None:
        """Store the settings and start, or stop, floating."""
        raise NotImplementedError


def buoyancy() -> Buoyancy:
    return next(part for part in registry.parts if isinstance(part, Buoyancy))
