"""What woods and reefs share: one mesh of models, and nodes that stand them on a terrain."""

import math
from typing import Any

from bpy.types import Mesh

from ....core.arrays import Array
from ...lib import meshes
from ...lib.nodes import Graph, Socket


def label_models(mesh: Mesh, kinds: Array, colors: Array) -> None:
    """One mesh holds every model, each with its number in the attribute `kind`."""
    for attribute, data_type, values in (("kind", "FLOAT", kinds), ("tint", "FLOAT_VECTOR", colors)):
        meshes.add_attribute(mesh, attribute, data_type)
        meshes.write(mesh, attribute, values)


class Sower:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._models = graph.input("Geometry", "Geometry")
        self._ground = graph.node("GeometryNodeObjectInfo", {"Object": graph.input("Terrain", "Object")})[
            "Geometry"
        ]
        self._area = graph.node("GeometryNodeInputMeshFaceArea").out
        self._joined = graph.node("GeometryNodeJoinGeometry")
        self.planted = self._joined.out

    def named(self, name: str, data_type: str = "FLOAT") -> Socket:
        return self._graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type).out

    def chance(self, seed: int) -> Socket:
        return self._graph.node("FunctionNodeRandomValue", {"Seed": seed}).out

    def scatter(self, weight: Socket, most: Socket, ground_each: float, seed: int) -> Socket:
        """At most so many points, and no closer than they grow."""
        graph = self._graph
        inputs = {"Geometry": self._ground, "Attribute": weight * self._area}
        total = graph.node("GeometryNodeAttributeStatistic", inputs, domain="FACE")["Sum"]
        density = weight * (most / total).math("MINIMUM", 1 / ground_each)
        return graph.node(
            "GeometryNodeDistributePointsOnFaces", {"Mesh": self._ground, "Density": density, "Seed": seed}
        ).out

    def plant(self, points: Socket, kind: int, selection: Any, size: Socket, lean: float) -> None:
        graph, chance = self._graph, self.chance
        is_kind = self.named("kind").math("COMPARE", kind, 0.1)
        model = graph.node(
            "GeometryNodeSeparateGeometry", {"Geometry": self._models, "Selection": is_kind}
        ).out
        turn = graph.vector((chance(1) - 0.5) * lean, (chance(2) - 0.5) * lean, chance(3) * math.tau)
        scale = graph.vector(size, size, size * (chance(4) * 0.4 + 0.8))
        inputs = {
            "Points": points,
            "Selection": selection,
            "Instance": model,
            "Rotation": turn,
            "Scale": scale,
        }
        graph.connect(graph.node("GeometryNodeInstanceOnPoints", inputs).out, self._joined.node.inputs[0])
