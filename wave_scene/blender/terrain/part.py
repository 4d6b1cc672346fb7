"""The terrain part."""

from dataclasses import dataclass

from ...core.settings import setting
from ..part import Part


@dataclass(frozen=True)
class Settings:
    amount: float = setting(0.0, "Terrain", unit="factor")


class _Part(Part[Settings]):
    name = "terrain"
    label = "Terrain"
    description = "Terrain"
    icon = "RNDCURVE"
    settings_type = Settings


TERRAIN = _Part()
