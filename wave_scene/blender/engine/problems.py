"""What went wrong with an object in the last frame, for its panel."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Literal, get_args

from bpy.types import Object

from ...core.errors import WaveSceneError
from ..lib.write_access import is_refusal

# One step that works must not hide another that failed. An earlier one is more likely the cause.
Step = Literal["upkeep", "frame", "hull", "floating"]

_log = logging.getLogger(__name__)
_messages: dict[tuple[int, Step], str] = {}


def problem_of(obj: Object) -> str:
    found = (_messages.get((obj.session_uid, step)) for step in get_args(Step))
    return next(filter(None, found), "")


def report(obj: Object, error: Exception, step: Step = "frame") -> None:
    if is_refusal(error):
        # No fault of the object: the whole frame is tried again.
        raise error
    expected = isinstance(error, WaveSceneError)
    message = str(error) if expected else f"Unexpected {type(error).__name__}: {error}"
    if _messages.get((obj.session_uid, step)) != message:
        # A farm has no panel to read.
        _log.warning("Wave Scene: %s: %s", obj.name, message, exc_info=None if expected else error)
    _messages[obj.session_uid, step] = message


def clear(obj: Object, *steps: Step) -> None:
    if _messages:
        for step in steps:
            _messages.pop((obj.session_uid, step), None)


def forget() -> None:
    _messages.clear()


@contextlib.contextmanager
def contained(obj: Object, step: Step = "frame") -> Iterator[None]:
    """One broken object must not stop the others."""
    try:
        yield
    except Exception as error:
        report(obj, error, step)
    else:
        clear(obj, step)
