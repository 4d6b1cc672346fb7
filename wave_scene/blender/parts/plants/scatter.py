"""Trees, shrubs and boulders, as instances that a child of the terrain keeps on its surface."""

import math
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

KEY = "Wave Scene Woods"
_GROUND_PER_TREE = 19.0


def models_mesh(name: str) -> Mesh:
    """One mesh holds every model, each with its number in the attribute `kind`."""
    models = plants.models()
    points, colors = (np.concatenate(items).reshape(-1, 3) for items in zip(*models, strict=True))
    mesh = bpy.data.meshes.new(name)
    meshes.fill(mesh, points, np.arange(len(points)).reshape(-1, 3), smooth=False)
    kinds = np.repeat(np.arange(len(models)), [3 * len(corners) for corners, _ in models])
    for attribute, data_type, values in (("kind", "FLOAT", kinds), ("tint", "FLOAT_VECTOR", colors)):
        meshes.add_attribute(mesh, attribute, data_type)
        meshes.write(mesh, attribute, values)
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
    models = graph.input("Geometry", "Geometry")
    ground = graph.node("GeometryNodeObjectInfo", {"Object": graph.input("Terrain", "Object")})["Geometry"]
    type_map, most, conifers = (
        graph.input("Type Map", "Image"),
        graph.input("Trees", "Int"),
        graph.input("Conifers"),
    )

    def named(name: str, data_type: str = "FLOAT") -> Socket:
        return graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type).out

    def chance(seed: int) -> Socket:
        return graph.node("FunctionNodeRandomValue", {"Seed": seed}).out

    forest, bare, slope, tile = named("forest"), named("bare"), named("slope"), named("type")
    height = graph.node("GeometryNodeInputPosition").out.z
    paint = graph.node(
        "GeometryNodeImageTexture", {"Image": type_map, "Vector": named("UVMap", "FLOAT_VECTOR")}
    )
    unpainted = paint["Alpha"].math("LESS_THAN", 0.5)
    area = graph.node("GeometryNodeInputMeshFaceArea").out
    joined = graph.node("GeometryNodeJoinGeometry")

    def scatter(weight: Socket, share: float, ground_each: float, seed: int) -> Socket:
        """At most `share` of the count, and no closer than they grow."""
        total = graph.node(
            "GeometryNodeAttributeStatistic", {"Geometry": ground, "Attribute": weight * area}, domain="FACE"
        )["Sum"]
        density = weight * (most * share / total).math("MINIMUM", 1 / ground_each)
        return graph.node(
            "GeometryNodeDistributePointsOnFaces", {"Mesh": ground, "Density": density, "Seed": seed}
        ).out

    def plant(points: Socket, kind: str, selection: Any, size: Socket, lean: float) -> None:
        is_kind = named("kind").math("COMPARE", plants.KINDS.index(kind), 0.1)
        model = graph.node("GeometryNodeSeparateGeometry", {"Geometry": models, "Selection": is_kind}).out
        turn = graph.vector((chance(1) - 0.5) * lean, (chance(2) - 0.5) * lean, chance(3) * math.tau)
        inputs = {"Points": points, "Selection": unpainted * selection, "Instance": model, "Rotation": turn}
        scale = graph.vector(size, size, size * (chance(4) * 0.4 + 0.8))
        graph.connect(
            graph.node("GeometryNodeInstanceOnPoints", inputs | {"Scale": scale}).out, joined.node.inputs[0]
        )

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
    graph.output("Geometry", joined.out, "Geometry")
