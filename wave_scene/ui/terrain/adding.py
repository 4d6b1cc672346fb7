"""What `add_terrain` does beyond other parts: progress, sizes that suit the shape, and framing."""

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Euler

from ...blender.engine import editing
from ...blender.engine.part import read_settings
from ...blender.lib import meshes
from ...blender.parts.terrain.part import TERRAIN, with_usual_proportions
from ...core.terrain.settings import PROPORTIONS, TerrainSettings
from ..operators import LongAction, Steps, select_only


def frame_views(objects: list[Object]) -> None:
    """Show the whole of `objects` in the 3D views, whose clipping otherwise ends at one kilometre."""
    points = np.vstack([meshes.transformed(obj.matrix_basis, meshes.read(obj.data)[::7]) for obj in objects])
    low, high = points.min(axis=0), points.max(axis=0)
    span = max(float(np.linalg.norm(high - low)), 0.1)
    for window in bpy.context.window_manager.windows:
        for view in (area.spaces.active for area in window.screen.areas if area.type == "VIEW_3D"):
            view.clip_end = max(view.clip_end, 10 * span)
            view.clip_start = max(view.clip_start, span / 1e4)
            region = view.region_3d
            region.view_location, region.view_distance = (low + high) / 2, 1.4 * span
            if region.view_perspective == "CAMERA":
                region.view_perspective, region.view_rotation = "PERSP", Euler((1.0, 0, 0)).to_quaternion()


class AddTerrain(LongAction):
    def steps(self, context: Context) -> Steps:
        settings = read_settings(TerrainSettings, self)
        usual = with_usual_proportions(settings)
        for name in PROPORTIONS["ISLAND"]:
            if self.options.is_repeat or not self.properties.is_property_set(name):
                setattr(self, name, getattr(usual, name))
        settings = read_settings(TerrainSettings, self)
        obj = yield from TERRAIN.creating(
            context.scene, context.collection, settings, context.scene.cursor.location
        )
        select_only(context, obj)
        editing.refresh(context.scene)
        if self.options.is_invoke and not self.options.is_repeat:
            frame_views([obj])
