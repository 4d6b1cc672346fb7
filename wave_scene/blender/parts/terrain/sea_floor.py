"""What grows on ground under the sea."""

from ...lib import units
from ...lib.datablocks import texture
from ...lib.nodes import Graph
from ...lib.stock import node_group

_PLAIN = (1.0, 1.0, 1.0)
# Tints. A film of algae takes the red out of sand.
_ALGAE, _WEED, _CORAL = (0.52, 1.02, 1.1), (0.07, 0.1, 0.05), (0.8, 0.5, 0.26)
_PATCH_SIZES = (5.3, 37.0, 210.0)


@node_group("Wave Scene Sea Floor")
def sea_floor(graph: Graph) -> None:
    color, depth = graph.input("Color", "Color", 0.5), graph.input("Sea Depth")
    amount = graph.input(
        "Reefs", default=1.0, min_value=0.0, max_value=1.0, description="Patches of weed and coral"
    )
    position, image = (
        units.in_metres(graph, graph.node("NewGeometry")["Position"]),
        texture("foam.png", is_data=True),
    )
    fine, heads, reefs = (graph.image(image, position / metres)["Color"] for metres in _PATCH_SIZES)
    growth = reefs.dot((0.0, 0.7, 0.8)) + heads.y * 0.75 + fine.y * 0.3
    # Reefs keep out of the wash.
    is_reef = growth.smooth(1.39, 1.47) * depth.remap(0.7, 1.8) * amount
    reef = graph.mix(heads.x * fine.x.smooth(0.8, 0.2), _WEED, _CORAL)
    graph.output(
        "Color", color * graph.mix(is_reef, graph.mix(depth.smooth(0.0, 0.7), _PLAIN, _ALGAE), reef), "Color"
    )
