"""The settings of a water object."""

import math
from dataclasses import dataclass

from ..settings import setting
from .classic import ClassicWaterSettings
from .kinds import OCEAN, POOL, SPECTRAL

_LOOK = {"when": SPECTRAL, "panel": "Color"}
_SWELL = {"when": OCEAN, "panel": "Swell"}
_EXTENT = "Extent and Bed"
_PLACE = {"when": OCEAN, "panel": _EXTENT}
_QUALITY = {"when": SPECTRAL, "panel": "Quality", "min": 32, "max": 640, "soft_max": 512, "rebuilds": True}


@dataclass(frozen=True)
class WaterSettings(ClassicWaterSettings):
    wind_speed: float = setting(
        8.0, "Wind speed 10 m above the sea", unit="m/s", min=0.0, max=40.0, soft_max=30.0, when=OCEAN
    )
    wind_direction: float = setting(0.0, "Where the waves travel to; 0 is +X", unit="rad", when=OCEAN)
    fetch: float = setting(
        300_000.0,
        "How far the wind has blown over open water. A short fetch gives the small, steep waves of a lake",
        unit="m",
        min=1.0,
        max=1e6,
        when=OCEAN,
    )
    choppiness: float = setting(
        1.0,
        "How far water moves sideways, which sharpens crests; 1 is true to life",
        min=0.0,
        max=2.0,
        when=OCEAN,
    )
    foam: float = setting(
        1.0,
        "Whitecap cover, relative to what this wind gives at sea",
        min=0.0,
        max=10.0,
        soft_max=4.0,
        when=OCEAN,
    )
    color: tuple[float, float, float] = setting(
        (0.002, 0.022, 0.05), "The light that deep water scatters back", unit="color", **_LOOK
    )
    clarity: float = setting(
        1.0,
        "How far one sees down, relative to pure water",
        min=0.01,
        max=10.0,
        soft_max=3.0,
        **_LOOK,
    )
    swell_height: float = setting(
        0.0,
        "Significant height of long waves from a distant storm",
        unit="m",
        min=0.0,
        max=15.0,
        soft_max=5.0,
        **_SWELL,
    )
    swell_period: float = setting(
        12.0, "Time between swell crests", unit="s", min=3.0, max=22.0, static=True, **_SWELL
    )
    swell_angle: float = setting(
        0.0,
        "How far the swell's direction is turned from the wind's",
        unit="rad",
        min=-math.pi,
        max=math.pi,
        static=True,
        **_SWELL,
    )
    bounded: bool = setting(
        False, "A rectangle for a lake or a pond, in place of a sea to the horizon", rebuilds=True, **_PLACE
    )
    size: tuple[float, float] = setting(
        (50.0, 50.0),
        "Width and length of the rectangle",
        unit="m",
        min=0.1,
        max=20_000.0,
        soft_max=2000.0,
        when=OCEAN | {"bounded": (True,)},
        also_when=POOL,
        panel=_EXTENT,
        kind_defaults={"POOL": (8.0, 4.0)},
    )
    follow: str = setting(
        "",
        "The mesh is finest around this object; empty for the scene's camera",
        refers="object",
        when=OCEAN | {"bounded": (False,)},
        panel=_EXTENT,
    )
    depth: float = setting(
        200.0,
        "Depth of the open water. Shallow water has lower, slower waves",
        unit="m",
        min=0.1,
        max=5000.0,
        soft_max=500.0,
        static=True,
        when=SPECTRAL,
        panel=_EXTENT,
        kind_defaults={"POOL": 2.0},
    )
    shore: bool = setting(True, "Waves feel the sea bed, break and wash up the beach", **_PLACE)
    terrain: str = setting(
        "", "The sea bed; empty to use the scene's terrain", refers="object", when=SPECTRAL, panel=_EXTENT
    )
    viewport_resolution: int = setting(
        160,
        "Cells across each ring of the mesh, or the rectangle, in the viewport",
        label="Viewport",
        **_QUALITY,
    )
    render_resolution: int = setting(
        256, "Cells across each ring of the mesh, or the rectangle, in renders", label="Render", **_QUALITY
    )
    wave_height: float = setting(
        0.03,
        "Significant height of the ripples; 0 is a mirror",
        unit="m",
        min=0.0,
        max=0.3,
        soft_max=0.1,
        when=POOL,
        is_late=True,
    )
    basin: bool = setting(
        False,
        "Tiled walls, a floor and a paved edge around the water",
        when=POOL,
        rebuilds=True,
        is_late=True,
    )

    breaker_type: float = setting(
        0.0,
        "At 0 the bed's slope decides. Lower makes waves spill; higher makes them plunge, and then surge",
        min=-1.0,
        max=1.0,
        is_late=True,
        when=OCEAN | {"bounded": (False,), "shore": (True,)},
        panel=_SWELL["panel"],
    )

    @property
    def is_spectral(self) -> bool:
        return self.kind in SPECTRAL["kind"]

    @property
    def is_endless(self) -> bool:
        return self.kind == "OCEAN" and not self.bounded
