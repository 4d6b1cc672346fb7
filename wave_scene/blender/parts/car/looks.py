"""The car's meshes, and their muddy finishes."""

from functools import partial

from bpy.types import Mesh

from ....core.modelling import Model
from ....core.terrain import buggy
from ...lib import models, stock
from ...lib.nodes import Graph, Socket
from ...world.haze import with_haze

# Colour, roughness and metalness.
_FINISHES = {
    "Paint": ((0.36, 0.012, 0.006), 0.22, 0.25),
    "Glass": ((0.01, 0.014, 0.018), 0.05, 0.0),
    "Rubber": ((0.014, 0.014, 0.014), 0.7, 0.0),
    "Metal": ((0.6, 0.6, 0.57), 0.35, 0.4),
}
_MUD = (0.13, 0.09, 0.052)


def fill(mesh: Mesh, model: Model) -> Mesh:
    return models.fill(mesh, model, (_MATERIALS[name] for name in buggy.FINISHES))


def _surface(graph: Graph, finish: str) -> Socket:
    color, roughness, metalness = _FINISHES[finish]
    place = graph.node("TexCoord")["Object"]
    blots = graph.node("TexNoise", {"Vector": place * (3.0, 1.2, 3.0), "Detail": 5.0, "Roughness": 0.75}).out
    # The wheels throw mud low and backwards.
    mud = (blots - place.z.remap(0.45, 1.3, 0.0, 0.3) - place.y * 0.02).smooth(0.36, 0.56, 0.03, 0.85)
    inputs = {
        "Base Color": graph.mix(mud, color, _MUD),
        "Roughness": graph.mix(mud, roughness, 1.0),
        "Metallic": graph.mix(mud, metalness, 0.0),
    }
    return with_haze(graph, graph.node("BsdfPrincipled", inputs).out)


_MATERIALS = {
    finish: stock.material(f"Car {finish}", diffuse_color=(*color, 1.0))(partial(_surface, finish=finish))
    for finish, (color, _, _) in _FINISHES.items()
}
