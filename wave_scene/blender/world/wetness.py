"""Darkens what water has wetted, and what lies deep in the sea."""

from bpy.types import Object

from ..lib import units
from ..lib.nodes import Graph, Socket
from ..lib.stock import node_group
from ..lib.uniforms import Fields, Uniform

_WATERLINE = Uniform("wave_waterline", level=1, wash=1, has_water=1, is_fresh=1)
# From the air a bed fades out between these depths, or pure water would show a terrain's edge.
_FADING_BED, DEEPEST_BED = 2.0, 27.0
# A diver sees it again from this far down.
_DIVE = 3.0
# Of what is wet, and of what is sodden.
_WET_ROUGHNESS = (0.22, 0.05)


def set_waterline(obj: Object, level: float | None, wash: float = 0.0, *, is_fresh: bool = False) -> None:
    """Tell the material of `obj` the water's world height (None: no water) and how far above it it wets."""
    if level is not None or _WATERLINE.name in obj:
        _WATERLINE.write(obj, level=level or 0.0, wash=wash, has_water=level is not None, is_fresh=is_fresh)


def switch_off(obj: Object) -> None:
    """The level stays, as a bake may still be playing it."""
    if _WATERLINE.name in obj:
        level, wash, *_ = obj[_WATERLINE.name]
        _WATERLINE.write(obj, level=level, wash=wash, has_water=False, is_fresh=False)


def camera_height(graph: Graph, level: Socket) -> Socket:
    """In metres above `level`."""
    to_world = {"vector_type": "POINT", "convert_from": "CAMERA", "convert_to": "WORLD"}
    return (
        units.in_metres(graph, graph.node("VectorTransform", {0: (0.0, 0.0, 0.0)}, **to_world).out.z) - level
    )


def bed_in_sight(depth: Socket, viewer_height: Socket | None = None) -> Socket:
    """The share of its colour that a bed keeps."""
    share = depth.remap(DEEPEST_BED, _FADING_BED) ** 2.0
    return share.math("MAXIMUM", viewer_height.remap(0.0, -_DIVE)) if viewer_height else share


def wet_band(
    graph: Graph, waterline: Fields | None = None, raggedness: float = 0.12
) -> tuple[Socket, Socket]:
    """How wet a point is, from 0 to 1, and its height in metres over the water."""
    waterline = waterline or _WATERLINE.read(graph)
    position = units.in_metres(graph, graph.node("NewGeometry")["Position"])
    height = position.z - waterline.level
    wash = waterline.wash + 0.02
    ragged = graph.node("TexNoise", {"Vector": position, "Scale": raggedness / wash, "Detail": 1.0}).out
    return (height / wash - ragged * 0.8).smooth(0.55, 0.8, 1.0, 0.0) * waterline.has_water, height


@node_group("Wave Scene Wetness", version=4)
def wetness(graph: Graph) -> None:
    """Inputs and outputs: Color and Roughness. Sea Depth is 0 or less in air and in a lake."""
    color = graph.input("Color", "Color", 0.5)
    roughness = graph.input("Roughness", default=0.8)
    waterline = _WATERLINE.read(graph)
    wet, height = wet_band(graph, waterline)
    sea_depth = -height * waterline.has_water * (1.0 - waterline.is_fresh)
    darkening = graph.mix(wet, 1.0, height.smooth(-0.5, 0.0, 0.8, 0.5))
    darkening = darkening * bed_in_sight(sea_depth, camera_height(graph, waterline.level))
    graph.output("Color", color * darkening, "Color")
    # Water stands on level sand long after the wash has left it.
    is_sodden = graph.node("NewGeometry")["True Normal"].z.remap(0.96, 0.99) * (
        height / waterline.wash
    ).remap(1.0, 0.6)
    graph.output(
        "Roughness",
        graph.mix(wet * height.smooth(-0.2, 0.0), roughness, graph.mix(is_sodden, *_WET_ROUGHNESS)),
    )
    graph.output("Sea Depth", sea_depth)
