"""The fountain's stone basin, as a child object."""

import bpy
import numpy as np
from bpy.types import Object

from ....core.errors import WouldLoseWorkError
from ....core.particles.basin import basin
from ...lib import helper_objects, material_slots, meshes, stock, units, user_data
from ...lib.nodes import Graph, Socket
from ...lib.uniforms import Uniform
from ...world.haze import with_haze

KEY = "Fountain Basin"
_RIPPLES = Uniform("wave_ripples", cosine=1, sine=1, is_running=1)
_BLOCKS = 16


def build(fountain: Object, radius: float) -> None:
    if radius <= 0:
        helper_objects.remove(fountain, KEY)
        return
    child = helper_objects.ensure(fountain, KEY, bpy.data.meshes.new)
    mesh, (positions, quads, is_water) = child.data, basin(radius)
    if mesh.polygons and _is_users(child):
        return
    meshes.fill(mesh, positions, quads)
    mesh.set_sharp_from_angle(angle=0.7)
    material_slots.assign(mesh, _stone)
    material_slots.assign(mesh, _pool, slot=1)
    mesh.polygons.foreach_set("material_index", is_water.astype(np.int32))


def _is_users(child: Object) -> bool:
    return user_data.has_additions(child, len(basin(1.0)[0]))


def resize(fountain: Object, before: float, radius: float) -> None:
    child = helper_objects.by_key(fountain).get(KEY)
    if child and child.mode == "EDIT":
        raise WouldLoseWorkError("The basin is in Edit Mode. Switch to Object Mode first.")
    if child and radius <= 0 and _is_users(child):
        raise WouldLoseWorkError("You have added to the basin. Delete it first.")
    if child and before > 0 and radius > 0:
        meshes.scale(helper_objects.ensure(fountain, KEY, bpy.data.meshes.new).data, radius / before)
    else:
        build(fountain, radius)


def animate(fountain: Object, angle: float, is_running: bool) -> None:
    """`angle` is the phase of the ripples."""
    if child := helper_objects.by_key(fountain).get(KEY):
        _RIPPLES.write(child, cosine=np.cos(angle), sine=np.sin(angle), is_running=is_running)


@stock.material("Wave Scene Stone", version=2)
def _stone(graph: Graph) -> Socket:
    at = graph.node("TexCoord")["Object"]
    around = at.y.math("ARCTAN2", at.x) * (_BLOCKS / (2 * np.pi))
    joint = (around.math("FRACT") - 0.5).math("ABSOLUTE").smooth(0.475, 0.495)
    block = graph.node("TexWhiteNoise", {"W": around.math("FLOOR")}, noise_dimensions="1D").out
    grain = graph.node("TexNoise", {"Vector": at, "Scale": 3.0, "Detail": 5.0, "Roughness": 0.7}).out
    color = graph.mix(grain.remap(0.3, 0.7), (0.17, 0.16, 0.12), (0.44, 0.39, 0.31))
    bump = units.bump(graph, grain - joint, 0.02)
    inputs = {"Base Color": color * (block * 0.3 + 0.8 - joint * 0.5), "Roughness": 0.8, "Normal": bump}
    return with_haze(graph, graph.node("BsdfPrincipled", inputs).out)


@stock.material("Wave Scene Basin Water", version=2)
def _pool(graph: Graph) -> Socket:
    coordinates = graph.node("TexCoord")
    ripples = _RIPPLES.read(graph)
    at = coordinates["Object"] * 9.0 + graph.vector(ripples.cosine, 0.0, ripples.sine) * 1.5
    churn = graph.node("TexNoise", {"Vector": at, "Scale": 1.0, "Detail": 2.0}).out
    outwards = ((coordinates["Generated"] - 0.5) * (2.5, 2.5, 0.0)).math("LENGTH")
    foam = (churn - outwards * 0.3).smooth(0.35, 0.6) * ripples.is_running
    bump = units.bump(graph, churn * ripples.is_running, 0.03)
    inputs = {
        "Base Color": graph.mix(foam, (0.02, 0.1, 0.11), (0.75, 0.8, 0.82)),
        "Roughness": foam * 0.5 + 0.06,
        "IOR": 1.333,
        "Normal": bump,
    }
    return with_haze(graph, graph.node("BsdfPrincipled", inputs).out)
