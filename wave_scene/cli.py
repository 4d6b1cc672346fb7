"""The wave-scene command."""

import argparse
import os
import re
import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .core.errors import WaveSceneError

_LAST_FRAME = 1_048_574
_MAX_SIDE = 16_384
_MAX_SAMPLES = 1 << 24


def _numbers(pattern: str, low: int, high: int, form: str) -> Callable[[str], tuple[int, ...]]:
    def parse(text: str) -> tuple[int, ...]:
        match = re.fullmatch(pattern.replace("N", "([0-9]{1,9})"), text)
        numbers = tuple(int(group) for group in match.groups() if group) if match else ()
        if not numbers or min(numbers) < low or max(numbers) > high:
            raise argparse.ArgumentTypeError(f"'{text}' must be {form}, from {low} to {high}")
        return numbers

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="wave-scene", description="Build and render Wave Scene's scenes.")
    commands = parser.add_subparsers(dest="command", required=True)
    render = commands.add_parser("render", help="render a picture, a video or numbered frames")
    render.add_argument("source", metavar="PRESET_OR_BLEND", help="a preset's name, a .json or a .blend")
    render.add_argument("-o", "--output", metavar="OUT", required=True, help="a .png, an .mp4 or a folder")
    render.add_argument(
        "--frames",
        metavar="A-B",
        type=_numbers("N(?:-N)?", 0, _LAST_FRAME, "a frame or a range such as 1-48"),
        help="a range or one frame (default: the scene's range, or its current frame for a .png)",
    )
    render.add_argument("--engine", choices=("cycles", "eevee"), help="default: the scene's")
    render.add_argument(
        "--size",
        metavar="WxH",
        type=_numbers("N[xX]N", 4, _MAX_SIDE, "two numbers such as 1280x720"),
        help="in pixels (default: the scene's)",
    )
    render.add_argument(
        "--samples", metavar="N", type=_numbers("N", 1, _MAX_SAMPLES, "a number"), help="default: the scene's"
    )
    build = commands.add_parser("build", help="save a preset as a .blend")
    build.add_argument("source", metavar="PRESET", help="a preset's name or a .json")
    build.add_argument("-o", "--output", metavar="FILE.blend", required=True, help="the file to write")
    for command in (render, build):
        command.add_argument(
            "--overwrite", action="store_true", help="replace a file of yours that is in the way"
        )
    commands.add_parser("presets", help="list the presets")
    return parser


def _silence_blender() -> None:
    """Blender prints to the process's own output, so Python's moves to a copy of it."""
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1, errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _run(options: argparse.Namespace) -> None:
    # Imported late, so that help and mistakes in the arguments need not wait for Blender.
    from . import commands, register

    register()
    if options.command == "presets":
        commands.list_presets()
    elif options.command == "build":
        commands.build(options.source, Path(options.output).absolute(), options.overwrite)
    else:
        samples = options.samples and options.samples[0]
        commands.render(
            options.source,
            options.output,
            options.frames,
            options.engine,
            options.size,
            samples,
            options.overwrite,
        )


def main() -> NoReturn:
    options = _parser().parse_args()
    _silence_blender()
    for interrupt in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interrupt, signal.default_int_handler)
    status = 0
    try:
        _run(options)
    except (WaveSceneError, OSError) as error:
        print(f"wave-scene: error: {error}", file=sys.stderr)
        status = 1
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        print(f"wave-scene: unexpected error: {error!r}. PYTHONDEVMODE=1 shows where.", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        print("wave-scene: stopped", file=sys.stderr)
        status = 130
    # The 4.5 module can hang while Python shuts down, so its own clearing up is done here.
    if bpy := sys.modules.get("bpy"):
        shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
    os._exit(status)


if __name__ == "__main__":
    main()
