"""Two kinds of cloud: rings of cumulus seen from the side, and a sheet seen from below."""

import math
from typing import Any

from ...core.sky.clouds import RIBBON_GROUPS, RIBBON_SIZE
from ..datablocks import texture
from ..nodes import Graph, Socket, node_group
from . import uniforms

# From far to near: how often the ribbon goes round, its lower edge in degrees, and how much it is flattened.
_RINGS = ((5, 0.25, 1.45), (3, 0.9, 1.3), (2, 2.4, 1.15), (1, 7.0, 1.0))
# The sheet curves down to the horizon, as it does over a round Earth.
_CURVE = 0.07
_TILES_PER_HEIGHT = 0.1


def _forward_glow(direction: Socket, sun: Socket, width: float) -> Socket:
    """1 towards the sun, and half at the angle whose cosine is 1 − `width`."""
    return width / (1.0 + width - direction.math("DOT_PRODUCT", sun))


@node_group("Wave Scene Cloud Sheet")
def cloud_sheet(graph: Graph) -> None:
    direction, sky = graph.input("View", "Vector"), graph.input("Sky", "Color")
    sun = uniforms.driven(graph, "direction")
    lit, cover = uniforms.driven(graph, "sheet_lit"), uniforms.driven(graph, "cover").y
    shade = uniforms.driven(graph, "sheet_shade")
    gloom = uniforms.driven(graph, "cover").z
    image = texture("cloud_sheet.jpg", is_data=True)
    level = direction * (1.0, 1.0, 0.0)
    place = (level * (_TILES_PER_HEIGHT / (direction.z + _CURVE))) + uniforms.driven(graph, "drift")
    places = (place * (0.31, 0.43, 0.0), place, place * (4.7, 3.9, 0.0))
    banks, broad, fine = (graph.image(image, at).out - (0.5, 0.5, 0.5) for at in places)
    # In standard deviations: the thickness, then its slope.
    detail = broad * (5.2, 5.0, 5.0) + fine * (2.8, 4.4, 4.4) * (1.0 - gloom * 0.6)
    field = banks * graph.mix(gloom, (3.6, 1.0, 1.0), (4.5, 5.0, 5.0)) + detail * (1.0 - gloom * 0.3)
    thickness = field.x - cover.remap(0.0, 1.0, 2.0, -2.2) + gloom * 2.5
    opacity = thickness.smooth(-0.6, 1.6) ** 1.4 * cover.smooth(0.0, 0.1)
    # Flanks that face the sun, or the viewer, are bright, and so is whatever is thin.
    towards = sun - level * 0.45
    relief = -graph.vector(field.y, field.z).math("DOT_PRODUCT", towards)
    bulk = graph.mix(gloom, thickness * 0.45, field.x * 0.27 + 0.62)
    light = (relief * graph.mix(gloom, 0.17, 0.09) - bulk).smooth(-1.35, 0.25)
    glow = _forward_glow(direction, sun, 0.08) * (1.0 - gloom * 0.7)
    color = shade + lit * (light * light * (0.55 + glow * 1.9))
    clearness = direction.z.smooth(-0.02, 0.13)
    graph.output("Color", graph.mix(opacity * clearness, sky, color), "Color")
    graph.output("Opacity", opacity)


@node_group("Wave Scene Cumulus")
def cumulus(graph: Graph) -> None:
    direction, color = graph.input("View", "Vector"), graph.input("Behind", "Color")
    sky = graph.input("Sky", "Color")
    sun = uniforms.driven(graph, "direction")
    lit, cover = uniforms.driven(graph, "cumulus_lit"), uniforms.driven(graph, "cover").x
    shade = uniforms.driven(graph, "cumulus_shade")
    turned = uniforms.driven(graph, "drift").z
    gloom = uniforms.driven(graph, "cover").z
    image = texture("cumulus.jpg", is_data=True)
    turns = direction.y.math("ARCTAN2", direction.x) / -math.tau
    # Mercator's projection, so that high clouds keep their shape.
    height = ((1.0 + direction.z) / (1.0001 - direction.z)).math("LOGARITHM", math.e) * 0.5

    right = (direction.math("CROSS_PRODUCT", sun).z * -0.9 + 0.5).clamp()
    behind = direction.math("DOT_PRODUCT", sun).smooth(0.0, 1.0) * (1.0 - gloom)
    sides = graph.vector(1.0 - right, right) * (1.0 - behind * 0.55)
    lining = _forward_glow(direction, sun, 0.07) * 2.2 * (1.0 - gloom)
    # The lamp casts no cloud shadows, so no cloud may hide the sun.
    gap = _forward_glow(direction, sun, 0.004).smooth(0.25, 0.8) * (1.0 - gloom)
    brightness: Any = 0.0
    covered: Any = 0.0
    for index, (repeats, base, flattening) in enumerate(_RINGS):
        u = (turns + (turned + 0.37 * index) / repeats).math("FRACT") * repeats
        scale = flattening * repeats * RIBBON_SIZE[0] / RIBBON_SIZE[1] / math.tau
        v = height.math("MULTIPLY_ADD", scale, -math.radians(base) * scale)
        texel = graph.image(image, graph.vector(u, v.remap(0.0, 1.0, 0.004, 0.996))).out
        # Each group has a rank, and evaporates as the cover falls below it.
        groups = u * RIBBON_GROUPS
        rank = groups.math("FLOOR").math("MULTIPLY_ADD", 0.618034, 0.29 * index).math("FRACT")
        loss = (rank - cover * (1.1 if repeats == 1 else 1.6)).remap(-0.1, 0.0) + gap
        opacity = (texel.z - loss).smooth(0.01, 0.8)
        # EEVEE blurs the texture where `u` wraps, which is between two groups.
        opacity = opacity * groups.math("PINGPONG", 0.5).remap(0.012, 0.02)
        light = lining.math("MULTIPLY_ADD", (1.0 - texel.z) ** 2.0, texel.math("DOT_PRODUCT", sides) ** 2.0)
        brightness = graph.mix(opacity, brightness, light)
        covered = graph.mix(opacity, covered, 1.0)
    # Low clouds are far away, and fade into the air in front of them.
    clearness = direction.z / (direction.z + 0.045)
    own = graph.mix(clearness, sky, lit.math("MULTIPLY_ADD", brightness / (covered + 1e-5), shade))
    graph.output("Color", graph.mix(covered, color, own), "Color")
    graph.output("Opacity", covered)
