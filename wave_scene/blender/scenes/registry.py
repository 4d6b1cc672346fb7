"""The table of parts, in the order in which the sidebar lists them."""

from typing import Any

from ...core.settings import declarations
from ..engine import registry
from ..engine.part import Part
from ..parts.car.part import CAR
from ..parts.classic.crate import CRATE
from ..parts.classic.lit_cube import LIT_CUBE
from ..parts.floating.obstacle import OBSTACLE
from ..parts.floating.part import FLOATER
from ..parts.particles.fountain import FOUNTAIN
from ..parts.particles.rain import RAIN
from ..parts.particles.spray import SPRAY
from ..parts.plants.part import PLANTS
from ..parts.sky.part import SKY
from ..parts.terrain.part import TERRAIN
from ..parts.water.part import WATER
from ..parts.wetting.part import WETTING
from ..parts.yacht.part import YACHT

registry.install(
    WATER,
    TERRAIN,
    CRATE,
    LIT_CUBE,
    FOUNTAIN,
    SKY,
    RAIN,
    SPRAY,
    CAR,
    YACHT,
    FLOATER,
    OBSTACLE,
    WETTING,
    PLANTS,
)

# Those that have objects of their own.
PARTS: tuple[Part[Any], ...] = tuple(part for part in registry.parts if part.saved_id)
WITH_SETTINGS: tuple[Part[Any], ...] = tuple(
    part for part in registry.parts if declarations(part.settings_type)
)
