"""The water's volume: what it absorbs, and the light that it scatters to a camera within it."""

import math

from ....core.water.optics import MURK, PURE_ABSORPTION
from ...lib import units
from ...lib.nodes import Graph, Socket
from ...world.wetness import camera_height
from .object_color import Fields

# A volume node takes a colour from 0 to 1, times a density, which is above any extinction.
_DENSITY = 100.0
# Per metre, for each unit of the colour that deep water shows from above.
_SCATTER_PER_COLOR = 0.9
# Light that is scattered any number of times, over that which is scattered once.
_ALL_ORDERS = 1.25
_FORWARD_SCATTER = 0.45


def extinction(clarity: Socket) -> Socket:
    """Per metre, in each colour."""
    cloudiness = 1.0 / clarity
    murk = (cloudiness - 1.0).math("MAXIMUM", 0.0)
    return cloudiness.math("MINIMUM", 1.0).scaled(PURE_ABSORPTION, murk * MURK)


def transmittance(rates: Socket, metres: Socket) -> Socket:
    graph, depths = rates.graph, rates * metres
    return graph.vector(*(graph.math("POWER", 1 / math.e, depth) for depth in (depths.x, depths.y, depths.z)))


def is_wet(graph: Graph, level: Socket) -> Socket:
    """0 for a ray from the air that came in unbent: by the cut in a hull, or by a wall, which stay unseen."""
    ray = graph.shared("LightPath")
    is_dry = ray["Transparent Depth"].above(0.5) * ray["Transmission Depth"].below(0.5)
    return is_dry.scaled(-camera_height(graph, level).above(0.0), 1.0)


def is_direct(graph: Graph) -> Socket:
    """1 for a ray that shows something to the camera, and 0 for one that gathers light."""
    ray = graph.shared("LightPath")
    return (ray["Ray Depth"] - ray["Glossy Depth"]).below(ray["Transmission Depth"] + 0.5)


def _medium(water: Fields, density: Socket, haziness: Socket | float, light: Socket | float) -> Socket:
    """`light` is what a scattered ray finds, over what the engine gives it."""
    graph = density.graph
    scattering = water.color * (haziness * (_SCATTER_PER_COLOR / _DENSITY) / water.clarity)
    gained = scattering * light
    absorption = extinction(water.clarity).scaled(1 / _DENSITY, scattering - gained)
    density = density * units.in_metres(graph, _DENSITY)
    return graph.add_shaders(
        graph.node("VolumeAbsorption", {"Color": 1.0 - absorption, "Density": density}).out,
        graph.node(
            "VolumeScatter", {"Color": gained, "Density": density, "Anisotropy": _FORWARD_SCATTER}
        ).out,
    )


def cycles_volume(graph: Graph, water: Fields) -> Socket:
    """From above, the surface stands in for the scattering, with no noise.

    Glass in the water is crossed twice, so a ray that was bent an even number of times began under water.
    """
    is_even = graph.shared("LightPath")["Transmission Depth"].math("MODULO", 2.0).below(0.5)
    return _medium(water, is_wet(graph, water.level), is_direct(graph) * is_even, _ALL_ORDERS)


def eevee_volume(water: Fields, density: Socket, depth: Socket, shafts: Socket) -> Socket:
    """EEVEE lights all of a volume alike, so the depth and the shafts are drawn in."""
    daylight = transmittance(extinction(water.clarity), depth.math("MAXIMUM", 0.0) * 1.3)
    return _medium(water, density, 1.0, daylight * (shafts * _ALL_ORDERS))
