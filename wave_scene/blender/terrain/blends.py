"""The two ways to lay tiles by a type map. Both groups have the same sockets."""

from typing import Any

from bpy.types import Image

from ...core.terrain.cover import GRASS, ROCK, SAND
from ..nodes import Graph, Socket

SCALES = "wave_terrain"
"""The uniform: the width of a tile, the terrain's size, and how arid it is."""
REPEATS = 32
_CROWN_WIDTH = 7.0


def _index(graph: Graph, count: int, ragged: Any = 0.0) -> tuple[Socket, Socket]:
    """The tile's number with its fraction, and how much of it is painted."""
    painted_type, painted = graph.input("Painted Type"), graph.input("Painted")
    made = graph.attribute("type")["Fac"] * count
    if ragged:
        made = (made + ragged).math("MINIMUM", count - 1.0)
    return graph.mix(painted, made, painted_type * count), painted


def _outputs(graph: Graph, color: Socket, roughness: Any, normal: Socket) -> None:
    graph.output("Color", color, "Color")
    graph.output("Roughness", roughness)
    graph.output("Normal", normal, "Vector")


def classic(graph: Graph, tiles: list[Image]) -> None:
    """Tiles floor(index) and floor(index) + 1, blended by the fraction, wrapping after the last."""
    index, _ = _index(graph, len(tiles))
    at = graph.node("TexCoord")["UV"] * REPEATS
    colors = [graph.image(tile, at)["Color"] for tile in tiles]
    color = colors[0]
    for number, following in enumerate([*colors[1:], colors[0]]):
        color = graph.mix(index - number, color, following)
    _outputs(graph, color, 0.9, graph.node("NewGeometry")["Normal"])


def natural(graph: Graph, tiles: list[Image]) -> None:
    """Tiles at true size. The second is taken for vegetation and the third for rock."""
    scales, _ = graph.uniform(SCALES)
    position = graph.node("TexCoord")["Object"]

    def noise(width: Any, detail: float, at: Socket = position) -> Any:
        return graph.node(
            "TexNoise", {"Vector": at, "Scale": 1.0 / width, "Detail": detail, "Roughness": 0.62}
        )

    near, far = noise(scales.x * 2.5, 2.0), noise(scales.y * 0.035, 4.0)
    # Bending the lookup keeps repeats from lining up.
    at = position / scales.x + near["Color"] * 0.7
    index, painted = _index(graph, len(tiles), (near.out + far.out - 1.0) * 1.1)
    colors = [graph.image(tile, at)["Color"] for number, tile in enumerate(tiles) if number != ROCK]
    relief = near.out * scales.x * 0.06
    if len(tiles) > ROCK:
        stone, crags = _rock(graph, tiles[ROCK], position, at, scales, far["Color"])
        colors.insert(ROCK, stone)
        relief = graph.mix(index.smooth(1.35, 1.65), relief, crags)
        colors[SAND] = colors[SAND] * graph.mix(scales.z, (1.0, 1.0, 1.0), (0.62, 0.4, 0.27))
        bare = graph.attribute("bare")["Fac"] * (1.0 - painted)
        plants, crowns = _vegetation(graph, colors[GRASS], position, near["Color"], far["Color"], painted)
        # Where nothing grows, sand meets rock with no green between them.
        colors[GRASS] = graph.mix(
            bare.smooth(0.7, 0.95), plants, graph.mix(index.smooth(0.8, 1.2), colors[SAND], stone)
        )
        relief = relief + crowns
    color = colors[0]
    for number, following in enumerate([*colors[1:], colors[0]]):
        color = graph.mix(index.smooth(number + 0.38, number + 0.62), color, following)
    normal = graph.node("Bump", {"Height": relief, "Distance": 1.0, "Strength": 0.9}).out
    _outputs(graph, color * far.out.remap(0.25, 0.75, 0.88, 1.08), 0.9, normal)


def _rock(
    graph: Graph, tile: Image, position: Socket, at: Socket, scales: Socket, far: Socket
) -> tuple[Socket, Socket]:
    """Colour, and relief in metres. The tile is projected from three sides, at two sizes."""
    width = (scales.y * 0.045).math("MAXIMUM", scales.x * 4.3)
    small, large = (
        graph.image(tile, lookup, projection="BOX", projection_blend=0.3)["Color"]
        for lookup in (at * 0.45, position / width + far * 0.12)
    )
    strata = graph.node(
        "TexNoise", {"W": position.z / width * 9.0 + far.x, "Scale": 1.0}, noise_dimensions="1D"
    ).out
    desert = graph.mix(strata.smooth(0.35, 0.65), (1.35, 0.6, 0.36), (1.8, 1.2, 0.8))
    color = graph.mix(0.55, small, large) * graph.mix(scales.z, (1.0, 1.0, 1.0), desert)
    return color, large.y * width * 0.08


def _vegetation(
    graph: Graph, grass: Socket, position: Socket, near: Socket, far: Socket, painted: Socket
) -> tuple[Socket, Socket]:
    """Grass, lush along streams, under the crowns of a forest; and their relief in metres."""
    dryness = far.y + near.y * 0.35 - graph.attribute("flow")["Fac"] * 0.45
    meadow = grass * graph.mix(dryness.smooth(0.4, 0.8), (0.75, 0.95, 0.7), (1.65, 1.25, 1.0))
    cells = graph.node(
        "TexVoronoi", {"Vector": position + near * 5.0, "Scale": 1 / _CROWN_WIDTH}, voronoi_dimensions="2D"
    )
    forest = graph.attribute("forest")["Fac"] * (1.0 - painted)
    wooded = (forest - cells["Color"].x * 0.8 - cells["Distance"] * 0.25).smooth(-0.05, 0.02)
    leaves = (
        grass
        * graph.mix(cells["Color"].y, (0.22, 0.36, 0.3), (0.6, 0.62, 0.35))
        * cells["Distance"].remap(0.2, 0.75, 1.0, 0.3)
    )
    return graph.mix(wooded, meadow, leaves), forest * cells["Distance"] ** 2.0 * (-0.5 * _CROWN_WIDTH)
