"""Gives the oceans of format 2 what clear water needs. A baked one has no frames to do that."""

from bpy.types import Object

from ....core.water.rings import rings
from ....core.water.spectrum import SeaState
from ...engine import problems
from ...engine.frame import Frame
from ...lib import startup_file
from . import attributes, optics, quality
from .part import WATER
from .surfaces import patch_at

_EARLIER_COLOR = "Object Color Before Clear Water"


def migrate(objects: list[Object]) -> None:
    for obj in objects:
        if WATER.applies_to(obj) and WATER.is_ocean(obj):
            with problems.contained(obj, "upkeep", WATER.name):
                _migrate_ocean(obj)


def _migrate_ocean(obj: Object) -> None:
    settings, scenes, twin = WATER.built(obj), obj.users_scene, quality.render_twin(obj)
    if obj.color[:] != (1.0,) * 4:
        obj[_EARLIER_COLOR] = obj.color[:]
    optics.write_color(obj, settings, SeaState.of(settings).significant_height)
    optics.fit_shadow(obj)
    quality.set_specks(obj, settings, is_shown=obj.wave_scene.is_baked)
    for scene in scenes:
        startup_file.allow_clear_water(scene)
    matrix = Frame(scenes[0]).matrix(obj) if scenes else obj.matrix_world
    for owner, cells in ((obj, settings.viewport_resolution), (twin, settings.render_resolution)):
        if owner:
            attributes.add_attributes(owner.data)
            layout = rings(cells, 0.0, 0.0) if settings.is_endless else patch_at(matrix, settings, cells)
            optics.write_casing(owner.data, layout, settings.depth)
