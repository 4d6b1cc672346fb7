"""A pool's tiled basin, as a child object."""

import bpy
import numpy as np
from bpy.types import Object

from ....core.errors import WouldLoseWorkError
from ....core.water import basin
from ....core.water.settings import WaterSettings
from ...lib import helper_objects, material_slots, meshes, stock, units, user_data
from ...lib.nodes import Graph, Socket
from ...world.haze import with_haze

KEY = "Pool Basin"
_MADE_FOR = "_wave_basin"
_TILE, _GROUT, _SLAB, _JOINT = 0.2, 0.012, 0.6, 0.008
# Darker tiles run along the waterline, from this height up.
_BAND = -0.1


def _is_wanted(settings: WaterSettings) -> bool:
    return settings.basin and settings.kind == "POOL"


def check_removal(pool: Object, settings: WaterSettings) -> None:
    child = helper_objects.by_key(pool).get(KEY)
    if child and not _is_wanted(settings) and user_data.has_additions(child, basin.VERTICES):
        raise WouldLoseWorkError("You have added to the basin. Delete it first.")


def fit(pool: Object, settings: WaterSettings) -> None:
    """Vertices that the user has moved keep their offsets. A basin with other vertices keeps its size."""
    if not _is_wanted(settings):
        if _MADE_FOR in pool:
            helper_objects.remove(pool, KEY)
            del pool[_MADE_FOR]
        return
    child, sizes = helper_objects.ensure(pool, KEY, bpy.data.meshes.new), (*settings.size, settings.depth)
    mesh, before = child.data, tuple(pool.get(_MADE_FOR, sizes))
    if not mesh.vertices:
        quads, is_paved = basin.faces()
        meshes.fill(mesh, basin.positions(*sizes), quads, smooth=False)
        material_slots.assign(mesh, _tiles)
        material_slots.assign(mesh, _paving, slot=1)
        mesh.polygons.foreach_set("material_index", is_paved.astype(np.int32))
    elif child.mode == "EDIT" or len(mesh.vertices) != basin.VERTICES or before == sizes:
        return
    else:
        meshes.write(mesh, "position", meshes.read(mesh) + basin.positions(*sizes) - basin.positions(*before))
        mesh.update()
    pool[_MADE_FOR] = sizes


def _grid(graph: Graph, size: float, gap: float) -> tuple[Socket, Socket, Socket]:
    """The place, how far into a joint it is, and three random numbers for its square."""
    coordinates = graph.node("TexCoord")
    at, along = coordinates["Object"], 1.0 - coordinates["Normal"].math("ABSOLUTE")
    cells = at / size * along + 0.5
    edge = (cells.math("FRACTION") - 0.5).math("ABSOLUTE")
    joint = (
        edge.x.math("MAXIMUM", edge.y).math("MAXIMUM", edge.z).smooth(0.5 - gap / size, 0.5 - gap / size / 3)
    )
    return at, joint, graph.node("TexWhiteNoise", {"Vector": cells.math("FLOOR")})["Color"]


@stock.material("Wave Scene Pool Tiles", diffuse_color=(0.5, 0.7, 0.8, 1.0))
def _tiles(graph: Graph) -> Socket:
    at, joint, chance = _grid(graph, _TILE, _GROUT)
    glaze = graph.mix(chance.x, (0.42, 0.62, 0.7), (0.56, 0.7, 0.74)) * graph.mix(
        at.z.above(_BAND), (1.0, 1.0, 1.0), (0.08, 0.2, 0.45)
    )
    inputs = {
        "Base Color": graph.mix(joint, glaze, (0.16, 0.25, 0.3)),
        "Roughness": 0.2,
        # Glaze hardly shines in water, whose index of refraction is near its own.
        "Specular IOR Level": at.z.above(0.0) * (1.0 - joint) * 0.5,
    }
    return with_haze(graph, graph.node("BsdfPrincipled", inputs).out)


@stock.material("Wave Scene Paving", diffuse_color=(0.55, 0.48, 0.38, 1.0))
def _paving(graph: Graph) -> Socket:
    at, joint, chance = _grid(graph, _SLAB, _JOINT)
    grain = graph.node(
        "TexNoise",
        {"Vector": at * (1.0, 4.0, 4.0) + chance * 9.0, "Scale": 3.0, "Detail": 5.0, "Roughness": 0.75},
    ).out
    color = graph.mix(grain.remap(0.3, 0.7), (0.36, 0.29, 0.21), (0.52, 0.46, 0.37)) * (
        chance.x * 0.2 + 0.9 - joint * 0.6
    )
    inputs = {"Base Color": color, "Roughness": 0.75, "Normal": units.bump(graph, grain * 0.3 - joint, 0.004)}
    return with_haze(graph, graph.node("BsdfPrincipled", inputs).out)
