"""Plankton and grit that drift around a camera under water. Geometry Nodes make them, for renders only."""

import math

from ....core.loops import looped_frequency
from ....core.water.settings import WaterSettings
from ...lib import units
from ...lib.nodes import Graph, Socket

COUNT, FREQUENCY = "Specks", "Speck Frequency"
# They fill a cube that repeats through the sea, and the camera sees the one around it.
_CUBE = 6.0
_MOST = 4000
_RADII = (0.0016, 0.0055)
# Each goes round an orbit of its own.
_SPEED, _ORBIT_SECONDS = 0.06, 24.0
# They grow in over this depth, under the lowest trough nearby.
_FADE = 0.6


def inputs(settings: WaterSettings, *, is_shown: bool) -> dict[str, float]:
    frequency = float(looped_frequency(math.tau / _ORBIT_SECONDS, settings.loop_seconds))
    return {COUNT: _MOST * (is_shown and settings.kind == "OCEAN"), FREQUENCY: frequency}


def around_camera(graph: Graph, surface: Socket, count: Socket) -> Socket:
    """Points in the space of the ocean, whose mesh is `surface`."""
    frequency = graph.input(FREQUENCY, default=1.0)
    metres = units.in_metres(graph, 1.0)

    def place_of(kind: str) -> Socket:
        return graph.node("GeometryNodeObjectInfo", {"Object": graph.node(kind).out})["Transform"]

    def moved(point: Socket | tuple[float, ...], matrix: Socket) -> Socket:
        return graph.node("FunctionNodeTransformPoint", {0: point, 1: matrix}).out

    def chance(seed: int) -> Socket:
        inputs = {"Seed": seed, "ID": graph.node("GeometryNodeInputIndex").out}
        return graph.node("FunctionNodeRandomValue", inputs, data_type="FLOAT_VECTOR").out

    own = place_of("GeometryNodeSelfObject")
    to_own = graph.node("FunctionNodeInvertMatrix", {0: own}).out
    camera = moved((0.0, 0.0, 0.0), place_of("GeometryNodeInputActiveCamera")) * metres
    dive = (moved((0.0, 0.0, 0.0), own).z * metres - camera.z).remap(0.0, _FADE)
    vertex = moved(graph.node("GeometryNodeInputPosition").out, own) * metres
    is_near = ((vertex - camera) * (1.0, 1.0, 0.0)).math("LENGTH").below(_CUBE)
    heights = graph.node(
        "GeometryNodeAttributeStatistic", {"Geometry": surface, "Selection": is_near, "Attribute": vertex.z}
    )

    phase = chance(1).scaled(math.tau, graph.node("GeometryNodeInputSceneTime").out * frequency)
    adrift = phase.math("SINE").scaled(_SPEED / frequency, chance(0) * _CUBE)
    offset = ((adrift - camera) / _CUBE).math("FRACTION") - 0.5
    place = offset.scaled(_CUBE, camera)
    local = moved(place / metres, to_own)
    bounds = graph.node("GeometryNodeBoundBox", {0: surface})
    outside = (bounds["Min"] - local).math("MAXIMUM", local - bounds["Max"])
    size = (chance(2).x ** 4.0).scaled(_RADII[1] - _RADII[0], _RADII[0]) * offset.math("LENGTH").remap(
        0.5, 0.35
    )
    size = (
        size
        * dive
        * (heights["Min"] - place.z).remap(0.0, _FADE)
        * outside.x.math("MAXIMUM", outside.y).below(0.0)
    )
    radius = moved((place + graph.vector(size, 0.0)) / metres, to_own).math("DISTANCE", local)
    points = graph.node("GeometryNodePoints", {"Count": count, "Position": local, "Radius": radius}).out
    return graph.node(
        "GeometryNodeSwitch", {"Switch": (dive * count).above(0.0), "True": points}, input_type="GEOMETRY"
    ).out
