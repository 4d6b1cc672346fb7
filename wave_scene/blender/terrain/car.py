"""The car part."""

from dataclasses import dataclass

from ...core.settings import setting
from ..part import Part


@dataclass(frozen=True)
class Settings:
    amount: float = setting(0.0, "Car", unit="factor")


class _Part(Part[Settings]):
    name = "car"
    label = "Car"
    description = "Car"
    icon = "AUTO"
    settings_type = Settings


CAR = _Part()
