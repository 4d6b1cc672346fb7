"""The settings of a sky."""

import math
from dataclasses import dataclass

from ..settings import seed_setting, setting


@dataclass(frozen=True)
class SkySettings:
    time_of_day: float = setting(
        15.5,
        "The sun rises at 6 and sets at 18; it is night from 19 to 5",
        label="Time of Day",
        unit="h",
        min=0.0,
        max=24.0,
    )
    sun_direction: float = setting(
        math.radians(-20), "Where the sun, or the moon at night, stands: 0 is +X and 90° is +Y", unit="rad"
    )
    weather: float = setting(
        0.0,
        "Takes clouds, light, sea, spray and rain from how they are set (0) to a full storm (1)",
        unit="factor",
    )
    clouds: float = setting(0.6, "How many heaped, fair-weather clouds there are", unit="factor")
    overcast: float = setting(
        0.25,
        "A high sheet of cloud: patches at 0.4, which burn at sunset, and a closed grey sky at 1",
        unit="factor",
    )
    haze: float = setting(
        0.25, "Pales the horizon and far land. One sees 150 km at 0, and 5 km at 1", unit="factor"
    )
    fog: float = setting(
        0.0, "Hides the sky and what is near. One sees 400 m at 0.5, and 50 m at 1", unit="factor"
    )
    exposure: float = setting(
        0.0,
        "Brightens the sky and the sun together, in stops",
        min=-10.0,
        max=10.0,
        soft_min=-3.0,
        soft_max=3.0,
    )
    moon_height: float = setting(
        math.radians(16),
        "The moon's angle above the horizon",
        unit="rad",
        min=math.radians(3),
        max=math.pi / 2,
        panel="Details",
    )
    cloud_speed: float = setting(
        10.0,
        "How fast the clouds drift",
        unit="m/s",
        min=-2000.0,
        max=2000.0,
        soft_min=0.0,
        soft_max=100.0,
        static=True,
        panel="Details",
    )
    seed: int = seed_setting("Picks other clouds", static=True, panel="Details")
