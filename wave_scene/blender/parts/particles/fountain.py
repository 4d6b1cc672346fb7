"""The fountain part."""

import math

import numpy as np
from bpy.types import Object, Scene

from ....core.cache import cached
from ....core.particles import fountain
from ....core.particles.engine import Instant
from ....core.particles.fountain_settings import FountainSettings
from ...engine import motion_history
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import helper_objects, meshes
from ...lib.keyframes import Keyframes
from . import basin, materials, points

_PATH = "wave_scene.fountain."
_RIPPLE_SECONDS = 2.0

_memory = cached(2)(fountain.new_memory)


class Fountain(Part[FountainSettings]):
    name = "fountain"
    label = "Fountain"
    description = "Add a fountain of particles"
    icon = "PARTICLES"
    settings_type = FountainSettings
    saved_id = 5
    phase = Phase.PARTICLES
    writes_mesh = True

    def build(self, obj: Object, scene: Scene) -> None:
        settings = self.read(obj)
        points.build(obj, scene, self.built(obj).count, settings.count)
        materials.assign(obj, settings.look)
        basin.build(obj, settings.basin)

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        settings, built = self.read(obj), self.built(obj)
        if name == "count":
            points.build(obj, scene, built.count, settings.count)
        elif name == "look":
            materials.assign(obj, settings.look)
        elif name == "basin":
            basin.resize(obj, built.basin, settings.basin)

    def maintain(self, obj: Object, frame: Frame) -> None:
        points.maintain(obj)
        if (radius := self.group(obj).basin) and basin.KEY not in helper_objects.by_key(obj):
            basin.build(obj, radius)

    def animate(self, obj: Object, frame: Frame) -> None:
        settings, instant = frame.settings(self, obj), points.instant(frame)
        start, end = np.array(settings.color), np.array(settings.end_color)
        materials.set_colors(obj, start, start + (end - start) * settings.fade)
        if settings.basin:
            basin.animate(obj, 2 * math.pi * instant.cycles(_RIPPLE_SECONDS, 0.0)[1], settings.visible)
        if not settings.visible:
            points.hide(obj, settings.count)
            return
        keys = Keyframes(obj)
        keyed = {
            path.removeprefix(_PATH): values
            for path, curves in keys.curves.items()
            if path.startswith(_PATH) and (values := [point.co.y for point in curves[0].keyframe_points])
        }
        plan = fountain.plan_for(settings, keyed)
        history = None
        if plan.is_keyed or motion_history.is_moving(obj):
            history = _history(keys, frame, settings, plan, instant)
        drops = fountain.spray(settings, plan, instant, frame.fps, history, _memory(settings.count))
        is_steady = fountain.has_steady_radii(settings, plan)
        points.write(obj, *drops, f"{settings.size} {settings.look}" if is_steady else "")


def _history(
    keys: Keyframes, frame: Frame, settings: FountainSettings, plan: fountain.Plan, instant: Instant
) -> fountain.History:
    held = instant.held * frame.fps
    first = math.floor(held - fountain.longest_flight(settings, plan, instant, frame.fps)) - 1
    numbers = np.append(np.arange(first, math.ceil(held) + 2), frame.number)
    values = {}
    for name in ("lift", "spread"):
        if _PATH + name in keys.curves:
            past = keys.at(_PATH + name, numbers)
            # A change that is not keyed yet shows too.
            values[name] = np.maximum(past[:-1] + getattr(settings, name) - past[-1], 0)
    if motion_history.is_moving(keys.block):
        matrices = motion_history.world_matrices(keys.block, frame, numbers)
        starts = meshes.transformed(np.linalg.pinv(matrices[-1]), matrices[:-1, :3, 3])
        values |= {name: table for name, table in zip("xyz", starts.T, strict=True) if table.any()}
    return fountain.History(first, values)


FOUNTAIN = Fountain()
