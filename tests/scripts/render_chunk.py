"""`-- FILE FIRST LAST FOLDER live|bare`: what a farm's `blender -b FILE -s FIRST -e LAST -a` does."""

import os
import sys
from pathlib import Path

import bpy

blend, first, last, folder, mode = sys.argv[sys.argv.index("--") + 1 :]
if mode == "live":
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    import wave_scene

    wave_scene.register()
assert hasattr(bpy.types.Object, "wave_scene") == (mode == "live")
bpy.ops.wm.open_mainfile(filepath=blend, use_scripts=False)
scene = bpy.context.scene
scene.frame_start, scene.frame_end = int(first), int(last)
scene.render.filepath = folder + os.sep
bpy.ops.render.render(animation=True)
os._exit(0)
