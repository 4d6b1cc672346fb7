"""Darkens what the sea has wetted, and tints what lies under it."""

from bpy.types import Object

from ..lib import units
from ..lib.nodes import Graph
from ..lib.stock import node_group
from ..lib.uniforms import Uniform

# Per metre of clear coastal water, in red, green and blue.
ABSORPTION = (0.55, 0.075, 0.055)
_WATERLINE = Uniform("wave_waterline", level=1, wash=1, has_water=1)


def set_waterline(obj: Object, level: float | None, wash: float = 0.0) -> None:
    """Tell the material of `obj` the water's world height (None: no water) and how far above it it wets."""
    if level is not None or _WATERLINE.name in obj:
        _WATERLINE.write(obj, level=level or 0.0, wash=wash, has_water=level is not None)


@node_group("Wave Scene Wetness", version=2)
def wetness(graph: Graph) -> None:
    """Inputs and outputs: Color and Roughness."""
    color = graph.input("Color", "Color", 0.5)
    roughness = graph.input("Roughness", default=0.8)
    waterline = _WATERLINE.read(graph)
    position = units.in_metres(graph, graph.node("NewGeometry")["Position"])
    height = position.z - waterline.level
    wash = waterline.wash + 0.02
    ragged = graph.node("TexNoise", {"Vector": position, "Scale": 0.12 / wash, "Detail": 1.0}).out
    wet = (height / wash - ragged * 0.8).smooth(0.55, 0.8, 1.0, 0.0) * waterline.has_water
    # Light goes down to the bed and comes back up.
    path = (-height).math("MAXIMUM", 0.0) * waterline.has_water * 2.0
    tint = graph.vector(*((path * -rate).math("EXPONENT") for rate in ABSORPTION))
    darkening = graph.mix(wet, 1.0, height.smooth(-0.5, 0.0, 0.8, 0.5))
    graph.output("Color", color * tint * darkening, "Color")
    graph.output("Roughness", graph.mix(wet * height.smooth(-0.2, 0.0), roughness, 0.22))
