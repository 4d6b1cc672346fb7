"""Tells when an object's geometry has changed, so that what was measured from it can be cached."""

import itertools

from bpy.types import Depsgraph, Object

_counter = itertools.count()
_revisions: dict[int, int] = {}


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
