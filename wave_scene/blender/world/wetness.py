"""Darkens what the sea has wetted, and tints what lies under it."""

from bpy.types import Object

from ..lib.datablocks import set_uniform
from ..lib.nodes import Graph, node_group

# Per metre of clear coastal water, in red, green and blue.
ABSORPTION = (0.55, 0.075, 0.055)
_UNIFORM = "wave_waterline"


def set_waterline(obj: Object, level: float | None, wash: float = 0.0) -> None:
    """Tell the material of `obj` the water's world height (None: no water) and how far above it it wets."""
    if level is not None or _UNIFORM in obj:
        set_uniform(obj, _UNIFORM, (level or 0.0, wash, level is not None))


@node_group("Wave Scene Wetness")
def wetness(graph: Graph) -> None:
    """Inputs and outputs: Color and Roughness."""
    color = graph.input("Color", "Color", 0.5)
    roughness = graph.input("Roughness", default=0.8)
    waterline, _ = graph.uniform(_UNIFORM)
    position = graph.node("NewGeometry")["Position"]
    height = position.z - waterline.x
    wash = waterline.y + 0.02
    ragged = graph.node("TexNoise", {"Vector": position, "Scale": 0.12 / wash, "Detail": 1.0}).out
    wet = (height / wash - ragged * 0.8).smooth(0.55, 0.8, 1.0, 0.0) * waterline.z
    # Light goes down to the bed and comes back up.
    path = (-height).math("MAXIMUM", 0.0) * waterline.z * 2.0
    tint = graph.vector(*((path * -rate).math("EXPONENT") for rate in ABSORPTION))
    darkening = graph.mix(wet, 1.0, height.smooth(-0.5, 0.0, 0.8, 0.5))
    graph.output("Color", color * tint * darkening, "Color")
    graph.output("Roughness", graph.mix(wet * height.smooth(-0.2, 0.0), roughness, 0.22))
