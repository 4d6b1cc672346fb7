"""The numbers that a sky hands to shaders, as custom properties of the world.

EEVEE searches for each world uniform in each pixel, and dozens of them take minutes to compile on a CPU.
So materials read only a few, and the world's own shader gets its many through drivers, which use no Python.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from bpy.types import NodeTree, World

from ...core.sky.light import SkyLight, sky_light
from ...core.sky.settings import SkySettings
from ..lib.datablocks import set_uniform
from ..lib.nodes import Graph, Node, Socket

_PREFIX = "wave_sky_"
DOME_PARTS = ("sunward", "far_side", "glow")
Values = dict[str, Sequence[float]]


def read(graph: Graph, name: str) -> tuple[Socket, Socket]:
    """For a material. Zero in a scene without a sky."""
    return graph.uniform(_PREFIX + name, of_world=True)


def driven(graph: Graph, name: str) -> Socket:
    """For a group of the world: the input that the first three numbers of a uniform will drive."""
    for node in graph.tree.nodes:
        if node.type == "GROUP_INPUT" and name in node.outputs:
            return Socket(graph, node.outputs[name])
    return graph.input(name, "Vector")


def nested(graph: Graph, tree: NodeTree, inputs: Mapping[str, Any]) -> Node:
    """A group within a group, whose other inputs are all `driven`."""
    names = [item.name for item in tree.interface.items_tree if item.in_out == "INPUT"]
    return graph.group(
        tree, {name: inputs[name] if name in inputs else driven(graph, name) for name in names}
    )


def drive(world: World, group: Node) -> None:
    """Tie each input of the outermost group to the uniform of its name."""
    for socket in group.node.inputs:
        set_uniform(world, _PREFIX + socket.name, ())
        for index, curve in enumerate(socket.driver_add("default_value")):
            curve.keyframe_points.clear()
            curve.driver.type = "SUM"
            target = curve.driver.variables.new().targets[0]
            target.id_type, target.id = "WORLD", world
            target.data_path = f'["{_PREFIX}{socket.name}"][{index}]'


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
        "air": (light.veil, light.night),
        "cover": (light.cumulus, light.overcast, light.gloom),
        "disc": light.disc,
        "cumulus_lit": light.cumulus_lit,
        "cumulus_shade": light.cumulus_shade,
        "sheet_lit": light.sheet_lit,
        "sheet_shade": light.sheet_shade,
        "deep_water": light.deep_water,
    }
    # The horizon's three colours carry all else that the haze needs.
    extras = (light.extinction, settings.sun_direction, math.asin(light.direction[2]))
    for name, terms, extra in zip(DOME_PARTS, light.dome, extras, strict=True):
        values |= {f"{name}_{power}": term for power, term in enumerate(terms)}
        values[f"{name}_0"] = (*terms[0], extra)
    return of_sun(light) | {name: [float(number) for number in numbers] for name, numbers in values.items()}
