"""The water part, of every kind."""

from collections.abc import Callable, Iterable, Mapping

from bpy.types import Object, Scene

from ....core.settings import declarations
from ....core.water.settings import WaterSettings
from ...engine import problems
from ...engine.frame import Frame
from ...engine.part import Input, Part, Phase
from ...lib import meshes
from ...world import ground, water
from . import classic, ocean, quality, topology
from .surfaces import ClassicSurface, OceanSurface, named


class Water(Part[WaterSettings], water.Water):
    name = "water"
    label = "Water"
    description = "Add an ocean or one of the classic water surfaces"
    icon = "MOD_OCEAN"
    settings_type = WaterSettings
    saved_id = 1
    phase = Phase.WATER_MESH
    writes_mesh = True
    can_float = False
    hidden_helpers = (quality.KEY,)

    def build(self, obj: Object, scene: Scene, *, keep_cuts: bool = False) -> None:
        settings = self.read(obj)
        topology.build(
            obj, topology.shape_of(self.built(obj)), topology.shape_of(settings), keep_cuts=keep_cuts
        )
        self.note_built(obj)
        meshes.lock_interface(scene)
        if self.is_ocean(obj):
            ocean.build(obj, settings)
        else:
            quality.remove(obj)
            classic.build(obj, settings)

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        if declarations(WaterSettings)[name].rebuilds:
            self.build(obj, scene, keep_cuts=True)

    def maintain(self, obj: Object, frame: Frame) -> None:
        if self.is_ocean(obj):
            quality.maintain(obj, self.read(obj))

    def before_render(self, obj: Object) -> None:
        if self.is_ocean(obj) and not obj.data.library:
            quality.update_twin(obj, self.built(obj))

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
        return self.group(obj).kind == "OCEAN"

    def loop_seconds(self, obj: Object) -> float:
        return self.group(obj).loop_seconds


WATER = Water()
