"""How the cloud textures are laid out, and how they drift."""

import math

from ..loops import loop_time
from .settings import SkySettings

RIBBON_SIZE = (8184, 384)
RIBBON_GROUPS = 12

# In metres: the way round the nearest ring of cumulus, and one tile of the sheet.
_RIBBON_LENGTH = 40_000.0
_SHEET_TILE = 30_000.0
# Steps that spread any run of seeds evenly (Roberts 2018).
_SEED_STEPS = (0.8191725134, 0.6710436067, 0.5497004779)


def drift(settings: SkySettings, time: float, loop_seconds: float) -> tuple[float, float, float]:
    """The shift of the sheet in x and y, and of the ribbon, in whole textures.

    No cloud crosses the sky within a loop, so there the clouds go round a circle at the same speed.
    """
    along, across = settings.cloud_speed * time, 0.0
    if loop_seconds > 0:
        angle = math.tau * loop_time(time, loop_seconds) / loop_seconds
        radius = settings.cloud_speed * loop_seconds / math.tau
        along, across = radius * math.sin(angle), radius * math.cos(angle)
    x, y, turn = (settings.seed * step % 1 for step in _SEED_STEPS)
    return x - along / _SHEET_TILE, y - across / _SHEET_TILE, turn + along / _RIBBON_LENGTH
