"""The scene's unit of length. Frames work in metres, and a new part is scaled so that its mesh does too."""

import math
from typing import Any

from bpy.types import Scene

from .nodes import Graph, Socket
from .uniforms import Uniform

PINNED = "wave_scene_metres"
"""A scene's custom property that stands in for its unit scale."""
# A logarithm, so that a scene with no such uniform is in metres.
_UNIT = Uniform("wave_unit", log2_metres=1)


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
    if not scene.library and (metres(scene) != 1 or _UNIT.name in scene):
        _UNIT.write(scene, log2_metres=math.log2(metres(scene)))


def in_metres(graph: Graph, length: Any) -> Socket:
    """For a position or a distance that a node gives."""
    return (_UNIT.read(graph, of_world=True).log2_metres * math.log(2)).math("EXPONENT") * length


def bump(graph: Graph, height: Socket, distance: Any, **inputs: Any) -> Socket:
    """A Bump node whose `distance` is in metres."""
    return graph.node("Bump", {"Height": height, "Distance": distance / in_metres(graph, 1.0), **inputs}).out
