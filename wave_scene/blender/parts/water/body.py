"""The water's volume: what it absorbs, and the light that it scatters to a camera within it."""

import math

from ....core.water.optics import MURK, PURE_ABSORPTION
from ...lib import units
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from ...world.wetness import camera_height
from .site import Site

# A volume node takes a colour from 0 to 1, times a density, which is above any extinction.
_DENSITY = 100.0
# Per metre, for each unit of the colour that deep water shows from above.
_SCATTER_PER_COLOR = 0.9
# Light that is scattered any number of times, over that which is scattered once.
_ALL_ORDERS = 1.25
_FORWARD_SCATTER = 0.45
# Light goes down to a bed and back up, both at a slant.
WAY_PER_DEPTH = 2.2


def absorption(clarity: Socket) -> Socket:
    """Per metre, in each colour."""
    cloudiness = 1.0 / clarity
    murk = (cloudiness - 1.0).math("MAXIMUM", 0.0)
    return cloudiness.math("MINIMUM", 1.0).scaled(PURE_ABSORPTION, murk * MURK)


def transmittance(rates: Socket, metres: Socket) -> Socket:
    graph, depths = rates.graph, rates * metres
    return graph.vector(*(graph.math("POWER", 1 / math.e, depth) for depth in (depths.x, depths.y, depths.z)))


def is_wet(site: Site) -> Socket:
    """0 for a ray from the air that came in unbent: by the cut in a hull, or by a wall, which stay unseen."""
    is_dry = site.ray("Transparent Depth").above(0.5) * site.ray("Transmission Depth").below(0.5)
    return is_dry.scaled(-camera_height(site.graph, site.water.level).above(0.0), 1.0)


def is_direct(site: Site) -> Socket:
    """1 for a ray that shows something to the camera, and 0 for one that gathers light."""
    return (site.ray("Ray Depth") - site.ray("Glossy Depth")).below(site.ray("Transmission Depth") + 0.5)


@node_group("Wave Scene Water Medium")
def medium(graph: Graph) -> None:
    """Haziness and Tint scale scattering and absorption. Sunlight scales what a scattered ray finds."""
    site = Site(graph)
    scattering = site.water.color * (site.haziness * (_SCATTER_PER_COLOR / _DENSITY) / site.water.clarity)
    gained = scattering * site.sunlight * _ALL_ORDERS
    lost = absorption(site.water.clarity).scaled(site.tint / _DENSITY, scattering - gained)
    density = site.density * units.in_metres(graph, _DENSITY)
    volume = graph.add_shaders(
        graph.node("VolumeAbsorption", {"Color": 1.0 - lost, "Density": density}).out,
        graph.node(
            "VolumeScatter", {"Color": gained, "Density": density, "Anisotropy": _FORWARD_SCATTER}
        ).out,
    )
    graph.output("Volume", volume, "Shader")
