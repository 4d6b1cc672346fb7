"""The rain part."""

from dataclasses import dataclass

from ...core.settings import setting
from ..part import Part


@dataclass(frozen=True)
class Settings:
    amount: float = setting(0.0, "Rain", unit="factor")


class _Part(Part[Settings]):
    name = "rain"
    label = "Rain"
    description = "Rain"
    icon = "MOD_PARTICLES"
    settings_type = Settings


RAIN = _Part()
