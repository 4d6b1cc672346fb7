"""The settings of a water object."""

from dataclasses import dataclass

from .classic import ClassicWaterSettings


@dataclass(frozen=True)
class WaterSettings(ClassicWaterSettings):
    pass
