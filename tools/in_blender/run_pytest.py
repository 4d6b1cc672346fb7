"""Runs pytest with the arguments after `--`, in a bpy wheel or in the real program."""

import os
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

# In the real program the tests use the wheels that the extension bundles.
if not find_spec("tifffile"):
    sys.path += map(str, Path(__file__).resolve().parents[2].glob("wheels/*.whl"))

with tempfile.TemporaryDirectory() as folder:
    # Suites run side by side, and none may touch the user's own Blender settings.
    os.environ["BLENDER_USER_RESOURCES"] = folder
    own_files = [f"--basetemp={folder}/tests", "-p", "no:cacheprovider"]
    status = pytest.main([*own_files, *sys.argv[sys.argv.index("--") + 1 :]])
sys.stdout.flush()
# The 4.5 wheel can hang while Python shuts down, and the program would not pass the status on.
os._exit(status)
