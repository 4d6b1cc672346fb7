"""Corals, as instances that a child of the terrain keeps on the part of it that is under water."""

from itertools import accumulate, pairwise

import bpy
from bpy.types import Mesh

from ....core.terrain import corals
from ...lib import meshes, stock, units
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from .sowing import Sower, label_models

KEY = "Wave Scene Reef"
# Metres under the terrain's origin, which is its sea level.
_SHALLOWEST, _DEEPEST = 2.5, 16.0
_PATCH_SIZE, _GROUND_PER_CORAL = 9.0, 0.55


def models_mesh(name: str) -> Mesh:
    points, quads, colors, kinds = corals.models()
    mesh = bpy.data.meshes.new(name)
    meshes.fill(mesh, points, quads)
    label_models(mesh, kinds, colors)
    mesh.materials.append(_surface())
    return mesh


@stock.material(KEY)
def _surface(graph: Graph) -> Socket:
    chance = graph.node("ObjectInfo")["Random"]
    polyps = graph.node("TexVoronoi", {"Vector": graph.node("TexCoord")["Object"], "Scale": 55.0}).out
    shades = {"Hue": chance.scaled(0.12, 0.43), "Value": (chance * 7.0).math("FRACT").scaled(0.6, 0.65)}
    color = graph.node("HueSaturation", shades | {"Color": graph.attribute("tint")["Vector"]}).out
    inputs = {"Color": color * polyps.scaled(0.7, 0.65), "Normal": units.bump(graph, polyps, 0.002)}
    return graph.node("BsdfDiffuse", inputs).out


@node_group(KEY, "Geometry")
def reef_nodes(graph: Graph) -> None:
    sower = Sower(graph)
    most, position = graph.input("Corals", "Int"), graph.node("GeometryNodeInputPosition").out
    depth = -position.z
    patches = graph.node("TexNoise", {"Vector": position, "Scale": 1 / _PATCH_SIZE, "Detail": 1.5}).out.remap(
        0.5, 0.58
    )
    weight = patches * depth.remap(_SHALLOWEST, _SHALLOWEST + 1) * depth.remap(_DEEPEST, _DEEPEST / 2)
    points = sower.scatter(weight, most, _GROUND_PER_CORAL, 0)
    pick, size = sower.chance(6), (sower.chance(5) ** 3.0).scaled(1.0, 0.5)
    bounds = [0.0, *accumulate(corals.KINDS.values())]
    for kind, (low, high) in enumerate(pairwise(bounds)):
        sower.plant(points, kind, pick.above(low) * pick.below(high) * depth.above(_SHALLOWEST), size, 0.5)
    graph.output("Geometry", sower.planted, "Geometry")
