"""The settings of a floating object, and of an obstacle."""

from dataclasses import dataclass
from typing import Any

from ..settings import setting

_ON = {"enabled": (True,)}
_WAVES = "Height of its bow wave, wake and rings, relative to life. At 0 it leaves the water untouched"
_WASH = "How much foam it leaves, relative to life"
_SPRAY = "How much spray it throws, relative to life"


def _stir(tooltip: str, **options: Any) -> Any:
    return setting(1.0, tooltip, min=0.0, max=3.0, when=_ON, **options)


@dataclass(frozen=True)
class FloaterSettings:
    enabled: bool = setting(False, "Ride the water, on top of any animation", label="Float", rebuilds=True)
    density: float = setting(
        400.0,
        "Mass over the volume that the hull encloses. Sea water is 1025: anything denser sinks",
        unit="kg/m³",
        min=1.0,
        max=25000.0,
        soft_max=1500.0,
        when=_ON,
    )
    mass: float = setting(
        0.0, "The whole mass; 0 takes it from the density", unit="kg", min=0.0, max=1e10, when=_ON
    )
    ballast: float = setting(
        0.6,
        "How low the weight sits. 0 is a uniform solid, which may roll over; 1 puts it all at the keel",
        unit="factor",
        when=_ON,
    )
    level: bool = setting(
        False,
        "Shift the weight so that it floats level, as it was modelled",
        is_late=True,
        static=True,
        when=_ON,
    )
    damping: float = setting(
        0.35,
        "How soon bobbing and rolling die away, as a share of critical",
        unit="factor",
        min=0.05,
        when=_ON,
    )
    drop: bool = setting(
        False, "Stay where it is placed until a frame, and then fall", static=True, is_late=True, when=_ON
    )
    drop_frame: int = setting(
        1, "The frame on which it is let go", static=True, is_late=True, when=_ON | {"drop": (True,)}
    )
    wake: float = _stir(_WAVES, label="Waves")
    wash: float = _stir(_WASH, is_late=True)
    spray: float = _stir(_SPRAY, is_late=True)
    lean: float = setting(
        1.0,
        "How far speed lifts its bow and leans it in turns, relative to life",
        min=0.0,
        max=2.0,
        is_late=True,
        when=_ON,
    )
    floats_with: str = setting(
        "",
        "Another floater that this one is a piece of, and whose hull and settings it shares",
        refers="object",
        when=_ON,
    )


@dataclass(frozen=True)
class ObstacleSettings:
    enabled: bool = setting(False, "Stand in the water's way", label="Obstacle", rebuilds=True, is_late=True)
    wake: float = _stir(_WAVES, label="Waves", is_late=True)
    wash: float = _stir(_WASH, is_late=True)
    spray: float = _stir(_SPRAY, is_late=True)
