"""Turns what earlier releases stored into the present format, once, as it comes into the file."""

from collections.abc import Callable

import bpy
from bpy.types import Object

from ....core.settings import BLEND_FORMAT
from ...lib import stock
from .. import revisions, roster
from ..quiet import quietly
from . import format_1

Step = Callable[[list[Object]], None]

# By the format that they read. Each is handed every object of that format at once.
_steps: dict[int, list[Step]] = {1: [format_1.migrate_objects], 2: [], 3: []}


def add_step(version: int, step: Step) -> None:
    """For data that a later layer stores."""
    _steps[version].append(step)


def migrate(*, is_import: bool = False) -> bool:
    """For the whole file; linked data in memory, whenever they are read. Returns whether any were old."""
    is_old = False
    with quietly():
        revisions.next_epoch()
        listed = [obj for obj, entry in roster.listing(bpy.data.objects.values()) if entry.parts]
        if not is_import:
            format_1.pin_units(listed)
        format_1.sign_trees()
        stock.upgrade()
        for version in range(1, BLEND_FORMAT):
            # A script that set a role by hand left no stamp.
            if objects := [obj for obj in listed if max(obj.wave_scene.format_version, 1) == version]:
                is_old = True
                for step in _steps[version]:
                    step(objects)
                for obj in objects:
                    obj.wave_scene.format_version = version + 1
    return is_old
