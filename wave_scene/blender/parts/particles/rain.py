"""The rain part: streaks around the scene's camera."""

import numpy as np
from bpy.types import Object, Scene

from ....core.particles import rain
from ....core.particles.rain import RainSettings
from ...engine import pose_offset
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import material_slots, meshes, stock
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from ...lib.uniforms import Uniform
from ...world import atmosphere
from ...world.haze import horizon_light
from . import points

_OPACITY = "opacity"
_COLOR = Uniform("wave_color", tint=3)
# The first vertex of the mesh alone tells whether it rains at all.
_IS_RAINING = "is_raining"


class Rain(Part[RainSettings]):
    name = "rain"
    label = "Rain"
    description = "Add rain that falls around the scene's camera"
    icon = "MATFLUID"
    settings_type = RainSettings
    saved_id = 7
    phase = Phase.PARTICLES
    writes_mesh = True
    can_float = False

    def build(self, obj: Object, scene: Scene) -> None:
        before, corners = 3 * self.built(obj).count, 3 * self.read(obj).count
        points.set_count(obj, before, corners, {_OPACITY: "FLOAT", _IS_RAINING: "FLOAT"}, has_faces=True)
        meshes.lock_interface(scene)
        material_slots.assign(obj.data, _surface)
        points.ensure_modifier(obj, _only_while_raining())
        obj.visible_shadow = obj.visible_diffuse = obj.visible_glossy = obj.visible_transmission = False

    def animate(self, obj: Object, frame: Frame) -> None:
        pose_offset.check_steady(obj)
        settings, mesh = frame.settings(self, obj), obj.data
        share = rain.amount(settings, atmosphere.weather(frame))
        _COLOR.write(obj, tint=settings.color)
        if share > 0:
            instant = points.instant(frame)
            corners, opacities = rain.streaks(
                settings, share, instant, _view(obj, frame), atmosphere.wind(frame)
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


def _view(obj: Object, frame: Frame) -> rain.View:
    """The camera as it is in the middle of the exposure; with no camera, it rains around `obj`."""
    matrix = frame.exposure.rest_matrix(frame.camera or obj)
    if frame.camera is None:
        return rain.View(matrix.translation[:])
    return rain.View(matrix.translation[:], (-matrix.col[2].xyz.normalized())[:])


@node_group("Wave Scene Rain", "Geometry")
def _only_while_raining(graph: Graph) -> None:
    mesh = graph.input("Geometry", "Geometry")
    flags = graph.node("GeometryNodeInputNamedAttribute", {"Name": _IS_RAINING}).out
    is_raining = graph.node("GeometryNodeSampleIndex", {"Geometry": mesh, "Value": flags}).out
    shown = graph.node("GeometryNodeSwitch", {"Switch": is_raining, "True": mesh}, input_type="GEOMETRY")
    graph.output("Geometry", shown.out, "Geometry")


@stock.material("Wave Scene Rain", surface_render_method="BLENDED", diffuse_color=(0.8, 0.85, 0.9, 0.3))
def _surface(graph: Graph) -> Socket:
    """A drop shows the sky around it. Taking that from the horizon is far cheaper than lighting it."""
    sky = horizon_light(graph) * 1.8
    light = graph.mix(sky.z.math("GREATER_THAN", 0.0), (0.7, 0.7, 0.7), sky)
    drop = graph.node("Emission", {"Color": light * _COLOR.read(graph).tint}).out
    return graph.mix(graph.attribute(_OPACITY)["Fac"], graph.node("BsdfTransparent").out, drop)


RAIN = Rain()
