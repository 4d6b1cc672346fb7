"""Runs a script in a real window with the add-on on, and quits with the status 0 or 1.

The script runs from top to bottom. If it defines a generator `steps`, that runs next, and the window
lives on for as many seconds as it yields.
"""

import argparse
import os
import runpy
import shutil
import sys
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
sys.path += map(str, Path(__file__).resolve().parents[2].glob("wheels/*.whl"))

import wave_scene
from tools.in_blender import screen

parser = argparse.ArgumentParser(prog="tools/window", description=__doc__)
parser.add_argument("-o", "--screenshot", help="save a picture of the window at the end")
parser.add_argument("script")
parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for the script")
options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])


def session() -> screen.Waits:
    yield from screen.show_sidebar()
    sys.argv = [options.script, *options.arguments]
    with screen.in_view():
        script = runpy.run_path(options.script)
    yield from script.get("steps", tuple)()
    if options.screenshot:
        yield 1.0
        screen.screenshot(options.screenshot)


def advance(waits: screen.Waits) -> float:
    try:
        return next(waits)
    except StopIteration:
        status = 0
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
    os._exit(status)


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
wave_scene.register()
running = session()
bpy.app.timers.register(lambda: advance(running), first_interval=0.2, persistent=True)
