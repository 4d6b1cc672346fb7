"""Lets a handler write while a window renders.

Blender 4.3 forbids writes while Python code draws, with one flag for all threads, so a handler on the
render's thread can be refused and leave a stale frame. Only the drawing's end lifts that safely, so it waits.
"""

import time
from collections.abc import Callable

_PAUSE_SECONDS = 0.005
_ATTEMPTS = 1000


def is_refusal(error: Exception) -> bool:
    return isinstance(error, AttributeError) and "Writing to ID classes" in str(error)


def despite_drawing(write: Callable[[], None]) -> None:
    """Call `write`, which must be safe to repeat, until it gets through."""
    for _ in range(_ATTEMPTS):
        try:
            return write()
        except AttributeError as error:
            if not is_refusal(error):
                raise
        time.sleep(_PAUSE_SECONDS)
    return write()
