"""Two kinds of cloud: rings of cumulus seen from the side, and a sheet seen from below."""

import math
from typing import Any, NamedTuple

from ....core.sky.clouds import RIBBON_GROUPS, RIBBON_SIZE
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from ...world import sky_uniforms
from ...world.sky_uniforms import driven


class _Ring(NamedTuple):
    repeats: int
    """How often the ribbon goes round."""
    base: float
    """Its lower edge, in degrees."""
    flattening: float

    @property
    def scale(self) -> float:
        """Heights of the ribbon in a radian."""
        return self.flattening * self.repeats * RIBBON_SIZE[0] / RIBBON_SIZE[1] / math.tau

    @property
    def top(self) -> float:
        """The sine of the elevation of its upper edge."""
        return math.tanh(math.radians(self.base) + 1 / self.scale)


_FAR_RINGS = (_Ring(5, 0.35, 1.6), _Ring(3, 0.9, 1.5), _Ring(2, 2.4, 1.3))
_NEAR_RING = _Ring(1, 7.0, 1.1)
FAR_TOP, NEAR_TOP = _FAR_RINGS[-1].top, _NEAR_RING.top
# The sheet curves down to the horizon, as it does over a round Earth.
_CURVE = 0.07
_TILES_PER_HEIGHT = 0.1


def _forward_glow(direction: Socket, sun: Socket, width: float) -> Socket:
    """1 towards the sun, and half at the angle whose cosine is 1 − `width`."""
    return width / (1.0 + width - direction.math("DOT_PRODUCT", sun))


@node_group("Wave Scene Cloud Sheet", version=2)
def cloud_sheet(graph: Graph) -> None:
    direction = graph.input("View", "Vector")
    sun = driven(graph, sky_uniforms.SUN).direction
    lit, cover = driven(graph, sky_uniforms.SHEET_LIT).color, driven(graph, sky_uniforms.COVER).overcast
    shade = driven(graph, sky_uniforms.SHEET_SHADE).color
    gloom = driven(graph, sky_uniforms.COVER).gloom
    image = texture("cloud_sheet.jpg", is_data=True)
    level = direction * (1.0, 1.0, 0.0)
    place = (level * (_TILES_PER_HEIGHT / (direction.z + _CURVE))) + driven(graph, sky_uniforms.DRIFT).sheet
    places = (place * (0.31, 0.43, 0.0), place, place * (4.7, 3.9, 0.0))
    banks, broad, fine = (graph.image(image, at).out - (0.5, 0.5, 0.5) for at in places)
    # In standard deviations: the thickness, then its slope.
    detail = broad * (5.2, 5.0, 5.0) + fine * (2.8, 4.4, 4.4) * (1.0 - gloom * 0.35)
    field = banks * graph.mix(gloom, (3.6, 1.0, 1.0), (4.5, 5.0, 5.0)) + detail * (1.0 - gloom * 0.2)
    thickness = field.x - cover.remap(0.0, 1.0, 2.0, -2.2) + gloom * 2.5
    opacity = thickness.smooth(-0.6, 1.6) ** 1.4 * cover.smooth(0.0, 0.1)
    # Flanks that face the sun, or the viewer, are bright, and so is whatever is thin.
    towards = sun - level * 0.45
    relief = -graph.vector(field.y, field.z).math("DOT_PRODUCT", towards)
    bulk = graph.mix(gloom, thickness * 0.45, field.x * 0.3 + 0.66)
    light = (relief * graph.mix(gloom, 0.17, 0.14) - bulk).smooth(-1.35, 0.25)
    glow = _forward_glow(direction, sun, 0.05) * (1.0 - gloom * 0.7)
    color = shade + lit * ((light * light + (1.0 - gloom) * 0.09) * (0.42 + glow * 2.8))
    clearness = direction.z.smooth(-0.02, 0.13)
    graph.output("Color", color, "Color")
    graph.output("Opacity", opacity * clearness)


@node_group("Wave Scene Far Cumulus")
def far_cumulus(graph: Graph) -> None:
    _cumulus(graph, _FAR_RINGS, 1.25)


@node_group("Wave Scene Near Cumulus")
def near_cumulus(graph: Graph) -> None:
    _cumulus(graph, (_NEAR_RING,), 1.1)


def _cumulus(graph: Graph, rings: tuple[_Ring, ...], crowding: float) -> None:
    """Inputs: View, and the clear Sky. Outputs: Color and Opacity."""
    direction, sky = graph.input("View", "Vector"), graph.input("Sky", "Color")
    sun, cover = driven(graph, sky_uniforms.SUN).direction, driven(graph, sky_uniforms.COVER)
    sunny = 1.0 - cover.gloom
    image = texture("cumulus.jpg", is_data=True)
    turns = direction.y.math("ARCTAN2", direction.x) / -math.tau
    # Mercator's projection, so that high clouds keep their shape.
    height = ((1.0 + direction.z) / (1.0001 - direction.z)).math("LOGARITHM", math.e**2)
    turned = driven(graph, sky_uniforms.DRIFT).cumulus_turn
    # The lamp casts no cloud shadows, so no cloud may hide the sun.
    gap = _forward_glow(direction, sun, 0.004).smooth(0.25, 0.8, 0.0, sunny)
    seen: Any = (0.0, 0.0, 0.0)
    covered: Any = 0.0
    for ring in rings:
        u = turns.math("MULTIPLY_ADD", ring.repeats, turned + 0.37 * (ring.repeats - 1)).math("FRACT")
        v = height.math("MULTIPLY_ADD", ring.scale, -math.radians(ring.base) * ring.scale)
        texel = graph.image(image, graph.vector(u, v), extension="EXTEND").out
        # Each group has a rank, and evaporates as the cover falls below it.
        groups = u * RIBBON_GROUPS
        rank = groups.math("FLOOR").math("MULTIPLY_ADD", 0.618034, 0.29 * ring.repeats).math("FRACT")
        loss = rank.remap(cover.cumulus * crowding - 0.05, cover.cumulus * crowding, gap, 1.0)
        # EEVEE blurs the texture where `u` wraps, which is between two groups.
        margin = groups.math("PINGPONG", 0.5).remap(0.025, 0.04)
        opacity = (texel.z * (1.0 - loss) - loss * 0.2).smooth(0.01, 0.8, 0.0, margin)
        seen = graph.mix(opacity, seen, texel)
        covered = graph.mix(opacity, covered, 1.0)
    texel = seen / (covered + 1e-5)

    right = direction.math("CROSS_PRODUCT", sun).z.remap(0.55, -0.55)
    backlit = direction.math("DOT_PRODUCT", sun).smooth(0.0, 1.0, 0.0, sunny)
    flanks = texel.math("DOT_PRODUCT", graph.vector(1.0 - right, right)) * (1.0 - backlit * 0.55)
    lining = _forward_glow(direction, sun, 0.07) * (2.2 * sunny) * (1.0 - texel.z) ** 2.0
    light = flanks.math("MULTIPLY_ADD", flanks, lining)
    color = driven(graph, sky_uniforms.CUMULUS_LIT).color.math(
        "MULTIPLY_ADD", light, driven(graph, sky_uniforms.CUMULUS_SHADE).color
    )
    # Low clouds are far away, and fade into the air in front of them.
    graph.output("Color", graph.mix(direction.z / (direction.z + 0.045), sky, color), "Color")
    graph.output("Opacity", covered)
