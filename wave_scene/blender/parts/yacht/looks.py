"""The yacht's finishes."""

from functools import partial

from ....core import yacht
from ...lib import stock
from ...lib.nodes import Graph, Socket
from ...world.haze import with_haze

# Colour, roughness and metalness.
_FINISHES = {
    "Gelcoat": ((0.8, 0.79, 0.75), 0.16, 0.0),
    "Topsides": ((0.003, 0.009, 0.035), 0.06, 0.0),
    "Antifouling": ((0.09, 0.012, 0.01), 0.35, 0.0),
    "Glass": ((0.03, 0.042, 0.05), 0.02, 0.7),
    "Steel": ((0.78, 0.78, 0.76), 0.12, 1.0),
    "Teak": ((0.36, 0.2, 0.09), 0.55, 0.0),
    "Cushion": ((0.6, 0.53, 0.42), 0.6, 0.0),
    "Rubber": ((0.012, 0.012, 0.012), 0.5, 0.0),
}
_PLANK, _SEAM = 0.07, 0.13


def _planks(graph: Graph, color: tuple[float, ...]) -> Socket:
    place = graph.node("TexCoord")["Object"]
    across = place.x / _PLANK
    grain = graph.node(
        "TexNoise",
        {"Vector": graph.vector(across.math("FLOOR") * 3.7 + across * 0.5, place.y * 0.4), "Scale": 2.0},
    ).out
    return grain.remap(0.25, 0.75, 0.7, 1.25) * across.math("FRACT").above(_SEAM).scaled(0.9, 0.1) * color


def _surface(graph: Graph, finish: str) -> Socket:
    color, roughness, metalness = _FINISHES[finish]
    inputs = {
        "Base Color": _planks(graph, color) if finish == "Teak" else color,
        "Roughness": roughness,
        "Metallic": metalness,
    }
    return with_haze(graph, graph.node("BsdfPrincipled", inputs).out)


MATERIALS = [
    stock.material(f"Yacht {finish}", diffuse_color=(*_FINISHES[finish][0], 1.0))(
        partial(_surface, finish=finish)
    )
    for finish in yacht.FINISHES
]
