"""Tells when geometry or settings have changed, so that what was read from them can be cached."""

import itertools

from bpy.types import Depsgraph, Object

_counter = itertools.count()
_revisions: dict[int, int] = {}
_epoch = 0


def epoch() -> int:
    """A number that changes with any setting, stored hull, undo or load."""
    return _epoch


def next_epoch() -> None:
    global _epoch
    _epoch += 1


def revision(obj: Object) -> int:
    """A number that no other object has had, and that changes with the geometry of `obj`."""
    if obj.session_uid not in _revisions:
        _revisions[obj.session_uid] = next(_counter)
    return _revisions[obj.session_uid]


def touch(obj: Object) -> None:
    _revisions.pop(obj.session_uid, None)


def note_updates(depsgraph: Depsgraph) -> None:
    for update in depsgraph.updates:
        if update.is_updated_geometry:
            _revisions.pop(update.id.original.session_uid, None)


def forget() -> None:
    _revisions.clear()
    next_epoch()
