"""A black sheet deep under the open sea, in EEVEE's renders under the user's own world.

A ray through the surface that finds nothing shows the world, whose lower half may be a lawn. This gives it
something to find.
"""

from bpy.types import Scene

from ...lib import stock, units, versions
from ...lib.nodes import Graph, Socket
from ...world import sky_uniforms
from ...world.wetness import DEEPEST_BED
from . import attributes

INPUT, SWITCH = "Backdrop", "Has Backdrop"
# In metres. A camera that sees less far would clip the sheet away.
_SIZE, _LEAST_CLIP_END = 200_000.0, 600.0


@stock.material("Wave Scene Deep Water", diffuse_color=(0.0, 0.0, 0.0, 1.0))
def black(graph: Graph) -> None:
    """A bake keeps the sheet for either engine."""
    for target, kind, color in (("EEVEE", "Emission", 0.0), ("CYCLES", "BsdfTransparent", 1.0)):
        graph.node("OutputMaterial", {"Surface": graph.node(kind, {"Color": color}).out}, target=target)


def is_needed(scene: Scene) -> bool:
    camera = scene.camera.data if scene.camera and scene.camera.type == "CAMERA" else None
    sees_far = camera is not None and camera.clip_end * units.metres(scene) >= _LEAST_CLIP_END
    return sees_far and scene.render.engine == versions.EEVEE and not sky_uniforms.has_dome(scene.world)


def under(graph: Graph, surface: Socket, is_picture: Socket) -> tuple[Socket, Socket]:
    """The surface, marked if it has the sheet; and the sheet. A diver has none."""
    material, is_wanted = graph.input(INPUT, "Material"), graph.input(SWITCH, default=0.0)
    active = graph.node("GeometryNodeInputActiveCamera").out
    camera = graph.node("GeometryNodeObjectInfo", {"Object": active}, transform_space="RELATIVE")["Location"]
    is_shown = (is_wanted * is_picture * camera.z).above(0.0)
    grid = graph.node("GeometryNodeMeshGrid", {0: _SIZE, 1: _SIZE}).out
    inputs = {0: grid, "Offset": camera.scaled((1.0, 1.0, 0.0), (0.0, 0.0, -DEEPEST_BED - 1))}
    sheet = graph.node("GeometryNodeSetPosition", inputs).out
    sheet = graph.node("GeometryNodeSetMaterial", {0: sheet, "Material": material}).out
    sheet = graph.node("GeometryNodeGeometryToInstance", {0: sheet}).out
    marked = graph.node(
        "GeometryNodeStoreNamedAttribute", {0: surface, "Name": attributes.BACKED, "Value": 1.0}
    ).out
    return (
        graph.node("GeometryNodeSwitch", {0: is_shown, 1: surface, 2: marked}, input_type="GEOMETRY").out,
        graph.node("GeometryNodeSwitch", {0: is_shown, 2: sheet}, input_type="GEOMETRY").out,
    )
