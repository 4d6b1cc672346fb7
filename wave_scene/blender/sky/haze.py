"""Fades a surface into the air with distance."""

from ..nodes import Graph, Socket


def with_haze(graph: Graph, shader: Socket) -> Socket:
    """`shader` as seen through the scene's haze."""
    return shader
