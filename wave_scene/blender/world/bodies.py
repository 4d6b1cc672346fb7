"""What floats or stands in the water, for the water that it disturbs and the spray that it throws."""

from dataclasses import dataclass, field

from bpy.types import Object, Scene

from ...core.arrays import Array
from ...core.floating.impacts import Impact
from ...core.floating.settings import FloaterSettings
from ...core.floating.vessel import Vessel
from ...core.floating.wave_response import FloaterBatch, Poses
from ...core.obstacles.standing import Standing
from ..engine import registry
from ..engine.frame import Frame


@dataclass
class Afloat:
    """Some floaters on one water, in one frame. `ways` runs from 0 at rest to 1 under way."""

    objects: list[Object]
    batch: FloaterBatch
    poses: Poses
    ways: Array
    vessels: list[Vessel]
    impacts: list[Impact]


@dataclass
class InTheWay:
    """The obstacles in one water, in one frame. `ways` is for those that move."""

    fixed: tuple[Standing, ...] = ()
    moving: tuple[Standing, ...] = ()
    ways: list[float] = field(default_factory=list)
    vessels: list[Vessel] = field(default_factory=list)
    impacts: list[Impact] = field(default_factory=list)


class Buoyancy:
    """The part that floats objects."""

    def afloat_on(self, water: Object, frame: Frame) -> list[Afloat]:
        """Those that act."""
        raise NotImplementedError

    def waterlines(self, frame: Frame) -> dict[Object, float]:
        """The world height at which the water meets each floater."""
        raise NotImplementedError

    def read(self, obj: Object) -> FloaterSettings:
        raise NotImplementedError

    def make_float(self, obj: Object, scene: Scene, settings: FloaterSettings) -> None:
        """Store the settings and start, or stop, floating."""
        raise NotImplementedError


class Obstruction:
    """The part that stands objects in the water's way."""

    def applies_to(self, obj: Object) -> bool:
        raise NotImplementedError

    def in_the_way(self, water: Object, frame: Frame) -> InTheWay:
        raise NotImplementedError


def buoyancy() -> Buoyancy:
    return next(part for part in registry.parts if isinstance(part, Buoyancy))


def obstruction() -> Obstruction:
    return next(part for part in registry.parts if isinstance(part, Obstruction))


def stirring(water: Object, frame: Frame) -> tuple[list[Vessel], list[Impact]]:
    """All that is under way on `water`, and all that has lately gone through its surface."""
    groups: list[Afloat | InTheWay] = [
        *buoyancy().afloat_on(water, frame),
        obstruction().in_the_way(water, frame),
    ]
    return (
        [vessel for group in groups for vessel in group.vessels],
        [impact for group in groups for impact in group.impacts if impact.stir.waves],
    )
