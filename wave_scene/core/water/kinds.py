"""The settings that every kind of water has."""

from dataclasses import dataclass

from ..settings import seed_setting, setting

KINDS = {
    "OCEAN": "A wind-driven sea, to the horizon or as a bounded patch",
    "LINEAR": "A strip of sine waves with a scrolling texture",
    "RADIAL": "Rings that travel outwards from the centre",
    "BOBBING": "Points that rise and fall in place, each with its own phase",
    # A .blend stores the place in this list.
    "POOL": "Small, clear water with ripples of a set height",
}
CLASSIC = {"kind": ("LINEAR", "RADIAL", "BOBBING")}
OCEAN = {"kind": ("OCEAN",)}
POOL = {"kind": ("POOL",)}
# The kinds whose waves come from a spectrum.
SPECTRAL = {"kind": ("OCEAN", "POOL")}


@dataclass(frozen=True)
class CommonWaterSettings:
    kind: str = setting("OCEAN", "How the surface moves", choices=KINDS, rebuilds=True)
    seed: int = seed_setting("Picks another set of waves", static=True)
    loop_seconds: float = setting(
        0.0,
        "The motion repeats exactly after this time; 0 for no loop",
        label="Loop",
        unit="s",
        min=0.0,
        max=3600.0,
        soft_max=60.0,
        static=True,
    )
