"""The settings of a floating object."""

from dataclasses import dataclass

from ..settings import setting

_ON = {"enabled": (True,)}


@dataclass(frozen=True)
class FloaterSettings:
    enabled: bool = setting(False, "Ride the water, on top of any animation", label="Float", rebuilds=True)
    density: float = setting(
        400.0,
        "Mass over the volume that the hull encloses. Sea water is 1025: anything denser sinks",
        unit="kg/m³",
        min=1.0,
        max=25000.0,
        soft_max=1500.0,
        when=_ON,
    )
    mass: float = setting(
        0.0, "The whole mass; 0 takes it from the density", unit="kg", min=0.0, max=1e10, when=_ON
    )
    ballast: float = setting(
        0.6,
        "How low the weight sits. 0 is a uniform solid, which may roll over; 1 puts it all at the keel",
        unit="factor",
        when=_ON,
    )
    damping: float = setting(
        0.35,
        "How soon bobbing and rolling die away, as a share of critical",
        unit="factor",
        min=0.05,
        when=_ON,
    )
    wake: float = setting(
        1.0, "Strength of the rings, foam and wake that it leaves on an ocean", min=0.0, max=3.0, when=_ON
    )
    floats_with: str = setting(
        "",
        "Another floater that this one is a piece of, and whose hull and settings it shares",
        refers="object",
        when=_ON,
    )
