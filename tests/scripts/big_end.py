"""`big_end.py PART SETTING` runs one case of test_ranges.py in a fresh process."""

import importlib
import os
import sys
import traceback
import warnings
from pathlib import Path

import bpy

tests = Path(__file__).resolve().parents[1]
sys.path[:0] = map(str, (tests.parent, tests, tests / "blender" / "parts"))
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
importlib.import_module("wave_scene").register()
warnings.simplefilter("error", RuntimeWarning)
try:
    importlib.import_module("test_ranges").try_big_end(*sys.argv[-2:])
except Exception:
    traceback.print_exc()
    os._exit(1)
os._exit(0)
