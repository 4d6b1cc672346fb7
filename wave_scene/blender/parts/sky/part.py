"""The sky part. Its object is the sun lamp, and it drives the scene's world."""

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Light, Object, Scene
from mathutils import Matrix, Vector

from ....core.errors import WaveSceneError
from ....core.sky.clouds import drift
from ....core.sky.light import SkyLight, sky_light
from ....core.sky.settings import SkySettings
from ...engine import pose_offset
from ...engine.frame import NEWER, Frame
from ...engine.part import Part, is_quiet
from ...world import sky_uniforms, water
from . import world


class Sky(Part[SkySettings]):
    name = "sky"
    label = "Sky"
    description = "Add a sky with its sun, clouds, haze and weather"
    icon = "LIGHT_SUN"
    settings_type = SkySettings

    def new_data(self) -> Light:
        return bpy.data.lights.new("Sun", "SUN")

    def build(self, obj: Object, scene: Scene) -> None:
        self.maintain(obj, scene)

    def maintain(self, obj: Object, scene: Scene) -> None:
        if obj.data.users - obj.data.use_fake_user > 1:
            obj.data = obj.data.copy()
        pose_offset.attach(obj)
        if world.is_free(scene):
            world.install(scene)

    def animate(self, obj: Object, frame: Frame) -> None:
        first = frame.objects(self.role)[0]
        if obj != first:
            if obj.data != first.data and obj.data.energy:
                obj.data.energy = 0.0
            raise WaveSceneError(f"A scene has one sky, and '{first.name}' is in use. Delete one of them.")
        pose_offset.check_steady(obj)
        settings = frame.settings(self, obj)
        light = sky_light(settings)
        _set_lamp(obj, light, frame)
        shown = frame.scene.world
        if shown is None or shown.library:
            return
        if world.is_sky_world(shown):
            clouds = drift(settings, frame.time, water.loop_seconds(frame))
            sky_uniforms.write(shown, sky_uniforms.of_sky(settings) | {"drift": clouds})
        else:
            sky_uniforms.write(shown, sky_uniforms.of_sun(light))


def _set_lamp(obj: Object, light: SkyLight, frame: Frame) -> None:
    """Writes only what differs, as any write makes EEVEE draw its shadows again."""
    lamp = obj.data
    energy = float(light.lamp.max())
    color = light.lamp / energy if energy else (1.0, 1.0, 1.0)
    if Vector((lamp.energy, lamp.angle, *lamp.color))[:] != Vector((energy, light.lamp_angle, *color))[:]:
        lamp.energy, lamp.angle, lamp.color = energy, light.lamp_angle, color
    pose = pose_offset.own_pose(obj, frame)
    aim = Vector(light.direction).to_track_quat("Z", "Y")
    offset = Matrix.LocRotScale(pose.translation, aim, None) @ pose.inverted_safe()
    constraint = pose_offset.constraint_of(obj)
    if constraint and constraint.inverse_matrix != offset:
        pose_offset.apply(obj, offset)


SKY = Sky()


@persistent
def notice_deletion(scene: Scene, _depsgraph: Depsgraph) -> None:
    """A `depsgraph_update_post` handler: a part that is gone cannot tidy up after itself."""
    if is_quiet() or not sky_uniforms.has_any(scene.world) or scene.world.library:
        return
    frame = Frame(scene)
    if not (bpy.app.is_job_running("RENDER") or frame.objects(SKY.role) or frame.objects(NEWER)):
        world.release(scene)
