"""The settings of the spray part."""

from dataclasses import dataclass

from ..settings import seed_setting, setting


@dataclass(frozen=True)
class SpraySettings:
    amount: float = setting(
        1.0, "How much spray there is, relative to what the waves and the hulls' speed give", min=0.0, max=4.0
    )
    crests: bool = setting(
        True,
        "Breaking crests, surf and cliffs throw spray too, and not only the things in the water",
        static=True,
        is_late=True,
    )
    count: int = setting(
        12_000,
        "The most clumps in the air at once. A render makes each into many drops",
        min=1,
        max=2_000_000,
        soft_max=60_000,
        rebuilds=True,
    )
    size: float = setting(0.014, "The radius of a large drop", unit="m", min=0.0005, max=0.5, soft_max=0.05)
    seed: int = seed_setting("Picks another set of drops")
