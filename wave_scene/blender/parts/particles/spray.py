"""The spray part: whitewater from the sea itself and from the things in it, on every ocean and pool."""

import numpy as np
from bpy.types import Object, Scene

from ....core.arrays import singles
from ....core.whitewater import breakers, cliffs, crests, drops, hulls, jets, splashes, strikes
from ....core.whitewater.jets import Clumps, Jets
from ....core.whitewater.settings import SpraySettings
from ...engine import editing, pose_offset
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import meshes, startup_file
from ...lib.datablocks import key_of, stamp
from ...world import bodies, water
from ...world.lod_center import pixel_angle
from . import points, whitewater

_IS_FLYING = "_wave_has_spray"
# The key of one that the user did not ask for by name. It gives way to any that they add.
_STAND_IN = "Spray"
# Where there is no camera.
_USUAL_DISTANCE = 15.0
_OF_THE_SEA = (crests.from_crests, breakers.from_breakers, cliffs.from_cliffs)


class Spray(Part[SpraySettings]):
    name = "spray"
    label = "Spray"
    description = "Add whitewater from breaking crests, surf, cliffs, boats, obstacles and splashes"
    icon = "OUTLINER_OB_POINTCLOUD"
    settings_type = SpraySettings
    saved_id = 8
    phase = Phase.PARTICLES
    writes_mesh = True
    can_float = False

    def build(self, obj: Object, scene: Scene) -> None:
        count = self.read(obj).count
        points.set_count(obj, self.built(obj).count, count, whitewater.ATTRIBUTES, has_faces=False)
        meshes.lock_interface(scene)
        startup_file.allow_mist(scene)
        if points.ensure_modifier(obj, whitewater.nodes()):
            # Rays that gather light pass through, and stand in for the light that drops hand on.
            obj.visible_diffuse = False
        whitewater.paint(obj)
        whitewater.write(obj, count)
        obj.data[_IS_FLYING] = False

    def offer(self, scene: Scene) -> None:
        """Add one beside the water, if the scene has something in that and no spray."""
        frame = Frame(scene)
        if frame.objects(self) or not (frame.carrying(bodies.Buoyancy) or frame.carrying(bodies.Obstruction)):
            return
        for part, obj in frame.carrying(water.Water):
            if part.is_ocean(obj) and not obj.wave_scene.is_baked:
                homes = (
                    item
                    for item in obj.users_collection
                    if item.is_editable and item in scene.collection.children_recursive
                )
                stamp(
                    editing.add(self, scene, next(homes, scene.collection), SpraySettings(crests=False)),
                    _STAND_IN,
                )
                return

    def maintain(self, obj: Object, frame: Frame) -> None:
        whitewater.maintain(obj)

    def animate(self, obj: Object, frame: Frame) -> None:
        pose_offset.check_steady(obj)
        # All the times of one picture have the same clumps, which fly on while the shutter is open.
        held = frame.exposure
        settings = held.settings(self, obj)
        is_replaced = key_of(obj) == _STAND_IN and any(
            not key_of(other) and self.acts(other, held) for other in frame.objects(self)
        )
        clumps = _clumps(settings, held) if settings.amount and not is_replaced else None
        if clumps:
            distances = np.full(len(clumps.keys), _USUAL_DISTANCE)
            if held.camera:
                offsets = clumps.positions - singles(held.rest_matrix(held.camera).translation)
                distances = np.sqrt((offsets * offsets).sum(axis=1))
            sizes = drops.drops_in(clumps, settings.size, distances * pixel_angle(held))
            clumps.positions += clumps.velocities * (frame.time - held.time)
            if frame.is_render and not frame.is_picture:
                # An export gets a point for each clump.
                clumps.mists[:], sizes[1][:] = 0, 1
            whitewater.write(obj, settings.count, clumps, *sizes, to_own=frame.matrix(obj).inverted_safe())
        elif obj.data.get(_IS_FLYING):
            whitewater.write(obj, settings.count)
        obj.data[_IS_FLYING] = bool(clumps)


def _jets(surface: water.Surface, settings: SpraySettings, frame: Frame) -> list[Jets]:
    sea, (vessels, impacts) = surface.sea, bodies.stirring(surface.obj, frame)
    found = [jets for vessel in vessels for jets in hulls.from_hull(vessel, sea)]
    found += [jets for impact in impacts for jets in splashes.from_impact(impact, sea)]
    if surface.has_wind:
        viewer, obstacles = surface.viewer(), bodies.obstruction().in_the_way(surface.obj, frame)
        moored = (item for item, way in zip(obstacles.moving, obstacles.ways, strict=True) if not way)
        found += strikes.from_obstacles((*obstacles.fixed, *moored), sea, viewer)
        if settings.crests and surface is water.open_sea(frame):
            for some in (batch for source in _OF_THE_SEA for batch in source(sea, viewer)):
                some.amounts *= surface.covers(some.roots.real, some.roots.imag)
                found.append(some)
    return found


def _clumps(settings: SpraySettings, frame: Frame) -> Clumps | None:
    found = [
        jets.clumps_of(batches, jets.wind_over(surface.sea), settings.seed)
        for surface in water.surfaces(frame)
        if surface.sea and (batches := _jets(surface, settings, frame))
    ]
    if not found:
        return None
    clumps = drops.thinned(Clumps.joined(found), settings.count)
    clumps.amounts *= settings.amount
    clumps.mists *= min(settings.amount, 2.0)
    return clumps


SPRAY = Spray()
