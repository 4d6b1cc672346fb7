"""The rain part: streaks around the scene's camera."""

import math

import numpy as np
from bpy.types import Material, Object, Scene

from ....core.particles import rain
from ....core.particles.engine import Instant
from ....core.particles.rain import RainSettings
from ....core.water.spectrum import SeaState
from ...engine import motion_history, pose_offset
from ...engine.frame import Frame
from ...engine.part import Part
from ...lib import material_slots, meshes
from ...lib.datablocks import set_uniform
from ...lib.nodes import Graph, Socket, new_material, node_group
from ...world import water
from ...world.haze import horizon_light
from ..water.part import WATER
from . import points

_OPACITY = "opacity"
_COLOR = "wave_color"
# The first vertex of the mesh alone tells whether it rains at all.
_IS_RAINING = "is_raining"


class Rain(Part[RainSettings]):
    name = "rain"
    label = "Rain"
    description = "Add rain that falls around the scene's camera"
    icon = "MATFLUID"
    settings_type = RainSettings
    writes_mesh = True

    def build(self, obj: Object, scene: Scene) -> None:
        corners = 3 * self.read(obj).count
        meshes.lock_interface(scene)
        meshes.fill(obj.data, np.zeros((corners, 3), np.float32), np.arange(corners).reshape(-1, 3))
        for name in (_OPACITY, _IS_RAINING):
            meshes.add_attribute(obj.data, name)
        material_slots.assign(obj.data, "Wave Scene Rain", _material)
        points.ensure_modifier(obj, _only_while_raining())
        obj.visible_shadow = obj.visible_diffuse = obj.visible_glossy = obj.visible_transmission = False

    def maintain(self, obj: Object, scene: Scene) -> None:
        if scene.camera:
            motion_history.refresh(scene.camera, scene)

    def animate(self, obj: Object, frame: Frame) -> None:
        pose_offset.check_steady(obj)
        settings, mesh = frame.settings(self, obj), obj.data
        share = rain.amount(settings, frame.weather)
        set_uniform(obj, _COLOR, settings.color)
        if share > 0:
            instant = points.instant(frame)
            corners, opacities = rain.streaks(
                settings, share, instant, _view(obj, frame, instant), _wind(frame)
            )
            positions = meshes.transformed(frame.matrix(obj).inverted_safe(), corners.reshape(-1, 3))
        elif (flag := mesh.attributes.get(_IS_RAINING)) and flag.data[0].value:
            positions, opacities = np.zeros((3 * settings.count, 3)), np.zeros(settings.count)
        else:
            return
        meshes.write(mesh, "position", positions)
        meshes.write(mesh, _OPACITY, np.repeat(opacities, 3))
        meshes.write(mesh, _IS_RAINING, np.full(len(positions), share > 0, np.float32))
        mesh.update()


def _view(obj: Object, frame: Frame, instant: Instant) -> rain.View:
    """The camera as it is in the middle of the exposure; with no camera, it rains around `obj`."""
    camera = frame.scene.camera
    if camera is None:
        return rain.View(frame.matrix(obj).translation[:])
    if not (frame.scene.render.use_motion_blur or pose_offset.has_offset(camera)):
        matrix, is_aimed = np.array(frame.matrix(camera)), True
    else:
        matrix = motion_history.world_matrices(camera, frame, np.array([instant.held * frame.fps]))[0]
        is_aimed = all(item.type == "FOLLOW_PATH" for item in camera.constraints)
    ahead = -matrix[:3, 2] * is_aimed / max(np.linalg.norm(matrix[:3, 2]), 1e-9)
    return rain.View(tuple(matrix[:3, 3].tolist()), tuple(ahead.tolist()))


def _wind(frame: Frame) -> tuple[float, float]:
    ocean = water.first_ocean(frame.objects("WATER"))
    if ocean is None:
        return 0.0, 0.0
    sea = SeaState.of(frame.settings(WATER, ocean), frame.weather)
    return sea.wind_speed * math.cos(sea.wind_direction), sea.wind_speed * math.sin(sea.wind_direction)


@node_group("Wave Scene Rain", "Geometry")
def _only_while_raining(graph: Graph) -> None:
    mesh = graph.input("Geometry", "Geometry")
    flags = graph.node("GeometryNodeInputNamedAttribute", {"Name": _IS_RAINING}).out
    is_raining = graph.node("GeometryNodeSampleIndex", {"Geometry": mesh, "Value": flags}).out
    shown = graph.node("GeometryNodeSwitch", {"Switch": is_raining, "True": mesh}, input_type="GEOMETRY")
    graph.output("Geometry", shown.out, "Geometry")


def _surface(graph: Graph) -> Socket:
    """A drop shows the sky around it. Taking that from the horizon is far cheaper than lighting it."""
    sky = horizon_light(graph) * 1.8
    light = graph.mix(sky.z.math("GREATER_THAN", 0.0), (0.7, 0.7, 0.7), sky)
    drop = graph.node("Emission", {"Color": light * graph.uniform(_COLOR)[0]}).out
    return graph.mix(graph.attribute(_OPACITY)["Fac"], graph.node("BsdfTransparent").out, drop)


def _material(name: str) -> Material:
    material = new_material(name, _surface)
    material.surface_render_method = "BLENDED"
    material.cycles.emission_sampling = "NONE"
    material.diffuse_color = (0.8, 0.85, 0.9, 0.3)
    return material


RAIN = Rain()
