"""The terrain part."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Collection, Mesh, Object, Scene

from ....core.errors import WouldLoseWorkError
from ....core.terrain.settings import PROPORTIONS, TerrainSettings
from ....core.terrain.steps import Working, finished
from ...engine import editing, revisions
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import meshes, rigid_bodies, user_data
from ...lib.keyframes import is_animated
from ...world import ground
from . import geometry, holes, material, records


def with_usual_proportions(settings: TerrainSettings) -> TerrainSettings:
    """Sizes that the user has left at those of one shape become those of the shape now chosen."""
    is_usual = any(settings == replace(settings, **usual) for usual in PROPORTIONS.values())
    return replace(settings, **PROPORTIONS.get(settings.shape, {})) if is_usual else settings


class Terrain(Part[TerrainSettings], ground.Ground):
    name = "terrain"
    label = "Terrain"
    description = "Add an eroded island, mountains, hills, a canyon or a lake bed"
    icon = "RNDCURVE"
    settings_type = TerrainSettings
    saved_id = 2
    phase = Phase.GROUND
    writes_mesh = True
    can_float = False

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
        yield from geometry.build(mesh, settings)
        return editing.add(_WithMesh(mesh), scene, collection, settings, location)

    def build(self, obj: Object, scene: Scene) -> None:
        finished(geometry.build(obj.data, self.read(obj), obj))
        self._dress(obj, scene)

    def _dress(self, obj: Object, scene: Scene) -> None:
        revisions.touch(obj)
        material.ensure(obj, self.group(obj))
        settings = self.read(obj)
        holes.set_holes(obj, settings.holes)
        if settings.collider:
            rigid_bodies.set_collider(obj, scene, True)

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        settings = with_usual_proportions(self.read(obj)) if name == "shape" else self.read(obj)
        if obj.mode == "EDIT" and self.built(obj) != self.read(obj):
            user_data.refuse_in_edit_mode(obj)
        if name in ("blend", "atlas", "tile_count", "type_map"):
            material.ensure(obj, self.group(obj))
        elif name == "holes":
            holes.set_holes(obj, settings.holes)
        elif name == "collider":
            rigid_bodies.set_collider(obj, scene, settings.collider)
        elif obj.mode != "EDIT" and not geometry.fits(obj.data, settings):
            self._triangulate(obj, settings)
        if name == "shape":
            self.write(obj, settings)

    def _triangulate(self, obj: Object, settings: TerrainSettings) -> None:
        try:
            user_data.refuse_if_numbered(obj)
            finished(geometry.build(obj.data, settings, obj, keep_edits=True))
        except WouldLoseWorkError:
            # Triangles that were fitted to other landforms still make a terrain.
            if self.built(obj) != self.read(obj):
                raise
        revisions.touch(obj)

    def maintain(self, obj: Object, frame: Frame) -> None:
        if self.deforms(obj):
            meshes.mark_deforming(obj)
            meshes.lock_interface(frame.scene)

    def prepare(self, obj: Object, frame: Frame) -> None:
        """Its modifiers must see this frame's heights before the water reads their result."""
        if obj.animation_data:
            self._write_heights(obj, frame)

    def animate(self, obj: Object, frame: Frame) -> None:
        self._write_heights(obj, frame)
        material.set_scales(obj, frame.settings(self, obj))

    def _write_heights(self, obj: Object, frame: Frame) -> None:
        if geometry.update(obj.data, frame.settings(self, obj)):
            revisions.touch(obj)

    def measured(self, obj: Object, frame: Frame) -> Iterable[Object]:
        return (obj,)

    def deforms(self, obj: Object) -> bool:
        return is_animated(obj, self.path)

    def unsaveable(self, obj: Object) -> str:
        return "imported terrain" if self.group(obj).shape == "IMPORTED" else ""

    def grid_shape(self, obj: Object) -> tuple[int, int]:
        return records.grid_shape(obj.data)

    def vegetation(self, obj: Object) -> ground.Vegetation:
        settings = self.group(obj)
        return ground.Vegetation(
            settings.trees, settings.conifers, material.type_map_of(obj), settings.corals
        )


class _WithMesh(Terrain):
    """Creates a terrain round a mesh that is already built."""

    def __init__(self, mesh: Mesh) -> None:
        self.label, self._mesh = mesh.name, mesh

    def new_data(self) -> Mesh:
        return self._mesh

    def build(self, obj: Object, scene: Scene) -> None:
        self._dress(obj, scene)


TERRAIN = Terrain()
