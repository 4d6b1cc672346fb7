"""The classic waves."""

from dataclasses import dataclass

from .kinds import CommonWaterSettings


@dataclass(frozen=True)
class ClassicWaterSettings(CommonWaterSettings):
    pass
