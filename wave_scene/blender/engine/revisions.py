"""Tells when geometry or settings have changed, so that what was read from them can be cached."""

import itertools

from bpy.types import Depsgraph, Object

from . import caches

_SETTINGS = "settings"
_counter = itertools.count()
_revisions: dict[int | str, int] = caches.table()


def _number(key: int | str) -> int:
    if key not in _revisions:
        _revisions[key] = next(_counter)
    return _revisions[key]


def epoch() -> int:
    """A number that changes with any setting, stored hull, undo or load."""
    return _number(_SETTINGS)


def next_epoch() -> None:
    _revisions.pop(_SETTINGS, None)


def revision(obj: Object) -> int:
    """A number that no other object has had, and that changes with the geometry of `obj`."""
    return _number(obj.session_uid)


def touch(obj: Object) -> None:
    _revisions.pop(obj.session_uid, None)


def touch_all() -> None:
    if len(_revisions) > 1:
        number = epoch()
        _revisions.clear()
        _revisions[_SETTINGS] = number


def note_updates(depsgraph: Depsgraph) -> None:
    for update in depsgraph.updates:
        if update.is_updated_geometry:
            touch(update.id.original)
