"""The settings of a fountain."""

from dataclasses import dataclass

from ..arrays import GRAVITY
from ..settings import seed_setting, setting

_SHAPES = {"ROUND": "Sprays to every side", "PLANAR": "Sprays in the plane of its X and Z axes"}
_LOOKS = {"PLAIN": "Dots of one flat colour", "WATER": "Glinting droplets and white spray, lit by the scene"}
_SPEED = {"unit": "m/s", "min": 0.0, "max": 1e3, "soft_max": 30.0}
_LIFE = {"unit": "s", "min": 0.0, "max": 120.0, "soft_max": 10.0, "panel": "Life"}


@dataclass(frozen=True)
class FountainSettings:
    count: int = setting(20_000, "Number of particles", min=1, max=5_000_000, soft_max=200_000, rebuilds=True)
    seed: int = seed_setting("Picks another set of launches")
    visible: bool = setting(True, "Show the particles")
    shape: str = setting("ROUND", "Where the particles go", choices=_SHAPES)
    look: str = setting("PLAIN", "What the particles are made of", choices=_LOOKS, rebuilds=True)
    lift: float = setting(8.0, "The fastest upward launch", **_SPEED)
    spread: float = setting(2.5, "The range of sideways launches, from one side to the other", **_SPEED)
    size: float = setting(0.01, "Radius of a particle", unit="m", min=0.0, max=10.0, soft_max=0.1)
    color: tuple[float, float, float] = setting((0.7, 0.86, 1.0), "Colour at launch", unit="color")
    basin: float = setting(
        0.0, "Radius of a stone basin; 0 for none", unit="m", min=0.0, max=100.0, soft_max=6.0, rebuilds=True
    )
    gravity: float = setting(
        GRAVITY, "Downward pull", unit="m/s²", min=0.0, max=1e3, soft_max=30.0, panel="Forces"
    )
    wind: tuple[float, float] = setting(
        (0.0, 0.0), "Sideways push", unit="m/s²", min=-1e3, max=1e3, soft_min=-10, soft_max=10, panel="Forces"
    )
    drag: float = setting(
        0.0, "How fast the air slows particles, per second", min=0.0, max=20.0, soft_max=3.0, panel="Forces"
    )
    bounds: float = setting(
        20.0, "Particles this far to the side are launched again", unit="m", min=0.0, panel="Life"
    )
    shortest_life: float = setting(5 / 24, "The least that a particle lives, unless it lands", **_LIFE)
    extra_life: float = setting(150 / 24, "The most that it lives beyond that", **_LIFE)
    end_size: float = setting(
        1.0, "Size at the end of a flight, over that at launch", min=0.0, max=20.0, soft_max=4.0, panel="Life"
    )
    end_color: tuple[float, float, float] = setting(
        (1.0, 1.0, 1.0), "The colour that particles fade towards", unit="color", panel="Life"
    )
    fade: float = setting(0.0, "How far they reach the end colour in a flight", unit="factor", panel="Life")
