"""The terrain part."""

from dataclasses import replace

from bpy.types import Object, Scene

from ...core.terrain.settings import PROPORTIONS, TerrainSettings
from ...core.terrain.steps import finished
from .. import meshes, revisions, versions
from ..frame import Frame
from ..part import Part
from . import geometry, material, physics


def with_usual_proportions(settings: TerrainSettings) -> TerrainSettings:
    """Sizes that the user has left at those of one shape become those of the shape now chosen."""
    is_usual = any(settings == replace(settings, **usual) for usual in PROPORTIONS.values())
    return replace(settings, **PROPORTIONS.get(settings.shape, {})) if is_usual else settings


class Terrain(Part[TerrainSettings]):
    name = "terrain"
    label = "Terrain"
    description = "Add an eroded island, mountains, hills, a canyon or a lake bed"
    icon = "RNDCURVE"
    settings_type = TerrainSettings
    writes_mesh = True

    def build(self, obj: Object, scene: Scene) -> None:
        finished(geometry.build(obj.data, self.read(obj), keep_edits=False))
        self.dress(obj, scene)

    def dress(self, obj: Object, scene: Scene) -> None:
        """Everything but the mesh."""
        revisions.touch(obj)
        material.ensure(obj, self.group(obj))
        settings = self.read(obj)
        physics.set_holes(obj, settings.holes)
        if settings.collider:
            physics.set_collider(obj, scene, True)

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        if name == "shape":
            self.write(obj, with_usual_proportions(self.read(obj)))
        settings = self.read(obj)
        if name in ("blend", "atlas", "tile_count", "type_map"):
            material.ensure(obj, self.group(obj))
        elif name == "holes":
            physics.set_holes(obj, settings.holes)
        elif name == "collider":
            physics.set_collider(obj, scene, settings.collider)
        elif obj.mode != "EDIT" and not geometry.fits(obj.data, settings):
            finished(geometry.build(obj.data, settings, keep_edits=True))
            revisions.touch(obj)

    def maintain(self, obj: Object, scene: Scene) -> None:
        if any(curve.data_path.startswith("wave_scene.terrain.") for curve in versions.fcurves(obj)):
            meshes.mark_deforming(obj)
            meshes.lock_interface(scene)

    def animate(self, obj: Object, frame: Frame) -> None:
        settings = frame.settings(self, obj)
        if geometry.update(obj.data, settings):
            revisions.touch(obj)
        material.set_scales(obj, settings)


TERRAIN = Terrain()
