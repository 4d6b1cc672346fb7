"""The terrain part."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Collection, Mesh, Object, Scene

from ....core.terrain.settings import PROPORTIONS, TerrainSettings
from ....core.terrain.steps import Working, finished
from ...engine import revisions
from ...engine.frame import Frame
from ...engine.part import Part
from ...lib import meshes, versions
from ..plants import woods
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

    def creating(
        self,
        scene: Scene,
        collection: Collection,
        settings: TerrainSettings,
        location: Any,
        mesh: Mesh | None = None,
    ) -> Working[Object]:
        """As `create`, in steps. The mesh is made first, so that no half-made object is ever in the scene."""
        mesh = mesh or bpy.data.meshes.new(self.label)
        yield from geometry.build(mesh, settings, keep_edits=False)
        return _WithMesh(mesh).create(scene, collection, settings, location)

    def build(self, obj: Object, scene: Scene) -> None:
        finished(geometry.build(obj.data, self.read(obj), keep_edits=False))
        self._dress(obj, scene)

    def _dress(self, obj: Object, scene: Scene) -> None:
        revisions.touch(obj)
        material.ensure(obj, self.group(obj))
        settings = self.read(obj)
        woods.ensure(obj, settings)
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
        woods.ensure(obj, settings)

    def maintain(self, obj: Object, scene: Scene) -> None:
        settings = self.read(obj)
        if (
            settings.shape != "IMPORTED"
            and geometry.grid_shape(obj.data) != (settings.resolution,) * 2
            and geometry.has_records(obj.data)
        ):
            # The resolution was changed in Edit Mode.
            self.changed(obj, scene, "resolution")
        if settings.trees:
            woods.ensure(obj, settings)
        if any(curve.data_path.startswith("wave_scene.terrain.") for curve in versions.fcurves(obj)):
            meshes.mark_deforming(obj)
            meshes.lock_interface(scene)

    def animate(self, obj: Object, frame: Frame) -> None:
        settings = frame.settings(self, obj)
        if geometry.update(obj.data, settings):
            revisions.touch(obj)
        material.set_scales(obj, settings)


class _WithMesh(Terrain):
    """Creates a terrain round a mesh that is already built."""

    def __init__(self, mesh: Mesh) -> None:
        self.label, self._mesh = mesh.name, mesh

    def new_data(self) -> Mesh:
        return self._mesh

    def build(self, obj: Object, scene: Scene) -> None:
        self._dress(obj, scene)


TERRAIN = Terrain()
