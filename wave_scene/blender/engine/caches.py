"""What is remembered about the open file. All of it can be worked out again, and `reset` forgets it all."""

from collections.abc import Callable
from typing import Any, TypeVar

from ...core.cache import Recent

Value = TypeVar("Value")

_MOST_ENTRIES = 1_000_000
_resets: list[Callable[[], None]] = []
_tables: list[dict[Any, Any]] = []


def recent(size: int) -> Recent[Value]:
    cache: Recent[Value] = Recent(size)
    _resets.append(cache.clear)
    return cache


def table() -> dict[Any, Value]:
    """For one entry an object or scene, by its `session_uid`. It must hold no reference to Blender data."""
    entries: dict[Any, Value] = {}
    _tables.append(entries)
    _resets.append(entries.clear)
    return entries


def reset() -> None:
    """The data were replaced: by a load or an undo, or while the add-on was off."""
    for clear in _resets:
        clear()


def prune() -> None:
    """Deleted objects leave entries behind, which a script that never stops would pile up."""
    if any(len(entries) > _MOST_ENTRIES for entries in _tables):
        reset()
