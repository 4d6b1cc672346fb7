"""The table of parts, in the order in which a frame moves them."""

from typing import Any

from ..engine.part import Part
from ..parts.car.part import CAR
from ..parts.classic.crate import CRATE
from ..parts.classic.lit_cube import LIT_CUBE
from ..parts.particles.fountain import FOUNTAIN
from ..parts.particles.rain import RAIN
from ..parts.particles.spray import SPRAY
from ..parts.sky.part import SKY
from ..parts.terrain.part import TERRAIN
from ..parts.water.part import WATER

PARTS: tuple[Part[Any], ...] = (WATER, TERRAIN, CRATE, LIT_CUBE, FOUNTAIN, SKY, RAIN, SPRAY, CAR)
