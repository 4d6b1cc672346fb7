"""A terrain's holes."""

import bpy
from bpy.types import Object

from ....core.terrain.settings import HOLE_SLOT
from ...lib.datablocks import owned
from ...lib.nodes import Graph
from ...lib.stock import node_group

_HOLES = "Wave Scene Holes"


@node_group(_HOLES, "Geometry")
def _holes(graph: Graph) -> None:
    slot = graph.node("GeometryNodeInputMaterialIndex").out
    inputs = {
        "Geometry": graph.input("Geometry", "Geometry"),
        "Selection": slot.math("COMPARE", HOLE_SLOT, 0.1),
    }
    graph.output("Geometry", graph.node("GeometryNodeDeleteGeometry", inputs, domain="FACE").out, "Geometry")


def set_holes(obj: Object, has_holes: bool) -> None:
    """A modifier takes the faces out, so the picture and the collider agree, and they can be put back."""
    modifier = obj.modifiers.get(_HOLES)
    if modifier and not has_holes:
        obj.modifiers.remove(modifier)
    elif has_holes and not modifier:
        obj.modifiers.new(_HOLES, "NODES").node_group = _holes()
        slots = obj.data.materials
        while len(slots) < HOLE_SLOT:
            slots.append(slots[0])
        if len(slots) == HOLE_SLOT:
            slots.append(owned(bpy.data.materials, "Hole", bpy.data.materials.new))
