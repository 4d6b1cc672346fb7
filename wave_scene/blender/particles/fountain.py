"""The fountain part."""

from dataclasses import dataclass

from ...core.settings import setting
from ..part import Part


@dataclass(frozen=True)
class Settings:
    amount: float = setting(0.0, "Fountain", unit="factor")


class _Part(Part[Settings]):
    name = "fountain"
    label = "Fountain"
    description = "Fountain"
    icon = "PARTICLES"
    settings_type = Settings


FOUNTAIN = _Part()
