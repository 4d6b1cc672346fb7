"""The lit cube part, with three of Blender's lights as its children."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Vector

from ....core import lit_cube
from ....core.lit_cube import LitCubeSettings
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import helper_objects, material_slots, meshes, stock, user_data, versions
from ...lib.keyframes import set_unless_animated
from ...lib.nodes import Graph, Socket
from ...lib.uniforms import Uniform
from ...world.haze import with_haze

_LIGHTS = {"Point Light": "POINT", "Spot Light": "SPOT", "Directional Light": "SUN"}
_RESPONSE = Uniform("wave_response", ambient=3, specular=1)
# The constant, linear and quadratic terms of the distance that divide a light's power.
_FALLOFF = Uniform("wave_falloff", terms=3, reach=1)
_INVERSE_SQUARE = (0.0, 0.0, 1.0)


class LitCube(Part[LitCubeSettings]):
    name = "lit_cube"
    label = "Lit Cube"
    description = "Add a white cube with point, spot, directional and ambient lights"
    icon = "CUBE"
    settings_type = LitCubeSettings
    saved_id = 4
    phase = Phase.BODIES
    writes_mesh = True

    def build(self, obj: Object, scene: Scene) -> None:
        meshes.lock_interface(scene)
        corners, triangles = lit_cube.cube()
        if not user_data.restore_shape(obj, corners, triangles.ravel()):
            meshes.fill(obj.data, corners, triangles)
        self.changed(obj, scene, "smooth")
        material_slots.assign(obj.data, _surface)
        self.maintain(obj, Frame(scene))

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        if name == "smooth":
            user_data.refuse_in_edit_mode(obj)
            meshes.add_attribute(obj.data, "sharp_face", "BOOLEAN", "FACE")
            is_flat = meshes.read(obj.data, "sharp_face")
            is_flat[: len(lit_cube.cube()[1])] = not self.group(obj).smooth
            meshes.write(obj.data, "sharp_face", is_flat)
            obj.data.update()

    def maintain(self, obj: Object, frame: Frame) -> None:
        for key in _LIGHTS:
            light = helper_objects.ensure(obj, key, lambda name: bpy.data.lights.new(name, _LIGHTS[name]))
            if _LIGHTS[key] != "SUN" and _driving_object(light.data) != light:
                _set_up_falloff(light)

    def deforms(self, obj: Object) -> bool:
        return False

    def animate(self, obj: Object, frame: Frame) -> None:
        settings, lights = frame.settings(self, obj), helper_objects.by_key(obj)
        ambient = settings.ambient_color if settings.ambient else (0.0, 0.0, 0.0)
        # Blender's lights fall off with the square of a distance in the scene's units.
        area = frame.metres**-2
        _RESPONSE.write(obj, ambient=ambient, specular=settings.specular)
        if light := lights.get("Point Light"):
            # EEVEE knows only the inverse square, so the power is that which is right at the cube's middle.
            terms = settings.point_attenuation if any(settings.point_attenuation) else _INVERSE_SQUARE
            gain = lit_cube.gain(terms, max(math.hypot(*settings.point_position), 1.0))
            set_unless_animated(light, location=settings.point_position)
            set_unless_animated(
                light.data,
                color=settings.point_color,
                energy=settings.point_power * gain * settings.point * area,
            )
            _set_falloff(light, [term * gain for term in terms], settings.point_range, frame.metres)
        if light := lights.get("Spot Light"):
            set_unless_animated(
                light, location=settings.spot_position, rotation_euler=_aim(settings.spot_direction)
            )
            set_unless_animated(
                light.data, color=settings.spot_color, energy=settings.spot_power * settings.spot * area
            )
            outer = max(settings.spot_outer, math.radians(1))
            set_unless_animated(
                light.data, spot_size=outer, spot_blend=lit_cube.spot_blend(settings.spot_inner, outer)
            )
            _set_falloff(light, _INVERSE_SQUARE, settings.spot_range, frame.metres)
        if light := lights.get("Directional Light"):
            set_unless_animated(light, rotation_euler=_aim(settings.directional_direction))
            strength = settings.directional_strength * settings.directional
            set_unless_animated(light.data, color=settings.directional_color, energy=strength)


def _aim(direction: Sequence[float]) -> tuple[float, ...]:
    return Vector(direction).to_track_quat("-Z", "Y").to_euler()[:]


def _set_falloff(light: Object, terms: Sequence[float], reach: float, metres: float) -> None:
    constant, linear, quadratic = terms
    _FALLOFF.write(light, terms=(constant / metres**2, linear / metres, quadratic), reach=reach / metres)
    set_unless_animated(light.data, cutoff_distance=reach / metres)


def _driving_object(data: Any) -> Object | None:
    animation = data.node_tree and data.node_tree.animation_data
    return animation.drivers[0].driver.variables[0].targets[0].id if animation and animation.drivers else None


def _set_up_falloff(light: Object) -> None:
    """Nodes for Cycles. A light's nodes cannot read a uniform, so plain drivers bring its numbers in."""
    _FALLOFF.write(light, terms=_INVERSE_SQUARE, reach=light.data.cutoff_distance)
    light.data.use_custom_distance = True
    graph = Graph(versions.empty_node_tree(light.data))
    graph.tree.animation_data_clear()
    values = []
    for index, label in enumerate(("Constant", "Linear", "Quadratic", "Range")):
        values.append(graph.node("Value", label=label).out)
        driver = values[-1].socket.driver_add("default_value").driver
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id, target.data_path = light, f'["{_FALLOFF.name}"][{index}]'
    constant, linear, quadratic, reach = values
    distance = graph.node("LightPath")["Ray Length"]
    gain = distance * distance / (constant + (linear + quadratic * distance) * distance)
    emission = graph.node("Emission", {"Color": 1.0, "Strength": gain * distance.math("LESS_THAN", reach)})
    graph.node("OutputLight", {"Surface": emission.out})
    graph.arrange()


@stock.material("Wave Scene Lit Cube")
def _surface(graph: Graph) -> Socket:
    response = _RESPONSE.read(graph)
    inputs = {"Base Color": 1.0, "Roughness": 0.3, "Specular IOR Level": response.specular}
    return with_haze(
        graph,
        graph.node(
            "BsdfPrincipled", inputs | {"Emission Color": response.ambient, "Emission Strength": 1.0}
        ).out,
    )


LIT_CUBE = LitCube()
