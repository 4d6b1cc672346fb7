"""The two ways to lay tiles by a type map. Both groups have the same sockets."""

from typing import Any

from bpy.types import Image

from ....core.terrain.cover import GRASS, ROCK, SAND
from ...lib import units
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from ...lib.uniforms import Uniform
from .tiles import tiles_named

SCALES = Uniform("wave_terrain", tile_size=1, size=1, aridity=1)
REPEATS = 32


def _index(graph: Graph, count: int, ragged: Any = 0.0) -> tuple[Socket, Socket]:
    """The tile's number with its fraction, and how much of it is painted."""
    painted_type, painted = graph.input("Painted Type"), graph.input("Painted")
    made = graph.attribute("type")["Fac"] * count
    if ragged:
        # Grass and rock mingle anywhere, but sand and snow only spread from where there is some.
        least = ((made - GRASS) * 3.0).math("MINIMUM", 0.0) + GRASS
        most = (((made - ROCK) * 3.0).math("MAXIMUM", 0.0) + ROCK).math("MINIMUM", count - 1.0)
        made = (made + ragged).math("MAXIMUM", least).math("MINIMUM", most)
    return graph.mix(painted, made, painted_type * count), painted


def _outputs(graph: Graph, color: Socket, roughness: Any, normal: Socket) -> None:
    graph.output("Color", color, "Color")
    graph.output("Roughness", roughness)
    graph.output("Normal", normal, "Vector")


@node_group("Terrain Classic")
def classic(graph: Graph, content: str) -> None:
    """Tiles floor(index) and floor(index) + 1, blended by the fraction, wrapping after the last."""
    tiles = tiles_named(content)
    index, _ = _index(graph, len(tiles))
    at = graph.node("TexCoord")["UV"] * REPEATS
    colors = [graph.image(tile, at)["Color"] for tile in tiles]
    color = colors[0]
    for number, following in enumerate([*colors[1:], colors[0]]):
        color = graph.mix(index - number, color, following)
    _outputs(graph, color, 0.9, graph.node("NewGeometry")["Normal"])


def _noise(graph: Graph, at: Socket) -> Socket:
    """Three unrelated noises about ½, a dozen patches to the unit. Noise nodes are far slower to compile."""
    return graph.image(texture("terrain_noise.jpg", is_data=True), at)["Color"]


@node_group("Terrain Natural", version=2)
def natural(graph: Graph, content: str) -> None:
    """Tiles at true size. The second is taken for vegetation and the third for rock."""
    tiles, scales = tiles_named(content), SCALES.read(graph)
    position = graph.node("TexCoord")["Object"]
    # Seen from above alone, noise would run down cliffs in stripes.
    slanted = position + graph.vector(position.z * 0.8, position.z * -0.6)
    near, far = (
        _noise(graph, slanted / (scales.tile_size * 37.0)),
        _noise(graph, slanted / (scales.size * 0.55)),
    )
    # Bending the lookup keeps repeats from lining up.
    at = position / scales.tile_size + near * 0.45
    colors = [graph.image(tile, at)["Color"] for number, tile in enumerate(tiles) if number != ROCK]
    ragged = near.x + far.x - 1.0
    normal = graph.node("NewGeometry")["Normal"]
    if len(tiles) > ROCK:
        width = (scales.size * 0.06).math("MAXIMUM", scales.tile_size * 4.3)
        stone, crags = _rock(graph, tiles[ROCK], position / width, at, scales.aridity)
        colors.insert(ROCK, stone * (far.z + 0.5))
        # Grass keeps to the hollows of the rock.
        ragged = ragged + (crags - 0.15) * 1.5
    index, painted = _index(graph, len(tiles), ragged)
    if len(tiles) > ROCK:
        desert = graph.mix(ragged.smooth(-0.2, 0.3), (0.56, 0.36, 0.25), (0.34, 0.24, 0.16))
        colors[SAND] = colors[SAND] * graph.mix(scales.aridity, (1.0, 1.0, 1.0), desert)
        unpainted = 1.0 - painted
        plants = _vegetation(graph, colors[GRASS], slanted, near, far, unpainted)
        # Where nothing grows, sand meets rock with no green between them.
        barren = graph.mix(index.smooth(0.85, 1.15), colors[SAND], colors[ROCK])
        colors[GRASS] = graph.mix(
            (graph.attribute("bare")["Fac"] * unpainted).smooth(0.7, 0.95), plants, barren
        )
        # Bump works its input out three times, so it gets one lookup, and the index only sets its strength.
        strength = index.smooth(1.3, 1.7) * index.smooth(2.4, 2.7, 1.0, 0.15)
        normal = units.bump(graph, crags, width * 0.1, Strength=strength)
    lumps = (near - 0.5) * index.remap(0.0, 1.0, 0.3, 1.0)
    color = colors[0]
    for number, following in enumerate([*colors[1:], colors[0]]):
        color = graph.mix(index.smooth(number + 0.42, number + 0.58), color, following)
    _outputs(graph, color * far.x.remap(0.25, 0.75, 0.88, 1.08), 0.9, (normal + lumps).math("NORMALIZE"))


def _rock(graph: Graph, tile: Image, coarse: Socket, fine: Socket, aridity: Socket) -> tuple[Socket, Socket]:
    """Colour, and the brightness of its large features. The tile is projected from three sides, twice."""
    bent = coarse + (coarse * 1.9 + graph.vector(coarse.y, coarse.z, coarse.x) * 1.3).math("SINE") * 0.17
    small, large = (
        graph.image(tile, lookup, projection="BOX", projection_blend=0.3)["Color"]
        for lookup in (fine * 0.45, bent)
    )
    # Rain stains run down, and strata run across.
    stains = _noise(
        graph, graph.mix(aridity, coarse * 0.33 + coarse.z * 0.07, coarse * 0.02 + coarse.z * 0.6)
    )
    streaks = stains.x.smooth(0.33, 0.67)
    weathered = graph.mix(streaks, (0.6, 0.6, 0.6), (1.25, 1.18, 1.08))
    layered = graph.mix(streaks, (1.4, 0.62, 0.38), (2.1, 1.35, 0.9))
    return graph.mix(0.6, small, large) * graph.mix(aridity, weathered, layered), large.y


def _vegetation(
    graph: Graph, grass: Socket, position: Socket, near: Socket, far: Socket, unpainted: Socket
) -> Socket:
    """Grass, lush along streams and dry on ridges, and forest, mottled as crowns are from afar."""
    dryness = far.y + near.y * 0.5 - graph.attribute("flow")["Fac"] * 0.4
    meadow = grass * graph.mix(dryness.smooth(0.45, 0.95), (0.7, 0.9, 0.65), (1.75, 1.35, 1.1))
    crowns = _noise(graph, position / 53.0).y
    leaves = grass * graph.mix(
        (crowns + near.z * 0.6).smooth(0.6, 1.02), (0.12, 0.19, 0.17), (0.75, 0.85, 0.5)
    )
    wooded = (graph.attribute("forest")["Fac"] * unpainted + near.x - crowns).smooth(0.4, 0.55)
    return graph.mix(wooded, meadow, leaves)
