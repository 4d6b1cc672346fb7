"""What materials take from the sky: its haze, and its sun."""

from ..lib import units
from ..lib.nodes import Graph, Socket
from ..lib.stock import node_group
from .sky_dome import horizon
from .sky_uniforms import DOME, FAR_SIDE, LAMP, SUN, SUNWARD, input_name

# Metres over which the air thins: a ray that climbs or falls meets less of it.
_HAZE_HEIGHT = 1500.0
# Thin haze is bluer, and darker, than the horizon at which it saturates.
_THIN_HAZE = (0.45, 0.62, 0.92)
# Less cannot be seen, and where there is none Cycles skips its colour.
_LEAST_HAZE = 0.008


def with_haze(graph: Graph, shader: Socket) -> Socket:
    """`shader` as the camera sees it through the scene's haze. Call it last."""
    return graph.group(_haze(), {"Shader": shader}).out


def sun_light(graph: Graph) -> tuple[Socket, Socket]:
    """The unit vector towards the sun or moon, and its lamp's colour times strength. Zero without a sky."""
    return SUN.read(graph, of_world=True).direction, LAMP.read(graph, of_world=True).light


def horizon_light(graph: Graph) -> Socket:
    """The mean colour of the horizon. Zero without a sky."""
    sunward, far_side = (terms[0].read(graph, of_world=True).root for terms in (SUNWARD, FAR_SIDE))
    root = (sunward + far_side) * 0.5
    return root * root * root * root


@node_group("Wave Scene Haze", version=3)
def _haze(graph: Graph) -> None:
    shader = graph.input("Shader", "Shader")
    sunward, far_side, glow = (terms[0].read(graph, of_world=True) for terms in DOME)
    extinction, azimuth, elevation = sunward.extinction, far_side.sun_azimuth, glow.sun_elevation
    level = elevation.math("COSINE")
    sun = graph.vector(azimuth.math("COSINE") * level, azimuth.math("SINE") * level, elevation.math("SINE"))
    view = -graph.node("NewGeometry")["Incoming"]
    distance = units.in_metres(graph, graph.node("CameraData")["View Distance"])
    climb = (view.z * distance).math("ABSOLUTE")
    depth = extinction * distance / (1.0 + climb / _HAZE_HEIGHT)
    amount = (-depth).math("EXPONENT").remap(1 - _LEAST_HAZE, 0.0)
    # Fog, unlike haze, has the same colour at any distance.
    whiteness = amount.math("MAXIMUM", extinction * 1500.0)
    colors = {input_name(terms[0]): terms[0].read(graph, of_world=True).root for terms in DOME}
    inputs = {"View": view, input_name(SUN): sun, **colors}
    far = graph.group(horizon(), inputs).out
    thin = graph.mix(0.55, far, far.math("DOT_PRODUCT", (0.2, 0.6, 0.2))) * _THIN_HAZE
    color = graph.mix(whiteness, thin, far)
    # A lake must mirror hazy mountains as hazy, but the haze lights nothing.
    ray = graph.node("LightPath")
    seen = amount * ray["Is Camera Ray"].math("MAXIMUM", ray["Is Glossy Ray"])
    graph.output("Shader", graph.mix(seen, shader, graph.node("Emission", {"Color": color}).out), "Shader")
