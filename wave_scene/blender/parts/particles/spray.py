"""The spray part: drops from the breaking crests of the scene's ocean, and from cliffs and bows in it."""

from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ....core.particles import bursts, spray
from ....core.particles.spray import Drops, SpraySettings
from ...engine import pose_offset
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import meshes
from ...world import water
from ...world.bodies import buoyancy
from . import materials, points

_IS_FLYING = "_wave_has_spray"
_WHITE = (0.9, 0.93, 0.95)


class Spray(Part[SpraySettings]):
    name = "spray"
    label = "Spray"
    description = (
        "Add spray from the ocean's breaking crests, from cliffs, and from the bows of moving floaters"
    )
    icon = "OUTLINER_OB_POINTCLOUD"
    settings_type = SpraySettings
    saved_id = 8
    phase = Phase.PARTICLES
    writes_mesh = True
    can_float = False

    def build(self, obj: Object, scene: Scene) -> None:
        count = self.read(obj).count
        points.build(obj, scene, self.built(obj).count, count)
        materials.assign(obj, "WATER")
        materials.set_colors(obj, _WHITE, _WHITE)
        points.hide(obj, count)
        obj.data[_IS_FLYING] = False

    def maintain(self, obj: Object, frame: Frame) -> None:
        points.maintain(obj)

    def animate(self, obj: Object, frame: Frame) -> None:
        pose_offset.check_steady(obj)
        settings = frame.settings(self, obj)
        ocean = water.open_sea(frame)
        batches = _batches(settings, ocean, frame) if ocean else []
        if batches or obj.data.get(_IS_FLYING):
            positions = np.zeros((settings.count, 3), np.float32)
            radii, ages = np.zeros((2, settings.count), np.float32)
            for first, drops in batches:
                slots = slice(first, first + len(drops.ages))
                positions[slots] = meshes.transformed(frame.matrix(obj).inverted_safe(), drops.positions)
                radii[slots], ages[slots] = drops.sizes * settings.size, drops.ages
            points.write(obj, positions, radii, ages)
            obj.data[_IS_FLYING] = bool(batches)


def _batches(settings: SpraySettings, surface: water.Surface, frame: Frame) -> list[tuple[int, Drops]]:
    """The drops in the air, each batch with the first vertex that it fills."""
    sea = surface.sea
    instant = replace(points.instant(frame), loop_seconds=sea.state.loop_seconds)
    for_crests, for_cliffs = spray.split(settings.count)
    batches = []
    viewer = surface.viewer()
    for first, count, source in (
        (0, for_crests, spray.from_crests),
        (for_crests, for_cliffs, bursts.from_cliffs),
    ):
        if drops := source(settings, count, sea, instant, viewer):
            drops.sizes *= surface.covers(*drops.positions[:, :2].T)
            batches.append((first, drops))
    if group := buoyancy().afloat_on(surface.obj, frame):
        # A hull keeps its share while it stops, so that the other hulls' drops do not change.
        movers, for_bows = group.movers(frame), np.arange(for_crests + for_cliffs, settings.count)
        for index, path in group.paths(frame, sea.state.loop_seconds).items():
            slots = np.array_split(for_bows, len(movers))[movers.index(index)]
            if len(slots):
                body, height = group.batch.bodies.bodies[index], group.poses.pivots[index, 2]
                batches.append(
                    (int(slots[0]), spray.from_bow(settings, slots, sea, instant, body, path, height))
                )
    return batches


SPRAY = Spray()
