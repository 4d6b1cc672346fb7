"""Trees, shrubs and boulders, as instances that a child of the terrain keeps on its surface."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh

from ....core.terrain import plants
from ...lib import meshes, stock
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from ...world.haze import with_haze
from .sowing import Sower, label_models

KEY = "Wave Scene Woods"
_GROUND_PER_TREE = 19.0


def models_mesh(name: str) -> Mesh:
    models = plants.models()
    points, colors = (np.concatenate(items).reshape(-1, 3) for items in zip(*models, strict=True))
    mesh = bpy.data.meshes.new(name)
    meshes.fill(mesh, points, np.arange(len(points)).reshape(-1, 3), smooth=False)
    kinds = np.repeat(np.arange(len(models)), [3 * len(corners) for corners, _ in models])
    label_models(mesh, kinds, colors)
    mesh.materials.append(_surface())
    return mesh


@stock.material(KEY)
def _surface(graph: Graph) -> Socket:
    tint, chance = graph.attribute("tint")["Vector"], graph.node("ObjectInfo")["Random"]

    variety = graph.mix(chance**2.0, (0.95, 1.25, 1.2), (2.6, 2.1, 1.3))
    stone = graph.image(texture("terrain_rock.jpg"), graph.node("TexCoord")["Object"] * 0.3, projection="BOX")
    color = tint * graph.mix((tint.y - tint.x) * 60.0, stone["Color"] * 5.5, variety)
    return with_haze(graph, graph.node("BsdfDiffuse", {"Color": color}).out)


@node_group(KEY, "Geometry")
def scatter_nodes(graph: Graph) -> None:
    sower = Sower(graph)
    named, chance = sower.named, sower.chance
    type_map, most, conifers = (
        graph.input("Type Map", "Image"),
        graph.input("Trees", "Int"),
        graph.input("Conifers"),
    )

    forest, bare, slope, tile = named("forest"), named("bare"), named("slope"), named("type")
    height = graph.node("GeometryNodeInputPosition").out.z
    paint = graph.node(
        "GeometryNodeImageTexture", {"Image": type_map, "Vector": named("UVMap", "FLOAT_VECTOR")}
    )
    unpainted = paint["Alpha"].math("LESS_THAN", 0.5)

    def scatter(weight: Socket, share: float, ground_each: float, seed: int) -> Socket:
        return sower.scatter(weight, most * share, ground_each, seed)

    def plant(points: Socket, kind: str, selection: Any, size: Socket, lean: float) -> None:
        sower.plant(points, plants.KINDS.index(kind), unpainted * selection, size, lean)

    trees = scatter(forest, 1.0, _GROUND_PER_TREE, 0)
    size = (chance(5) ** 2.0 * 0.75 + 0.55) * forest.remap(0.2, 1.0, 0.5, 1.0)
    # Trees grow tall in sheltered valleys, and stay low on ridges.
    size = size * named("flow").remap(0.0, 0.25, 0.75, 1.15)
    is_conifer = chance(6).math("LESS_THAN", conifers)
    plant(trees, "conifer", is_conifer, size * 1.3, 0.08)
    plant(trees, "broadleaf", 1.0 - is_conifer, size * 0.78, 0.3)
    ashore = height.remap(0.5, 1.0)
    fringe = bare * (1.0 - bare) * 4.0 * slope.remap(0.35, 0.6, 1.0, 0.0) * ashore
    plant(
        scatter(fringe * conifers.math("LESS_THAN", 0.01), 0.1, 28.0, 1),
        "palm",
        1.0,
        chance(5) * 0.65 + 0.7,
        0.45,
    )
    scrub = (1.0 - bare) * (1.0 - forest) * tile.remap(0.35, 0.55, 0.45, 0.0) + fringe
    plant(scatter(scrub, 0.6, 9.0, 2), "shrub", 1.0, chance(5) ** 2.0 * 1.4 + 0.6, 0.4)
    rubble = bare * tile.remap(0.1, 0.4) * slope.remap(0.7, 1.1, 1.0, 0.05) * height.remap(-2.5, -0.5)
    plant(scatter(rubble, 0.2, 9.0, 3), "boulder", 1.0, chance(5) ** 3.0 * 3.4 + 0.6, 2.0)
    graph.output("Geometry", sower.planted, "Geometry")
