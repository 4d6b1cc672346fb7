"""The lit_cube part."""

from dataclasses import dataclass

from ..core.settings import setting
from .part import Part


@dataclass(frozen=True)
class Settings:
    amount: float = setting(0.0, "Lit Cube", unit="factor")


class _Part(Part[Settings]):
    name = "lit_cube"
    label = "Lit Cube"
    description = "Lit Cube"
    icon = "CUBE"
    settings_type = Settings


LIT_CUBE = _Part()
