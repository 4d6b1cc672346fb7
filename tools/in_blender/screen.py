"""Sees and drives a real window. A function that has to wait is a generator: `yield from` it."""

import subprocess
from collections.abc import Callable, Generator
from pathlib import Path
from time import monotonic
from typing import Any

import bpy
from bpy.types import Area, Region
from PIL import ImageGrab

Waits = Generator[float, None, Any]


def view() -> Area:
    screen = bpy.context.window_manager.windows[0].screen
    return next(area for area in screen.areas if area.type == "VIEW_3D")


def region(kind: str) -> Region:
    return next(region for region in view().regions if region.type == kind)


def in_view(kind: str = "WINDOW") -> Any:
    """The context of a region of the 3D view; a timer has none of its own."""
    window = bpy.context.window_manager.windows[0]
    return bpy.context.temp_override(window=window, area=view(), region=region(kind))


def until(condition: Callable[[], object], seconds: float = 60.0) -> Waits:
    deadline = monotonic() + seconds
    while not condition():
        if monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds:g} s")
        yield 0.05


def show_sidebar() -> Waits:
    view().spaces.active.show_region_ui = True
    # Its tabs exist only once it has been drawn.
    yield from until(lambda: region("UI").active_panel_category not in ("", "UNSUPPORTED"))
    region("UI").active_panel_category = "Wave Scene"
    region("UI").tag_redraw()
    yield 0.3


def xdotool(*arguments: object) -> None:
    subprocess.run(["xdotool", *map(str, arguments)], check=True, timeout=30)


def point_at(x: int, y: int) -> None:
    """In the window's pixels, which count from the bottom."""
    xdotool("mousemove", x, bpy.context.window_manager.windows[0].height - y)


def point_at_button(operator: str) -> Waits:
    """Move down the sidebar until the mouse is over that operator; Blender tells no button's place."""
    sidebar = region("UI")
    for y in range(sidebar.y + sidebar.height - 8, sidebar.y, -12):
        point_at(sidebar.x + sidebar.width // 3, y)
        yield 0.05
        with in_view("UI"):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                if f".{operator}(" in bpy.context.window_manager.clipboard:
                    return
    raise LookupError(f"The sidebar shows no button for {operator}")


def screenshot(path: str | Path) -> None:
    """From the X server: Blender's own screenshot is black with Mesa's software renderer."""
    ImageGrab.grab().save(path)
