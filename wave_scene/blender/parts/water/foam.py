"""Turns an amount of foam into lace, and adds the whitecaps and streaks that the mesh lacks."""

import math

from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from . import attributes

_FAR_RING = 2.9
# In m/s: for any whitecaps, and for streaks.
_LEAST_WIND, _STREAKING_WIND = 1.0, 11.0


def foam_texture(graph: Graph, place: Socket, metres: float | tuple[float, float, float]) -> Socket:
    """Red is lace, evenly spread from 0 to 1; green is small blots; blue is broad patches."""
    return graph.image(texture("foam.png", is_data=True), place / metres)["Color"]


def may_have_foam(graph: Graph, detail: Socket, wind: Socket) -> Socket:
    """0 where the cover is sure to be 0."""
    margins = (detail - _FAR_RING).math("MINIMUM", wind - _LEAST_WIND).math("MAXIMUM", wind - _STREAKING_WIND)
    return margins.math("MAXIMUM", graph.attribute(attributes.FOAM)["Fac"]).above(0.0)


def _far_whitecaps(graph: Graph, place: Socket, phase: Socket, rarity: Socket) -> Socket:
    """Far rings are too coarse for whitecaps, so there the shader has its own, which flare and fade."""
    far = foam_texture(graph, place, 430.0)
    age = (phase / (2 * math.pi) + far.z * 7.0).math("FRACT")
    penalty = age * 1.6 + age.smooth(0.12, 0.0, 0.0, 4.0) + age.smooth(0.7, 1.0, 0.0, 3.0)
    return ((far.y - 0.5) * 8.0 - penalty - rarity).remap(-1.6, -0.2)


@node_group("Wave Scene Foam", version=2)
def foam_cover(graph: Graph) -> None:
    """Outputs: how much foam there is, and how much of the surface its lace covers."""
    place, detail = graph.input("Place", "Vector"), graph.input("Detail")
    gain, gusts = graph.input("Gain"), graph.input("Gusts")
    # Reading these uniforms again here would take EEVEE many minutes longer to compile without a GPU.
    heading, weight, clock = map(graph.input, ("Streak Direction", "Streak Weight", "Clock"))
    wind, rarity, height = map(graph.input, ("Wind Speed", "Whitecap Rarity", "Relative Height"))
    far = _far_whitecaps(graph, place, clock, rarity - gusts) * gain
    whitecaps = graph.mix(
        detail.remap(_FAR_RING, _FAR_RING + 1), graph.attribute(attributes.FOAM)["Fac"], far
    )
    # A long wave's crest gathers foam, and its trough spreads it thin.
    gathering = height.remap(-0.35, 0.3, 0.6, 1.05)
    amount = (whitecaps * gathering).math("MAXIMUM", graph.attribute(attributes.CHURN)["Fac"])

    # A gale draws old foam out into streaks.
    downwind = graph.node("VectorRotate", {"Vector": place, "Angle": -heading}, rotation_type="Z_AXIS").out
    streaks = foam_texture(graph, downwind, (190.0, 52.0, 1.0))
    scum = (
        wind.remap(_STREAKING_WIND, 22.0, 0.0, 0.5) * weight * (streaks.x * streaks.z.remap(0.25, 0.6)) ** 1.5
    )

    coarse, fine = foam_texture(graph, place, 31.0), foam_texture(graph, place, 6.7)
    lace = coarse.x * 0.7 + fine.x * 0.6 + coarse.z * 0.5 + fine.y * 0.8 - 1.3
    present = amount.math("MAXIMUM", scum)
    cover = (present + lace).smooth(0.42, 1.12) * present.remap(0.02, 0.3)
    graph.output("Amount", amount)
    graph.output("Cover", cover * 0.88 + present * present * 0.12)
