"""Turns an amount of foam into lace, and adds the whitecaps and streaks that the mesh lacks."""

import math

from ....core.water import storm
from ....core.water.spectrum import FURIOUS_WINDS
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from . import attributes

_FAR_RING = 2.9
# In m/s: for any whitecaps, and for streaks.
_LEAST_WIND, _STREAKING_WIND = 1.0, 11.0
# In metres: the repeats of the broadest veins, of the billows, and of the froth on them.
_FROTH_TILES = (47.0, 11.3, 2.3)
_PATCH_TILE = 83.0
_VEILING_WINDS, _VEIL = (17.0, 30.0), 0.4
# Along the wind and across it: the repeats of broad bands of streaks, and of the streaks.
_BAND_TILE, _STREAK_TILE = (930.0, 140.0, 1.0), (410.0, 31.0, 1.0)
_BLURRED_DETAIL = (0.5, 3.0)
_BILLOW_SLOPE, _FROTH_SLOPE = 1.8, 1.0
# What bubbles scatter back: under fresh foam, and in all churned water.
_BUBBLES, _PALE_WATER = 0.16, 0.2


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


@node_group("Wave Scene Foam Streaks")
def _streaks(graph: Graph) -> None:
    """A gale draws old foam out along the wind, and in a storm the streaks run together."""
    place, wind = graph.input("Place", "Vector"), graph.input("Wind Speed")
    turn = {"Vector": place, "Angle": -graph.input("Direction")}
    downwind = graph.node("VectorRotate", turn, rotation_type="Z_AXIS").out
    bands = foam_texture(graph, downwind, _BAND_TILE)
    chance = graph.node("TexWhiteNoise", {"Vector": place}, noise_dimensions="2D")["Color"]
    veins = graph.sharp_image(texture("froth.png", is_data=True), downwind / _STREAK_TILE, chance)["Color"].z
    streaks = veins.scaled(bands.z.remap(0.25, 0.7, 0.3, 0.75), bands.x * bands.x * 0.3)
    graph.output(
        "Amount", streaks.scaled(wind.remap(_STREAKING_WIND, 23.0), wind.remap(20.0, 32.0, 0.0, 0.25))
    )
    graph.output("Combing", graph.mix(wind.remap(*FURIOUS_WINDS), 1.0, streaks.scaled(0.6, 0.7)))


@node_group("Wave Scene Foam", version=3)
def foam_cover(graph: Graph) -> None:
    """Outputs: how much foam there is, what its lace covers, the bubbles under it, and its tilt."""
    place, detail = graph.input("Place", "Vector"), graph.input("Detail")
    gain, gusts = graph.input("Gain"), graph.input("Gusts")
    # Reading these uniforms again here would take EEVEE many minutes longer to compile without a GPU.
    heading, weight, clock = map(graph.input, ("Streak Direction", "Streak Weight", "Clock"))
    wind, rarity, height = map(graph.input, ("Wind Speed", "Whitecap Rarity", "Relative Height"))
    # As `whitecaps.gather_on_crests`, where deviations add as squares.
    on_crests = wind.smooth(*FURIOUS_WINDS, 0.0, storm.CREST_WEIGHT)
    rarity = rarity * on_crests.scaled(on_crests, 1.0).math("SQRT") - (height * 4.0).scaled(on_crests, gusts)
    far = _far_whitecaps(graph, place, clock, rarity) * gain
    whitecaps = graph.mix(
        detail.remap(_FAR_RING, _FAR_RING + 1), graph.attribute(attributes.FOAM)["Fac"], far
    )
    # A long wave's crest gathers foam, and its trough spreads it thin.
    gathering = height.remap(-0.35, 0.3, 0.6, 1.05)
    streaks = graph.group(_streaks(), {"Place": place, "Direction": heading, "Wind Speed": wind})
    amount = (whitecaps * gathering * streaks["Combing"]).math(
        "MAXIMUM", graph.attribute(attributes.CHURN)["Fac"]
    )
    scum = streaks["Amount"] * weight * gain

    patches = foam_texture(graph, place, _PATCH_TILE).z
    broad, billows, froth = (
        graph.image(texture("froth.png", is_data=True), place / metres)["Color"] for metres in _FROTH_TILES
    )
    # Holes open in the lace as the amount falls, until only its veins are left.
    lace = billows.z.scaled(0.58, froth.z.scaled(0.32, broad.z.scaled(0.26, patches.scaled(0.36, -0.52))))
    present = amount.math("MAXIMUM", scum)
    depth = lace + present
    cover = depth.smooth(0.46, 0.62, 0.0, 0.2) + depth.remap(0.52, 1.12, 0.0, 0.8)
    churn = graph.attribute(attributes.CHURN)["Fac"]
    # From afar EEVEE blurs the veins away, and a trail or a streak must still be pale.
    pallor = (
        churn
        * churn
        * detail.remap(*_BLURRED_DETAIL, 0.0, 0.45)
        * broad.z.scaled(1.5, patches.scaled(3.0, -1.05))
    )
    pallor = pallor.math("MAXIMUM", scum.smooth(0.25, 0.75) * detail.remap(*_BLURRED_DETAIL, 0.25, 0.6))
    cover = (cover * present.remap(0.02, 0.25)).math("MAXIMUM", pallor.math("MINIMUM", 1.0))
    # Far off, spindrift is a veil over all the sea.
    cover = graph.mix(wind.remap(*_VEILING_WINDS) * detail.remap(1.0, 6.0, 0.03, _VEIL), cover, 1.0)
    graph.output("Amount", amount)
    graph.output("Cover", cover)
    graph.output(
        "Bubbles", (amount * amount).scaled(_BUBBLES, churn * _PALE_WATER) * broad.z.scaled(0.8, 0.77)
    )
    slope = (billows - 0.5).scaled(depth.remap(0.5, 1.2, 0.0, _BILLOW_SLOPE), (froth - 0.5) * _FROTH_SLOPE)
    graph.output("Relief", slope * (-1.0, -1.0, 0.0), "Vector")
