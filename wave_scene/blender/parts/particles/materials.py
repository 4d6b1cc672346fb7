"""What particles are made of. Colours come from the object, so that all can share these."""

import math
from collections.abc import Callable, Sequence

from bpy.types import Material, Object

from ...lib import material_slots, versions
from ...lib.datablocks import set_uniform
from ...lib.nodes import Graph, Socket, new_material
from ...world.haze import horizon_light, with_haze

_START, _END = "wave_start_color", "wave_end_color"


def set_colors(obj: Object, start: Sequence[float], end: Sequence[float]) -> None:
    """The colours at ages 0 and 1."""
    if not versions.POINTS_READ_UNIFORMS and math.dist(obj.color[:3], start) > 1e-6:
        obj.color[:3] = start
    set_uniform(obj, _START, start)
    set_uniform(obj, _END, end)


def assign(obj: Object, look: str) -> None:
    """Give `obj` the material for "PLAIN" or "WATER", unless it has one of the user's."""
    material_slots.assign(
        obj.data, f"Wave Scene {look.title()} Particles", lambda name: _material(name, _LOOKS[look])
    )


def _scattering(graph: Graph, color: Socket) -> Socket:
    """Water in drops too fine to see: as bright lit from behind as from the front."""
    lit = [graph.node(kind, {"Color": color * 0.6}).out for kind in ("BsdfDiffuse", "BsdfTranslucent")]
    # Skylight gets deep into real spray, where EEVEE lets each drop shade the next.
    glow = graph.node("Emission", {"Color": color * horizon_light(graph) * 0.55}).out
    return graph.node("AddShader", {0: graph.node("AddShader", dict(enumerate(lit))).out, 1: glow}).out


def _color(graph: Graph) -> Socket:
    start, _ = graph.uniform(_START)
    color = graph.mix(graph.attribute("age")["Fac"], start, graph.uniform(_END)[0])
    if versions.POINTS_READ_UNIFORMS:
        return color
    return graph.mix(start.math("LENGTH").math("GREATER_THAN", 0.0), graph.node("ObjectInfo")["Color"], color)


def _plain(graph: Graph) -> Socket:
    return graph.node("Emission", {"Color": _color(graph)}).out


def _water(graph: Graph) -> Socket:
    """White where the jet is full of air; clear, glinting drops as it breaks up."""
    color = _color(graph)
    # A ball of water shows its surroundings upside down, and mirrors them at its rim.
    clear = graph.node("BsdfAnisotropic", {"Color": color, "Roughness": 0.22}).out
    white = _scattering(graph, color)
    return graph.mix(graph.attribute("age")["Fac"].smooth(0.1, 0.8, 0.08, 0.3), white, clear)


_LOOKS = {"PLAIN": _plain, "WATER": _water}


def _material(name: str, surface: Callable[[Graph], Socket]) -> Material:
    material = new_material(name, lambda graph: with_haze(graph, surface(graph)))
    material.diffuse_color = (0.7, 0.86, 1.0, 1.0)
    return material
