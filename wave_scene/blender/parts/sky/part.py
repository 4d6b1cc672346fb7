"""The sky part. Its object is the sun lamp, and it drives the scene's world."""

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Light, Object, Scene
from mathutils import Matrix, Vector

from ....core.errors import WaveSceneError
from ....core.sky.light import SkyLight, sky_light
from ....core.sky.settings import SkySettings
from ...engine import pose_offset
from ...engine.frame import Frame
from ...engine.part import Part, Phase, is_newer
from ...engine.quiet import is_quiet
from ...lib.keyframes import set_unless_animated
from ...world import sky_uniforms, water
from ...world.atmosphere import Atmosphere
from . import shading, world


class Sky(Part[SkySettings], Atmosphere):
    name = "sky"
    label = "Sky"
    description = "Add a sky with its sun, clouds, haze and weather"
    icon = "LIGHT_SUN"
    settings_type = SkySettings
    saved_id = 6
    phase = Phase.ATMOSPHERE
    can_float = False

    def new_data(self) -> Light:
        return bpy.data.lights.new("Sun", "SUN")

    def build(self, obj: Object, scene: Scene) -> None:
        self.maintain(obj, Frame(scene))

    def maintain(self, obj: Object, frame: Frame) -> None:
        if obj.data.users - obj.data.use_fake_user > 1:
            obj.data = obj.data.copy()
        pose_offset.attach(obj)
        if world.is_free(frame.scene):
            world.install(frame.scene)

    def animate(self, obj: Object, frame: Frame) -> None:
        # If none renders, the world must still show one of them on this frame.
        _, in_use = (frame.offering(Sky) or frame.carrying(Sky))[0]
        if obj != in_use:
            if obj.data != in_use.data:
                set_unless_animated(obj.data, energy=0.0)
            if self.acts(obj, frame):
                raise WaveSceneError(
                    f"A scene has one sky, and '{in_use.name}' is in use. Delete one of them."
                )
            return
        pose_offset.check_steady(obj)
        settings = frame.settings(self, obj)
        light = sky_light(settings)
        _set_lamp(obj, light, frame)
        shown = frame.scene.world
        if shown is None or shown.library:
            return
        is_own = world.is_sky_world(shown)
        shading.write_sun(shown, light, is_lit=is_own or self.acts(obj, frame), has_dome=is_own)
        if is_own:
            shading.write_dome(shown, settings, frame.time, water.loop_seconds(frame))

    def weather(self, obj: Object, frame: Frame) -> float:
        return frame.settings(self, obj).weather


def _set_lamp(obj: Object, light: SkyLight, frame: Frame) -> None:
    lamp = obj.data
    energy = float(light.lamp.max())
    color = light.lamp / energy if energy else (1.0, 1.0, 1.0)
    set_unless_animated(lamp, energy=energy, angle=light.lamp_angle, color=color)
    pose = frame.rest_matrix(obj)
    aim = Vector(light.direction).to_track_quat("Z", "Y")
    offset = Matrix.LocRotScale(pose.translation, aim, [frame.metres] * 3) @ pose.inverted_safe()
    pose_offset.apply(obj, offset, frame)


SKY = Sky()


@persistent
def notice_deletion(scene: Scene, _depsgraph: Depsgraph) -> None:
    """A `depsgraph_update_post` handler: a part that is gone cannot tidy up after itself."""
    if is_quiet() or not sky_uniforms.has_any(scene.world) or scene.world.library:
        return
    frame = Frame(scene)
    if not (bpy.app.is_job_running("RENDER") or frame.objects(SKY) or any(map(is_newer, frame.all_objects))):
        world.release(scene)
