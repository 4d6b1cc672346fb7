"""The parts that the engine runs. `scenes.registry` lists them, as nothing below it may know one."""

from typing import Any

from bpy.types import Object

from .part import Part, role_of

parts: list[Part[Any]] = []
_by_role: dict[str, Part[Any]] = {}


def install(*installed: Part[Any]) -> None:
    parts[:] = installed
    _by_role.update({part.role: part for part in installed if part.saved_id})


def part_of(obj: Object | None) -> Part[Any] | None:
    """The part whose role `obj` has."""
    return _by_role.get(role_of(obj))


def parts_on(obj: Object) -> list[Part[Any]]:
    """That part, and then those that act on objects of any role."""
    found = [part_of(obj), *(part for part in parts if not part.saved_id and part.applies_to(obj))]
    return list(filter(None, found))
