"""The numbers that a sky hands to shaders, as custom properties of the world."""

import functools
from collections.abc import Sequence

from bpy.types import World

from ...core.sky.light import SkyLight, sky_light
from ...core.sky.settings import SkySettings
from ..datablocks import set_uniform
from ..nodes import Graph, Socket

_PREFIX = "wave_sky_"
DOME_PARTS = ("sunward", "far_side", "glow")
Values = dict[str, Sequence[float]]


def read(graph: Graph, name: str) -> tuple[Socket, Socket]:
    """Zero in a scene without a sky."""
    return graph.uniform(_PREFIX + name, of_world=True)


def write(world: World, values: Values) -> None:
    for name, numbers in values.items():
        set_uniform(world, _PREFIX + name, numbers)


def has_any(world: World | None) -> bool:
    return world is not None and _PREFIX + "lamp" in world


def remove(world: World) -> None:
    for name in [name for name in list(world.keys()) if name.startswith(_PREFIX)]:
        del world[name]
    world.update_tag()


def of_sun(light: SkyLight) -> Values:
    return {"direction": light.direction, "lamp": light.lamp.tolist()}


@functools.lru_cache(maxsize=16)
def of_sky(settings: SkySettings) -> Values:
    light = sky_light(settings)
    values = {
        "air": (light.extinction, light.veil, light.gloom),
        "disc": (*light.disc, light.night),
        "cumulus_lit": (*light.cumulus_lit, light.cumulus),
        "cumulus_shade": light.cumulus_shade,
        "sheet_lit": (*light.sheet_lit, light.overcast),
        "sheet_shade": light.sheet_shade,
        "deep_water": light.deep_water,
    }
    for name, terms in zip(DOME_PARTS, light.dome, strict=True):
        values |= {f"{name}_{power}": term for power, term in enumerate(terms)}
    return of_sun(light) | {name: [float(number) for number in numbers] for name, numbers in values.items()}
