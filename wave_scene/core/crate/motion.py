"""The crate's settings, and its classic bobbing and rocking."""

import math
from dataclasses import dataclass

from ..loops import loop_time, looped_frequency
from ..settings import seed_setting, setting

_MOTIONS = {
    "AUTO": "Floats if the scene has an ocean; otherwise classic",
    "CLASSIC": "Bobs and rocks, whatever the water does",
    "FLOAT": "Rides any kind of water",
    "NONE": "Moves only as it is animated",
}
_CLASSIC = {"when": {"motion": ("AUTO", "CLASSIC")}, "panel": "Classic Motion"}


@dataclass(frozen=True)
class CrateSettings:
    half_size: float = setting(
        0.5, "From the middle to each side", unit="m", min=0.005, max=500.0, soft_max=5.0, rebuilds=True
    )
    seed: int = seed_setting("Picks other boards", rebuilds=True)
    motion: str = setting("AUTO", "What moves the crate", choices=_MOTIONS, static=True)
    bob_height: float = setting(
        1.0, "How far it rises and sinks", unit="m", min=0.0, max=1e3, soft_max=3.0, **_CLASSIC
    )
    speed: float = setting(
        1.5, "How fast it bobs, in radians a second", min=-1e3, max=1e3, soft_min=0, soft_max=10, **_CLASSIC
    )
    phase: float = setting(0.0, "Where in its bobbing it starts", unit="rad", **_CLASSIC)
    rock_rate: float = setting(
        math.radians(0.1), "How far it turns in a frame", unit="rad", min=0.0, soft_max=0.05, **_CLASSIC
    )
    rock_limit: float = setting(
        math.radians(10), "The angle at which it turns back", unit="rad", min=0.0, max=math.pi, **_CLASSIC
    )


def bob(settings: CrateSettings, time: float, loop_seconds: float) -> float:
    move = looped_frequency(settings.speed, loop_seconds) * loop_time(time, loop_seconds)
    return settings.bob_height * math.sin(settings.phase + move)


def rock(settings: CrateSettings, time: float, fps: float, loop_seconds: float) -> float:
    """The angle about X, and then about Y: a triangle wave that starts at 0 and rises."""
    if settings.rock_limit == 0:
        return 0.0
    frequency = looped_frequency(math.pi / 2 * settings.rock_rate * fps / settings.rock_limit, loop_seconds)
    quarters = frequency * loop_time(time, loop_seconds) / (math.pi / 2)
    return settings.rock_limit * (abs((quarters - 1) % 4 - 2) - 1)
