"""The table of parts, in the order in which a frame moves them."""

from typing import Any

from .crate import CRATE
from .lit_cube import LIT_CUBE
from .part import Part
from .particles.fountain import FOUNTAIN
from .particles.rain import RAIN
from .particles.spray import SPRAY
from .sky.part import SKY
from .terrain.car import CAR
from .terrain.part import TERRAIN
from .water.part import WATER

PARTS: tuple[Part[Any], ...] = (WATER, TERRAIN, CRATE, LIT_CUBE, FOUNTAIN, SKY, RAIN, SPRAY, CAR)
