"""What materials take from the sky: its haze, and its sun."""

import bpy

from ..lib.nodes import Graph, Socket, node_group
from . import sky_uniforms
from .sky_dome import horizon

# Metres over which the air thins: a ray that climbs or falls meets less of it.
_HAZE_HEIGHT = 1500.0
# Thin haze is bluer, and darker, than the horizon at which it saturates.
_THIN_HAZE = (0.45, 0.62, 0.92)


def with_haze(graph: Graph, shader: Socket) -> Socket:
    """`shader` as the camera sees it through the scene's haze. Call it last, on the material's own graph."""
    for material in bpy.data.materials:
        # Cycles would sample every triangle of an emitting surface as a lamp.
        if material.node_tree == graph.tree and hasattr(material, "cycles"):
            material.cycles.emission_sampling = "NONE"
    return graph.group(_haze(), {"Shader": shader}).out


def sun_light(graph: Graph) -> tuple[Socket, Socket]:
    """The unit vector towards the sun or moon, and its lamp's colour times strength. Zero without a sky."""
    return sky_uniforms.read(graph, "direction")[0], sky_uniforms.read(graph, "lamp")[0]


def horizon_light(graph: Graph) -> Socket:
    """The mean colour of the horizon. Zero without a sky."""
    sunward, far_side = (sky_uniforms.read(graph, f"{name}_0")[0] for name in sky_uniforms.DOME_PARTS[:2])
    # The sky hands over the fourth roots of its colours.
    root = (sunward + far_side) * 0.5
    return root * root * root * root


@node_group("Wave Scene Haze")
def _haze(graph: Graph) -> None:
    shader = graph.input("Shader", "Shader")
    names = [f"{name}_0" for name in sky_uniforms.DOME_PARTS]
    colors, (extinction, azimuth, elevation) = zip(
        *(sky_uniforms.read(graph, name) for name in names), strict=True
    )
    level = elevation.math("COSINE")
    sun = graph.vector(azimuth.math("COSINE") * level, azimuth.math("SINE") * level, elevation.math("SINE"))
    view = -graph.node("NewGeometry")["Incoming"]
    distance = graph.node("CameraData")["View Distance"]
    climb = (view.z * distance).math("ABSOLUTE")
    depth = extinction * distance / (1.0 + climb / _HAZE_HEIGHT)
    amount = 1.0 - (-depth).math("EXPONENT")
    # Fog, unlike haze, has the same colour at any distance.
    whiteness = amount.math("MAXIMUM", extinction * 1500.0)
    inputs = {"View": view, "direction": sun, **dict(zip(names, colors, strict=True))}
    far = graph.group(horizon(), inputs).out
    thin = graph.mix(0.55, far, far.math("DOT_PRODUCT", (0.2, 0.6, 0.2))) * _THIN_HAZE
    color = graph.mix(whiteness, thin, far)
    # A lake must mirror hazy mountains as hazy, but the haze lights nothing.
    ray = graph.node("LightPath")
    seen = amount * ray["Is Camera Ray"].math("MAXIMUM", ray["Is Glossy Ray"])
    graph.output("Shader", graph.mix(seen, shader, graph.node("Emission", {"Color": color}).out), "Shader")
