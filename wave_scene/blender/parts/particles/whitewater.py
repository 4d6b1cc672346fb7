"""Clumps of whitewater as a mesh's vertices, and the nodes that make each into drops or a puff of mist."""

import math

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Array
from ....core.whitewater.jets import Clumps
from ...lib import material_slots, meshes
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from . import materials, points

KEY = "Wave Scene Whitewater"
_MATERIAL_INPUTS = ("Material", "Mist")
# A vertex with no `drops` and no `width` is one drop of its `radius`.
ATTRIBUTES = {
    **dict.fromkeys(("radius", "age", "drops", "width", "clump", "mist"), "FLOAT"),
    **dict.fromkeys(("streak", "span"), "FLOAT_VECTOR"),
}
# A clump has clumps of its own.
_STRANDS = 9
# Of a clump's width, and of its streak.
_STRAND_WIDTH, _STRAND_LENGTH = 0.22, 0.4
# The smallest drop's radius and the largest's, over the typical one's.
_RADII = (0.6, 2.3)
_PREVIEW_RADIUS = 0.7


def _named(graph: Graph, name: str) -> Socket:
    return graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=ATTRIBUTES[name]).out


def _chance(graph: Graph, number: Socket, stream: int) -> Socket:
    """Three numbers from −1 to 1, fixed by the clump and by `number`."""
    place = graph.vector(_named(graph, "clump"), number, float(stream))
    return graph.node("TexWhiteNoise", {"Vector": place})["Color"].scaled(2.0, -1.0)


def _stored(graph: Graph, geometry: Socket, name: str, value: Socket, data_type: str = "FLOAT") -> Socket:
    inputs = {"Geometry": geometry, "Name": name, "Value": value}
    return graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type=data_type).out


def _only(graph: Graph, geometry: Socket, *kept: str) -> Socket:
    for name in ATTRIBUTES:
        if name not in kept:
            geometry = graph.node("GeometryNodeRemoveAttribute", {0: geometry, "Name": name}).out
    return geometry


def _clumps(graph: Graph, mesh: Socket, name: str, radius: Socket) -> Socket:
    """The vertices that have some of an attribute, as points."""
    inputs = {"Mesh": mesh, "Selection": _named(graph, name).above(0.0), "Radius": radius}
    return graph.node("GeometryNodeMeshToPoints", inputs).out


def _copies(graph: Graph, points: Socket, count: Socket) -> tuple[Socket, Socket]:
    node = graph.node(
        "GeometryNodeDuplicateElements", {0: points, "Amount": count.math("CEIL").math("MAXIMUM", 1.0)}
    )
    return node.out, node["Duplicate Index"]


@node_group("Wave Scene Whitewater Drops", "Geometry")
def _drops(graph: Graph) -> None:
    clumps = _clumps(graph, graph.input("Geometry", "Geometry"), "radius", _named(graph, "radius"))
    drops, width, streak = (_named(graph, name) for name in ("drops", "width", "streak"))
    strands, number = _copies(graph, clumps, drops.math("MINIMUM", _STRANDS))
    along, astray, bend = (_chance(graph, number, stream) for stream in range(3))
    # A finger tapers to its tip.
    taper = along.x.scaled(-0.35, 0.75)
    offset = streak * along.x + (_named(graph, "span") * along.y + (astray + bend) * width) * taper
    strands = graph.node("GeometryNodeSetPosition", {0: strands, "Offset": offset}).out
    strands = _stored(
        graph,
        strands,
        "streak",
        streak.scaled(_STRAND_LENGTH, astray * width * 0.8) * along.z.scaled(0.5, 1.0),
        "FLOAT_VECTOR",
    )
    strands = _stored(graph, strands, "drops", (drops - number) / _STRANDS)
    strands = _stored(graph, strands, "clump", bend.x)

    points, number = _copies(
        graph, _only(graph, strands, "radius", "age", "drops", "width", "clump", "streak"), drops
    )
    along, astray = (_chance(graph, number, stream) for stream in range(2))
    spread = (
        width
        * _named(graph, "age").scaled(5.0 * _STRAND_WIDTH, _STRAND_WIDTH)
        * along.y.scaled(along.y * 1.5, 0.35)
    )
    points = graph.node(
        "GeometryNodeSetPosition", {0: points, "Offset": streak.scaled(along.x, astray * spread)}
    ).out
    size = (along.z.math("ABSOLUTE") ** 5.0).scaled(_RADII[1] - _RADII[0], _RADII[0])
    # The last drop grows in.
    size = size * ((drops - number) * _STRANDS).clamp() ** 0.5
    points = _stored(
        graph, points, "radius", _named(graph, "radius") * graph.mix(width.above(0.0), 1.0, size)
    )
    graph.output("Geometry", _only(graph, points, "radius", "age"), "Geometry")


@node_group("Wave Scene Whitewater Mist", "Geometry")
def _mist(graph: Graph) -> None:
    """Discs that face the camera. `puff` is the place on one, from its middle, and a number of its own."""
    puffs = _clumps(graph, graph.input("Geometry", "Geometry"), "mist", _named(graph, "width"))
    disc = graph.node(
        "GeometryNodeMeshCircle", {"Vertices": 8, "Radius": 1 / math.cos(math.pi / 8)}, fill_type="NGON"
    ).out
    disc = _stored(graph, disc, "puff", graph.node("GeometryNodeInputPosition").out, "FLOAT_VECTOR")
    camera = graph.node(
        "GeometryNodeObjectInfo",
        {"Object": graph.node("GeometryNodeInputActiveCamera").out},
        transform_space="RELATIVE",
    )
    # Brought towards the camera, a disc does not cut into the hull or the water beside it.
    way = camera["Location"] - graph.node("GeometryNodeInputPosition").out
    nearer = (_named(graph, "width") / way.math("LENGTH")).math("MINIMUM", 0.6)
    puffs = _stored(graph, puffs, "radius", _named(graph, "width") * (1.0 - nearer))
    puffs = graph.node("GeometryNodeSetPosition", {0: puffs, "Offset": way * nearer}).out
    puffs = _stored(graph, puffs, "middle", graph.node("GeometryNodeInputPosition").out, "FLOAT_VECTOR")
    inputs = {
        "Points": puffs,
        "Instance": disc,
        "Rotation": camera["Rotation"],
        "Scale": _named(graph, "radius"),
    }
    discs = graph.node(
        "GeometryNodeRealizeInstances", {0: graph.node("GeometryNodeInstanceOnPoints", inputs).out}
    ).out
    place, middle = (
        graph.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT_VECTOR").out
        for name in ("puff", "middle")
    )
    # A puff is drawn out along its flight.
    streak = _named(graph, "streak")
    along = (graph.node("GeometryNodeInputPosition").out - middle).dot(streak.math("NORMALIZE"))
    discs = graph.node(
        "GeometryNodeSetPosition", {0: discs, "Offset": streak * (along / _named(graph, "width"))}
    ).out
    discs = _stored(
        graph, discs, "puff", graph.vector(place.x, place.y, _named(graph, "clump")), "FLOAT_VECTOR"
    )
    graph.output(
        "Geometry",
        graph.node(
            "GeometryNodeSetMaterial", {0: discs, "Material": graph.input("Material", "Material")}
        ).out,
        "Geometry",
    )


@node_group(KEY, "Geometry")
def nodes(graph: Graph) -> None:
    """The viewport has one ball for each clump."""
    graph.tree.is_modifier = True
    mesh = graph.input("Geometry", "Geometry")
    material, mist = (graph.input(name, "Material") for name in _MATERIAL_INPUTS)
    radius = _named(graph, "radius")
    ball = (radius * _named(graph, "drops") ** 0.5).math("MINIMUM", _named(graph, "width")) * _PREVIEW_RADIUS
    inputs = {
        "Switch": graph.node("GeometryNodeIsViewport").out,
        "True": _clumps(graph, mesh, "radius", ball.math("MAXIMUM", radius)),
        "False": graph.group(_drops(), {0: mesh}).out,
    }
    points = graph.node("GeometryNodeSwitch", inputs, input_type="GEOMETRY").out
    inputs = {"Switch": inputs["Switch"], "False": graph.group(_mist(), {0: mesh, 1: mist}).out}
    joined = graph.node(
        "GeometryNodeJoinGeometry", {0: graph.node("GeometryNodeSwitch", inputs, input_type="GEOMETRY").out}
    )
    # Loose vertices do not render, but they are what every exporter can carry.
    for geometry in (graph.node("GeometryNodeSetMaterial", {0: points, "Material": material}).out, mesh):
        graph.connect(geometry, joined.node.inputs[0])
    # With nothing in the air, an engine gets no geometry and compiles no material.
    largest = graph.node("GeometryNodeAttributeStatistic", {"Geometry": mesh, "Attribute": radius})["Max"]
    inputs = {"Switch": largest.above(0.0), "False": mesh, "True": joined.out}
    graph.output("Geometry", graph.node("GeometryNodeSwitch", inputs, input_type="GEOMETRY").out, "Geometry")


def paint(obj: Object) -> None:
    for slot, material in enumerate((materials.whitewater, materials.mist)):
        material_slots.assign(obj.data, material, slot)
    maintain(obj)


def maintain(obj: Object) -> None:
    points.maintain(obj, KEY, _MATERIAL_INPUTS)


def write(
    obj: Object, count: int, clumps: Clumps | None = None, *sizes: Array, to_own: Matrix | None = None
) -> None:
    """`sizes` are the radii and the numbers of drops. `to_own` goes from the world's metres to `obj`."""
    columns: dict[str, Array] = {}
    if clumps and to_own:
        turn, scale = to_own.to_3x3().to_4x4(), to_own.median_scale
        vectors = {
            "position": (to_own, clumps.positions),
            "streak": (turn, clumps.streaks),
            "span": (turn, np.pad(clumps.spans, ((0, 0), (0, 1)))),
        }
        columns = {
            name: values if matrix.is_identity else meshes.transformed(matrix, values)
            for name, (matrix, values) in vectors.items()
        }
        columns |= {"radius": sizes[0] * scale, "drops": sizes[1], "width": clumps.widths * scale}
        columns |= {"age": clumps.ages, "clump": clumps.keys, "mist": clumps.mists}
    for name, data_type in ({"position": "FLOAT_VECTOR"} | ATTRIBUTES).items():
        values = np.zeros(count if data_type == "FLOAT" else (count, 3), np.float32)
        if name in columns:
            # From the end, clear of the two vertices that an edge ties.
            values[count - len(columns[name]) :] = columns[name]
        meshes.write(obj.data, name, values)
    obj.data.update()
