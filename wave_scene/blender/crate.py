"""The crate part."""

from dataclasses import dataclass

from ..core.settings import setting
from .part import Part


@dataclass(frozen=True)
class Settings:
    amount: float = setting(0.0, "Crate", unit="factor")


class _Part(Part[Settings]):
    name = "crate"
    label = "Crate"
    description = "Crate"
    icon = "PACKAGE"
    settings_type = Settings


CRATE = _Part()
