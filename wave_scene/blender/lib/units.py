"""The scene's unit of length. Frames work in metres, and a new part is scaled so that its mesh does too."""

import math
from typing import Any

import bpy
from bpy.types import Scene

from .datablocks import key_of
from .nodes import Graph, Socket

PINNED = "wave_scene_metres"
"""A scene's custom property that stands in for its unit scale."""
_NODE = "Metres per Unit"


def shown_metres(scene: Scene) -> float:
    """What Blender's interface takes one unit to be."""
    settings = scene.unit_settings
    # The scale is stored as a float32, in which 0.01 × 100 is not 1.
    return 1.0 if settings.system == "NONE" else float(f"{settings.scale_length:.7g}")


def metres(scene: Scene) -> float:
    """The length of one of the scene's units."""
    pinned = scene.get(PINNED)
    return pinned if isinstance(pinned, int | float) and pinned > 0 else shown_metres(scene)


def tell_shaders(scene: Scene) -> None:
    """Scenes share their materials, so these have the unit of the one that was last edited or rendered."""
    unit = metres(scene)
    for block in (*bpy.data.node_groups, *bpy.data.materials):
        tree = getattr(block, "node_tree", block) if key_of(block) else None
        node = tree.nodes.get(_NODE) if tree else None
        if node and not math.isclose(node.outputs[0].default_value, unit, rel_tol=1e-6):
            node.outputs[0].default_value = unit


def in_metres(graph: Graph, length: Any) -> Socket:
    """For a position or a distance that a node gives.

    The unit is a constant, as each read of a uniform makes EEVEE far slower to compile without a GPU.
    """
    if _NODE not in graph.tree.nodes:
        graph.node("Value", label=_NODE).node.name = _NODE
        graph.tree.nodes[_NODE].outputs[0].default_value = 1.0
    return Socket(graph, graph.tree.nodes[_NODE].outputs[0]) * length


def bump(graph: Graph, height: Socket, distance: Any, **inputs: Any) -> Socket:
    """A Bump node whose `distance` is in metres."""
    return graph.node("Bump", {"Height": height, "Distance": distance / in_metres(graph, 1.0), **inputs}).out
