"""The sky part."""

from dataclasses import dataclass

from ...core.settings import setting
from ..part import Part


@dataclass(frozen=True)
class Settings:
    weather: float = setting(0.0, "Sky", unit="factor")


class _Part(Part[Settings]):
    name = "sky"
    label = "Sky"
    description = "Sky"
    icon = "LIGHT_SUN"
    settings_type = Settings


SKY = _Part()
