"""The numbers that a sky hands to shaders, as custom properties of the world.

EEVEE searches for each world uniform in each pixel, and dozens of them take minutes to compile on a CPU.
So materials read only a few, and the world's own shader gets its many through drivers, which use no Python.
"""

from collections.abc import Mapping
from typing import Any

from bpy.types import NodeTree, World

from ...core.sky.light import TERMS
from ..lib.nodes import Graph, Node
from ..lib.uniforms import Fields, Uniform, set_uniform

_PREFIX = "wave_sky_"


def _uniform(name: str, /, **widths: int) -> Uniform:
    return Uniform(_PREFIX + name, **widths)


# `cloud` is how far the sun is blurred, and `has_dome` whether the world is the sky's own.
SUN = _uniform("direction", direction=3, cloud=1)
LAMP = _uniform("lamp", light=3, has_dome=1)
DISC = _uniform("disc", color=3)
AIR = _uniform("air", veil=1, night=1)
COVER = _uniform("cover", cumulus=1, overcast=1, gloom=1)
DRIFT = _uniform("drift", sheet=2, cumulus_turn=1)
CUMULUS_LIT, CUMULUS_SHADE, SHEET_LIT, SHEET_SHADE, DEEP_WATER = (
    _uniform(name, color=3)
    for name in ("cumulus_lit", "cumulus_shade", "sheet_lit", "sheet_shade", "deep_water")
)


def _polynomial(name: str, spare: str) -> tuple[Uniform, ...]:
    """The terms of the fourth root of a colour, by elevation. The first has room for one more number."""
    higher = (_uniform(f"{name}_{power}", root=3) for power in range(1, TERMS))
    return (_uniform(f"{name}_0", root=3, **{spare: 1}), *higher)


# So the horizon's three colours carry all else that the haze needs.
SUNWARD = _polynomial("sunward", "extinction")
FAR_SIDE = _polynomial("far_side", "sun_azimuth")
GLOW = _polynomial("glow", "sun_elevation")
DOME = (SUNWARD, FAR_SIDE, GLOW)


def input_name(uniform: Uniform) -> str:
    return uniform.name.removeprefix(_PREFIX)


def driven(graph: Graph, uniform: Uniform) -> Fields:
    """For a group of the world: the input that the first three numbers of a uniform will drive."""
    return Fields(uniform, graph.input(input_name(uniform), "Vector"))


def nested(graph: Graph, tree: NodeTree, inputs: Mapping[str, Any]) -> Node:
    """A group within a group, whose other inputs are all `driven`."""
    names = [item.name for item in tree.interface.items_tree if item.in_out == "INPUT"]
    return graph.group(
        tree, {name: inputs[name] if name in inputs else graph.input(name, "Vector") for name in names}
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


def has_any(world: World | None) -> bool:
    return world is not None and LAMP.name in world


def remove(world: World) -> None:
    for name in [name for name in list(world.keys()) if name.startswith(_PREFIX)]:
        del world[name]
    world.update_tag()


def has_dome(world: World | None) -> bool:
    return world is not None and has_any(world) and world[LAMP.name][LAMP.starts["has_dome"]] > 0
