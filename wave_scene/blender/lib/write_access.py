"""Lets a handler write while a window renders.

Blender forbids writes while Python code draws, with one flag for all threads, so a handler on the render's
thread can be refused and leave a stale frame. Blender lifts the ban for a property's update, and never
applies it to the window manager: refused work runs again inside an update there.
"""

import time
from collections.abc import Callable

import bpy

_PAUSE_SECONDS = 0.005
_ATTEMPTS = 1000
_waiting: list[Callable[[], None]] = []


def is_refusal(error: Exception) -> bool:
    return isinstance(error, AttributeError) and "Writing to ID classes" in str(error)


def _gets_through(write: Callable[[], None]) -> bool:
    try:
        write()
    except AttributeError as error:
        if not is_refusal(error):
            raise
        return False
    return True


def despite_drawing(write: Callable[[], None]) -> None:
    """Call `write`, which must be safe to repeat, until it gets through."""
    if _gets_through(write):
        return
    _waiting[:] = [write]
    # The window may start to draw again in the middle of an attempt.
    for _ in range(_ATTEMPTS):
        bpy.data.window_managers[0].wave_scene_writes = True
        if not _waiting:
            return
        time.sleep(_PAUSE_SECONDS)
    _waiting.pop()()


def _write_waiting(_manager: object, _context: object) -> None:
    if _waiting:
        write = _waiting.pop()
        if not _gets_through(write):
            _waiting.append(write)


def register() -> None:
    bpy.types.WindowManager.wave_scene_writes = bpy.props.BoolProperty(
        update=_write_waiting, options={"HIDDEN", "SKIP_SAVE"}
    )


def unregister() -> None:
    del bpy.types.WindowManager.wave_scene_writes
