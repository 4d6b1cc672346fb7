"""What went wrong with an object in the last frame, for its panel."""

import contextlib
import logging
from collections.abc import Iterator

from bpy.types import Object

from ..core.errors import WaveSceneError

_log = logging.getLogger(__name__)
_messages: dict[int, str] = {}


def problem_of(obj: Object) -> str:
    return _messages.get(obj.session_uid, "")


def report(obj: Object, error: Exception) -> None:
    expected = isinstance(error, WaveSceneError)
    message = str(error) if expected else f"Unexpected {type(error).__name__}: {error}"
    if problem_of(obj) != message:
        # A farm has no panel to read.
        _log.warning("Wave Scene: %s: %s", obj.name, message, exc_info=None if expected else error)
    _messages[obj.session_uid] = message


def clear(obj: Object | None = None) -> None:
    """Forget one object's problem, or all."""
    if obj is None:
        _messages.clear()
    else:
        _messages.pop(obj.session_uid, None)


@contextlib.contextmanager
def contained(obj: Object) -> Iterator[None]:
    """One broken object must not stop the others."""
    try:
        yield
    except Exception as error:
        report(obj, error)
    else:
        clear(obj)
