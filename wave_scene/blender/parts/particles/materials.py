"""What particles are made of. Colours come from the object, so that all can share these."""

import math
from collections.abc import Sequence

from bpy.types import Object

from ...lib import material_slots, stock, versions
from ...lib.nodes import Graph, Socket
from ...lib.uniforms import Uniform
from ...world.haze import horizon_light, with_haze
from ...world.sky_uniforms import LAMP

_START, _END = Uniform("wave_start_color", color=3), Uniform("wave_end_color", color=3)
_WHITE = 0.98
# Shares of the sun's and the sky's light that reach a drop by way of others.
_HANDED_ON_SUN, _HANDED_ON_SKY = 0.022, 0.12
_VIEWPORT_COLOR = (0.7, 0.86, 1.0, 1.0)


def set_colors(obj: Object, start: Sequence[float], end: Sequence[float]) -> None:
    """The colours at ages 0 and 1."""
    if not versions.POINTS_READ_UNIFORMS and math.dist(obj.color[:3], start) > 1e-6:
        obj.color[:3] = start
    _START.write(obj, color=start)
    _END.write(obj, color=end)


def assign(obj: Object, look: str) -> None:
    """Give `obj` the material for "PLAIN" or "WATER", unless it has one of the user's."""
    material_slots.assign(obj.data, _water if look == "WATER" else _plain)


def _scattering(graph: Graph, color: Socket) -> Socket:
    """Water in drops too fine to see: as bright lit from behind as from the front."""
    lit = [graph.node(kind, {"Color": color * 0.6}).out for kind in ("BsdfDiffuse", "BsdfTranslucent")]
    # Skylight gets deep into real spray, where EEVEE lets each drop shade the next.
    glow = graph.node("Emission", {"Color": color * horizon_light(graph) * 0.55}).out
    return graph.node("AddShader", {0: graph.node("AddShader", dict(enumerate(lit))).out, 1: glow}).out


def _color(graph: Graph) -> Socket:
    start = _START.read(graph).color
    color = graph.mix(graph.attribute("age")["Fac"], start, _END.read(graph).color)
    if versions.POINTS_READ_UNIFORMS:
        return color
    return graph.mix(start.math("LENGTH").math("GREATER_THAN", 0.0), graph.node("ObjectInfo")["Color"], color)


@stock.material("Wave Scene Plain Particles", diffuse_color=_VIEWPORT_COLOR)
def _plain(graph: Graph) -> Socket:
    return with_haze(graph, graph.node("Emission", {"Color": _color(graph)}).out)


@stock.material("Wave Scene Water Particles", diffuse_color=_VIEWPORT_COLOR)
def _water(graph: Graph) -> Socket:
    """White where the jet is full of air; clear, glinting drops as it breaks up."""
    color = _color(graph)
    # A ball of water shows its surroundings upside down, and mirrors them at its rim.
    clear = graph.node("BsdfAnisotropic", {"Color": color, "Roughness": 0.22}).out
    white = _scattering(graph, color)
    return with_haze(
        graph, graph.mix(graph.attribute("age")["Fac"].smooth(0.1, 0.8, 0.08, 0.3), white, clear)
    )


def _white(graph: Graph) -> Socket:
    """Lit as a whole, and not ball by ball: whitewater hands its light on from drop to drop."""
    up = graph.vector(0.0, 0.0, 1.0)
    lit = [
        graph.node(
            "BsdfDiffuse",
            {
                "Color": _WHITE * 0.9,
                "Normal": graph.shared("NewGeometry")["Incoming"].scaled(0.5, up).math("NORMALIZE"),
            },
        ).out,
        graph.node("BsdfTranslucent", {"Color": _WHITE * 0.4}).out,
    ]
    light = LAMP.read(graph, of_world=True).light.scaled(
        _HANDED_ON_SUN, horizon_light(graph) * _HANDED_ON_SKY
    )
    return graph.add_shaders(*lit, graph.node("Emission", {"Color": light}).out)


@stock.material("Wave Scene Whitewater", diffuse_color=(1.0, 1.0, 1.0, 1.0))
def whitewater(graph: Graph) -> Socket:
    """White where it is full of air. The drops that are left at the end are clear, and glint."""
    clear = graph.node("BsdfAnisotropic", {"Color": _WHITE, "Roughness": 0.25}).out
    return with_haze(
        graph, graph.mix(graph.attribute("age")["Fac"].smooth(0.15, 0.8, 0.05, 0.45), _white(graph), clear)
    )


@stock.material("Wave Scene Mist", surface_render_method="BLENDED")
def mist(graph: Graph) -> Socket:
    puff = graph.attribute("puff")["Vector"]
    inside = (puff * (1.0, 1.0, 0.0)).math("LENGTH").smooth(1.0, 0.0)
    wisps = graph.node("TexNoise", {"Vector": puff * (1.0, 1.0, 90.0), "Scale": 1.6, "Detail": 2.0}).out
    opacity = graph.attribute("mist")["Fac"] * inside * wisps.remap(0.3, 0.7, 0.2, 1.8)
    clear = [graph.node("BsdfTransparent").out for _ in range(2)]
    seen = graph.mix(opacity, clear[0], with_haze(graph, _white(graph)))
    return graph.mix(graph.shared("LightPath")["Is Camera Ray"], clear[1], seen)
