"""The floating part. It is no role: any object can have its settings, one of another part too."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ....core.errors import WaveSceneError
from ....core.floating.settings import FloaterSettings
from ...engine import pose_offset, problems
from ...engine.frame import Frame
from ...engine.part import Input, Part, Phase
from ...world import bodies
from ...world.wetness import set_waterline
from . import courses, hulls, instances, rest_pose, rigs
from .afloat import Afloat, Rider, launch
from .members import SOLID_TYPES, contents, instanced, leads, members

_SPLASH_HEIGHT = 0.2
_STILL = Matrix.Identity(4).freeze()


class Floater(Part[FloaterSettings], bodies.Buoyancy):
    name = "floater"
    label = "Floating"
    description = "Float the selected objects on the water, by the volume that they displace"
    icon = "MOD_FLUIDSIM"
    settings_type = FloaterSettings
    phase = Phase.BODIES

    def applies_to(self, obj: Object) -> bool:
        return obj.is_property_set("wave_scene") and obj.wave_scene.floater.enabled

    def make_float(self, obj: Object, scene: Scene, settings: FloaterSettings) -> None:
        self.write(obj, settings)
        self.build(obj, scene)

    def build(self, obj: Object, scene: Scene) -> None:
        if self.group(obj).enabled:
            if not obj.wave_scene.format_version:
                # Ticked by hand. A value that was never stored would follow a later release's default.
                self.write(obj, self.read(obj))
            self.maintain(obj, Frame(scene))
        else:
            problems.clear_part(obj, self.name)
            pose_offset.detach(obj)
            hulls.discard(obj)
            set_waterline(obj, None)

    def maintain(self, obj: Object, frame: Frame) -> None:
        if obj.instance_collection:
            obj[instances.DECIDED] = True
        if obj not in leads(frame):
            self.measure(obj, frame)
        pose_offset.attach(obj)

    def maintain_scene(self, frame: Frame) -> None:
        """An instance of a floater floats too."""
        for obj in frame.instancers if frame.objects(self) else ():
            inner = instances.floaters_in(obj, frame)
            if not inner or obj.library or instances.DECIDED in obj or pose_offset.has_offset(obj):
                continue
            with problems.contained(obj, "upkeep", self.name):
                if not instances.is_in_place(obj, frame):
                    self.make_float(obj, frame.scene, self.read(inner[0]))

    def measure(self, obj: Object, frame: Frame) -> None:
        # Its keyframes may roll it over, so it stays the way up that it was when it began to float.
        hulls.update(obj, frame, rest_pose.is_turned_by_animation(obj, rigs.carrier_of(obj, frame)))

    def inputs(self, obj: Object, frame: Frame) -> Iterable[Input]:
        return rigs.inputs_of(obj, frame)

    def measured(self, obj: Object, frame: Frame) -> Iterable[Object]:
        group = members(obj, frame)
        return [*group, *instanced(group)]

    def acts(self, obj: Object, frame: Frame) -> bool:
        """A hidden hull may carry a detailed boat, and an empty shows nothing by itself."""
        if frame.instancers and obj in instances.only_instanced(frame):
            return False
        if obj.type in SOLID_TYPES and frame.renders(obj):
            return True
        return any(
            (member.type in SOLID_TYPES or contents(member)) and frame.renders(member)
            for member in members(obj, frame)
        )

    def afloat_on(self, water: Object, frame: Frame) -> list[bodies.Afloat]:
        return [*self._afloat(frame).get((water, True), ())]

    def waterlines(self, frame: Frame) -> dict[Object, float]:
        found: dict[Object, float] = {}
        for group in chain(*self._afloat(frame).values()):
            # What is sunk or stranded has the water's own level, and not that of its waterplane.
            levels = np.where(group.poses.is_afloat, group.poses.pivots[:, 2], group.levels).tolist()
            found.update(zip(group.objects, levels, strict=True))
        return found | {obj: found[lead] for obj, lead in leads(frame).items() if lead in found}

    def seconds_back(self, obj: Object) -> float:
        body = rest_pose.body_of(obj)
        return courses.seconds_needed(2 * body.radius) if body else 0.0

    def _afloat(self, frame: Frame) -> dict[tuple[Object, bool], list[Afloat]]:
        return frame.memo("afloat", lambda: launch(self._riders(frame), frame))

    def _riders(self, frame: Frame) -> list[Rider]:
        riders, pieces, instancers = [], leads(frame), set(frame.instancers)
        for obj in frame.objects(self):
            if obj in pieces:
                continue
            try:
                if obj in instancers:
                    instances.check_single(obj, frame)
                carrier = rigs.carrier_of(obj, frame)
                if resting := rest_pose.rest_pose_of(obj, carrier, frame):
                    may_move = resting.is_driven and courses.may_move(obj, carrier)
                    riders.append(Rider(obj, carrier, resting, self.acts(obj, frame), may_move))
            except WaveSceneError as error:
                problems.report(obj, error, "state", self.name)
            else:
                problems.clear(obj, "state", self.name)
        return riders

    def animate_all(self, frame: Frame) -> None:
        try:
            groups = self._afloat(frame)
        except Exception as error:
            for obj in frame.objects(self):
                problems.report(obj, error, "state", self.name)
            return
        with_role = {obj for obj, entry in frame.listed if entry.parts and entry.parts[0].saved_id}
        offsets, waterlines = (
            {},
            self.waterlines(frame) if with_role.intersection(frame.objects(self)) else {},
        )
        for group in chain(*groups.values()):
            offsets.update(zip(group.objects, group.offsets(frame), strict=True))
        pieces = leads(frame)
        for obj, lead in pieces.items():
            if lead in offsets and lead not in pieces and not pose_offset.has_offset(obj.parent):
                offsets[obj] = offsets[lead]
        for obj in offsets.keys() & frame.instancers:
            offsets[obj] = instances.without_inherited(obj, offsets[obj], offsets, frame)
        for obj in frame.objects(self):
            if obj not in frame.baked:
                pose_offset.apply(obj, offsets.get(obj, _STILL), frame)
                if obj in with_role:
                    set_waterline(obj, waterlines.get(obj), _SPLASH_HEIGHT)


FLOATER = Floater()
