"""What tools/render, tools/blender and tools/window start."""

import os
import sys
from collections.abc import Sequence

from .setup import REPOSITORY, debian, environments

_FIRST_RENDER = ("classic", "-o", "classic.png", "--engine", "cycles", "--size", "960x540", "--samples", "32")


def render(arguments: Sequence[str]) -> list[str]:
    python = environments.bpy_python("5.2")
    return [str(python), "-P", "-m", "wave_scene.cli", "render", *(arguments or _FIRST_RENDER)]


def blender(arguments: Sequence[str]) -> list[str]:
    return [*debian.program_system(), "blender", *arguments]


def in_window(arguments: Sequence[str], program: str = "blender") -> list[str]:
    """The command that hands `arguments` to in_blender/window.py, on a new virtual screen."""
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1200x24"]
    options = ["--factory-startup", "--window-geometry", "0", "0", "1600", "1200", "--python-exit-code", "1"]
    driver = str(REPOSITORY / "tools/in_blender/window.py")
    return [*screen, program, *options, "--python", driver, "--", *arguments]


def window(arguments: Sequence[str]) -> list[str]:
    return [*debian.program_system(), *in_window(arguments)]


if __name__ == "__main__":
    command = {"render": render, "blender": blender, "window": window}[sys.argv[1]](sys.argv[2:])
    os.execvp(command[0], command)
