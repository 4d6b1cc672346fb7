"""Saves a .blend and a preset in tests/stored/, with what they hold, for later releases to open.

Run it in the oldest supported Blender when a format changes: `python -m tools.stored_files`.
Files that are already there are never made again.
"""

import dataclasses
import json
import os
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

import wave_scene
from wave_scene.blender.engine import registry
from wave_scene.blender.engine.roster import scene_objects
from wave_scene.blender.lib import meshes
from wave_scene.blender.scenes import presets
from wave_scene.blender.scenes.registry import WITH_SETTINGS
from wave_scene.core.settings import BLEND_FORMAT
from wave_scene.files.presets import preset_text

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "stored"
_FRAME, _SAVED_FRAME = 9, 3
_SAMPLES = 24
_SEA = {"viewport_resolution": 32, "render_resolution": 32, "wind_speed": 15, "swell_height": 0.5, "seed": 3}
_SEA |= {"size": (150, 150)}
_CONTENTS: tuple[tuple[str, tuple[float, ...], dict[str, Any]], ...] = (
    ("terrain", (0, 150, 0), {"resolution": 24, "size": 200, "height": 20, "seed": 2, "corals": 20}),
    ("water", (0, 0, 0), _SEA),
    *(
        ("water", (0, -200, z), {"kind": kind, "half_count": 4})
        for z, kind in enumerate(("LINEAR", "RADIAL"), 5)
    ),
    ("water", (0, -200, 9), {"kind": "BOBBING", "half_count": 4}),
    (
        "water",
        (0, -200, 20),
        {"kind": "POOL", "basin": True, "viewport_resolution": 32, "render_resolution": 32},
    ),
    ("crate", (4, 0, 0), {"half_size": 0.75}),
    ("crate", (4, 0, 8), {"motion": "CLASSIC"}),
    ("lit_cube", (-6, 0, 8), {"specular": 0.5}),
    ("sky", (0, 0, 20), {"time_of_day": 9}),
    ("rain", (0, 0, 0), {"count": 50, "amount": 1}),
    ("spray", (0, 0, 0), {"count": 400, "amount": 4}),
    ("car", (0, 150, 0), {"speed": 4}),
    ("yacht", (0, -50, 0), {"speed": 8, "turn": 0.1}),
    ("fountain", (0, 5, 8), {"count": 100, "basin": 1}),
)


def contents(scene: Scene) -> dict[str, Any]:
    """The settings of each part and floater, and some of its points in the world, on one frame."""
    scene.frame_set(_FRAME)
    return {obj.name: _describe(obj) for obj in scene_objects(scene) if registry.parts_on(obj)}


def _describe(obj: Object) -> dict[str, Any]:
    owners = [part for part in registry.parts_on(obj) if part in WITH_SETTINGS]
    settings = {part.name: dataclasses.asdict(part.read(obj)) for part in owners}
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = meshes.read(shown.data) if obj.type == "MESH" else np.eye(3)
    points = meshes.transformed(shown.matrix_world, points[:: max(len(points) // _SAMPLES, 1)].astype(float))
    return {"settings": json.loads(json.dumps(settings)), "points": points.round(4).tolist()}


def empty_scene() -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    wave_scene.register()
    return bpy.context.scene


def _build(scene: Scene) -> None:
    scene.frame_end = 12
    bpy.ops.object.camera_add(location=(0, -20, 4), rotation=(1.4, 0, 0))
    scene.camera = bpy.context.object
    for name, place, settings in _CONTENTS:
        scene.cursor.location = place
        getattr(bpy.ops.wave_scene, f"add_{name}")(**settings)
    fountain = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 0), scale=(2, 0.8, 0.5))
    boat = bpy.context.object
    boat.name = "Boat"
    bpy.ops.wave_scene.make_float(density=300)
    for number, value in ((-20, 3), (20, 9)):
        fountain.wave_scene.fountain.lift, boat.location.x = value, -value
        fountain.keyframe_insert("wave_scene.fountain.lift", frame=number)
        boat.keyframe_insert("location", frame=number)
    bpy.ops.mesh.primitive_cube_add(location=(-8, -12, 0))
    bpy.ops.wave_scene.make_obstacle(wash=2)
    bpy.ops.wave_scene.make_wet()
    bpy.ops.mesh.primitive_cube_add(size=1, location=(8, -12, 0.9))
    bpy.ops.wave_scene.make_float(drop=True, drop_frame=2)
    scene.frame_set(_SAVED_FRAME)


def main() -> None:
    blend, preset, expected = (
        FOLDER / f"format_{BLEND_FORMAT}{end}" for end in (".blend", ".json", ".expected")
    )
    if blend.exists():
        raise SystemExit(f"{blend} exists, and must stay as it is.")
    scene = empty_scene()
    _build(scene)
    preset.write_text(preset_text(presets.capture_preset(scene, preset.stem)[0]))
    scene.objects["Water"].wave_scene.water.bounded = True
    # An endless sea, which the preset has, and the textures would be most of the file.
    bpy.data.batch_remove(list(bpy.data.images))
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=True)
    found = {".blend": contents(scene)}
    scene = empty_scene()
    bpy.ops.wave_scene.add_water_scene(filepath=str(preset))
    expected.write_text(json.dumps(found | {".json": contents(scene)}) + "\n")


if __name__ == "__main__":
    main()
    # The bpy module can hang at exit.
    os._exit(0)
