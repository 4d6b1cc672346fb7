"""What went wrong with an object in the last frame, for its panel."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Literal, get_args

from bpy.types import Object

from ...core.errors import WaveSceneError
from ..lib.write_access import is_refusal
from . import caches

# One step that works must not hide another that failed. An earlier one is more likely the cause.
Step = Literal["link", "setting", "upkeep", "render", "state", "frame"]

_log = logging.getLogger(__name__)
# By object, and then by step and part.
_messages: dict[int, dict[tuple[int, str], str]] = caches.table()
# A refused change leaves the object sound, so it stops no bake or render.
_refusals: dict[int, str] = caches.table()


def refusal_of(obj: Object) -> str:
    return _refusals.get(obj.session_uid, "")


def note_refusal(obj: Object, message: str) -> None:
    _refusals[obj.session_uid] = message
    if message:
        _log.warning("Wave Scene: %s: %s", obj.name, message)


def problem_of(obj: Object) -> str:
    found = _messages.get(obj.session_uid)
    return found[min(found)] if found else ""


def _slot(step: Step, part: str) -> tuple[int, str]:
    return get_args(Step).index(step), part


def report(obj: Object, error: Exception, step: Step, part: str) -> None:
    if is_refusal(error):
        # No fault of the object: the whole frame is tried again.
        raise error
    expected = isinstance(error, WaveSceneError)
    message = str(error) if expected else f"Unexpected {type(error).__name__}: {error}"
    found = _messages.setdefault(obj.session_uid, {})
    if message not in found.values():
        # A farm has no panel to read.
        _log.warning("Wave Scene: %s: %s", obj.name, message, exc_info=None if expected else error)
    found[_slot(step, part)] = message


def clear(obj: Object, step: Step, part: str) -> None:
    if _messages and (found := _messages.get(obj.session_uid)):
        found.pop(_slot(step, part), None)


def clear_part(obj: Object, part: str) -> None:
    for step in get_args(Step):
        clear(obj, step, part)


@contextlib.contextmanager
def contained(obj: Object, step: Step, part: str) -> Iterator[None]:
    """One broken object must not stop the others."""
    try:
        yield
    except Exception as error:
        report(obj, error, step, part)
    else:
        clear(obj, step, part)
