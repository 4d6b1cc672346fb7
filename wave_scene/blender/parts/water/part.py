"""The water part, of every kind."""

from collections.abc import Callable, Iterable, Mapping

from bpy.types import Object, Scene

from ....core.settings import declarations, following_kind
from ....core.water.kinds import SPECTRAL
from ....core.water.settings import WaterSettings
from ...engine import problems
from ...engine.frame import Frame
from ...engine.part import Input, Part, Phase
from ...lib import meshes, startup_file
from ...world import ground, water
from . import backdrop, basin, classic, ocean, optics, quality, submerged, topology
from .surfaces import ClassicSurface, OceanSurface, named


class Water(Part[WaterSettings], water.Water):
    name = "water"
    label = "Water"
    description = "Add an ocean, a pool or one of the classic water surfaces"
    icon = "MOD_OCEAN"
    settings_type = WaterSettings
    saved_id = 1
    phase = Phase.WATER_MESH
    writes_mesh = brings_spray = True
    can_float = False
    hidden_helpers = (quality.KEY,)

    def build(self, obj: Object, scene: Scene, *, keep_cuts: bool = False) -> None:
        settings, before = self.read(obj), self.built(obj)
        basin.check_removal(obj, settings)
        if settings.is_spectral and not (before.is_spectral and obj.data.vertices):
            startup_file.allow_clear_water(scene)
        topology.build(obj, topology.shape_of(before), topology.shape_of(settings), keep_cuts=keep_cuts)
        basin.fit(obj, settings)
        self.note_built(obj)
        meshes.lock_interface(scene)
        if self.is_ocean(obj):
            ocean.build(obj, settings)
        else:
            quality.remove(obj)
            optics.release_shadow(obj)
            classic.build(obj, settings)

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        earlier_kind = self.built(obj).kind
        if declarations(WaterSettings)[name].rebuilds:
            self.build(obj, scene, keep_cuts=True)
        for other, value in following_kind(self.read(obj), earlier_kind).items():
            setattr(self.group(obj), other, value)

    def maintain(self, obj: Object, frame: Frame) -> None:
        if self.is_ocean(obj):
            quality.maintain(obj, self.read(obj))
            basin.fit(obj, self.read(obj))
            optics.fit_shadow(obj)

    def before_render(self, obj: Object, scene: Scene) -> None:
        if self.is_ocean(obj) and not obj.data.library:
            quality.update_twin(obj, self.built(obj))
            quality.set_backdrop(obj, is_needed=self.built(obj).is_endless and backdrop.is_needed(scene))
            optics.fit_shadow(obj)

    def after_render(self, obj: Object) -> None:
        if self.is_ocean(obj):
            submerged.look_everywhere(obj)

    def inputs(self, obj: Object, frame: Frame) -> Iterable[Input]:
        bed, followed = named(obj, "terrain", frame), named(obj, "follow", frame)
        return [*ground.inputs(frame, *filter(None, [bed])), *map(Input, filter(None, [followed]))]

    def steps(self) -> Mapping[Phase, Callable[[Frame], None]]:
        return {Phase.WATER_STATE: self._settle_all, Phase.WATER_MESH: self.animate_all}

    def _settle_all(self, frame: Frame) -> None:
        for obj in frame.objects(self):
            with problems.contained(obj, "state", self.name):
                water.surface_of(obj, frame)
        ocean.wet_the_ground(frame)

    def animate(self, obj: Object, frame: Frame) -> None:
        if self.is_ocean(obj):
            ocean.animate(obj, water.surface_of(obj, frame), frame)
        else:
            classic.animate(obj, frame.settings(self, obj), frame)

    def render_twin(self, obj: Object) -> Object | None:
        return quality.render_twin(obj)

    def renders_twin(self, obj: Object) -> bool:
        return quality.renders_twin(obj)

    def surface(self, obj: Object, frame: Frame) -> water.Surface:
        return (OceanSurface if self.is_ocean(obj) else ClassicSurface)(obj, frame, frame.settings(self, obj))

    def is_ocean(self, obj: Object) -> bool:
        return self.group(obj).kind in SPECTRAL["kind"]

    def loop_seconds(self, obj: Object) -> float:
        return self.group(obj).loop_seconds


WATER = Water()
