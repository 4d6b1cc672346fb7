"""The spray part."""

from dataclasses import dataclass

from ...core.settings import setting
from ..part import Part


@dataclass(frozen=True)
class Settings:
    amount: float = setting(0.0, "Spray", unit="factor")


class _Part(Part[Settings]):
    name = "spray"
    label = "Spray"
    description = "Spray"
    icon = "MOD_PARTICLES"
    settings_type = Settings


SPRAY = _Part()
