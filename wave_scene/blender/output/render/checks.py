"""What would spoil a final render, and how to put each right. The panel runs `find` on every redraw."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Camera, Image, Object, Scene

from ....core.errors import WaveSceneError
from ....files.presets import CameraSettings
from ...engine import editing, linking
from ...engine.frame import Frame
from ...engine.part import NO_ROLE, role_of, with_role
from ...engine.problems import problem_of
from ...engine.roster import scene_objects
from ...lib import startup_file, units, versions
from ...lib.meshes import lock_interface
from ...parts.sky.part import SKY
from ...parts.terrain.part import TERRAIN
from ...parts.terrain.source import has_flat_sea
from ...scenes import cameras
from ...world.water import Water
from ..bake.state import staleness
from . import devices, movie, safety

HORIZON = 100_000.0


@dataclass(frozen=True)
class Check:
    remedy: str
    """The button's label."""
    find: Callable[[Scene], str]
    """The problem as a sentence; empty if there is none."""
    fix: Callable[[Scene], object]
    stops_render: bool = False


def _when(is_wrong: Callable[[Scene], object], problem: str) -> Callable[[Scene], str]:
    return lambda scene: problem if is_wrong(scene) else ""


def _cameras(scene: Scene) -> list[Object]:
    return [obj for obj in (scene.camera, *(marker.camera for marker in scene.timeline_markers)) if obj]


def _set_camera(scene: Scene) -> None:
    found = next((obj for obj in scene.objects if obj.type == "CAMERA"), None)
    scene.camera = found or cameras.add_camera(
        scene.collection, CameraSettings(), (0.0, 0.0, 1.0), None, units.metres(scene)
    )


def _oceans(scene: Scene) -> list[Object]:
    frame = Frame(scene)
    return [obj for part, obj in frame.carrying(Water) if part.is_ocean(obj) and frame.may_render(obj)]


def _short_sighted(scene: Scene) -> list[Camera]:
    # A bounded patch needs only its own size.
    reach = min(
        max((max(obj.dimensions[:]) for obj in _oceans(scene)), default=0.0), HORIZON / units.metres(scene)
    )
    return [obj.data for obj in _cameras(scene) if obj.type == "CAMERA" and obj.data.clip_end < reach]


def _extend_clipping(scene: Scene) -> None:
    for camera in _short_sighted(scene):
        camera.clip_end = cameras.CLIP_END / units.metres(scene)


def _awash(scene: Scene) -> list[Object]:
    """Terrains whose flat sea lies in the surface of an ocean."""
    levels = [obj.matrix_world.translation.z for obj in _oceans(scene)]
    return [
        obj
        for obj in with_role(scene, TERRAIN.role)
        if has_flat_sea(obj.data, TERRAIN.read(obj))
        and any(abs(level - obj.matrix_world.translation.z) < 1 / units.metres(scene) for level in levels)
    ]


def _deepen_seas(scene: Scene) -> None:
    for obj in _awash(scene):
        TERRAIN.group(obj).sea_depth = TERRAIN.settings_type.depth


def _is_dark(scene: Scene) -> bool:
    return not scene.world and not any(obj.type == "LIGHT" for obj in scene.objects)


def _add_sky(scene: Scene) -> None:
    editing.add(SKY, scene, scene.collection, SKY.settings_type())


def _broken(scene: Scene) -> list[Object]:
    return [
        obj
        for obj in scene_objects(scene)
        if role_of(obj) != NO_ROLE and problem_of(obj) and not linking.is_frozen(obj)
    ]


def _first_problem(scene: Scene) -> str:
    return next((f"{obj.name}: {problem_of(obj)}" for obj in _broken(scene)), "")


def _rebuild_first(scene: Scene) -> None:
    editing.rebuild(_broken(scene)[0], scene)


def _frozen(scene: Scene) -> list[Object]:
    return list(filter(linking.is_frozen, scene_objects(scene)))


def _make_local(scene: Scene) -> None:
    for _ in _frozen(scene):
        editing.make_local(_frozen(scene)[0], scene)


def _has_idle_gpu(scene: Scene) -> bool:
    return scene.render.engine == "CYCLES" and bool(devices.known_gpus()) and not devices.gpus_in_use(scene)


def _painted() -> list[Image]:
    return [image for image in bpy.data.images if image.is_dirty and image.users and image.source != "VIEWER"]


def _unsaved_paint(_scene: Scene) -> str:
    return next(
        (f"'{image.name}' has unsaved paint, which only this Blender sees." for image in _painted()), ""
    )


def _pack_paint(_scene: Scene) -> None:
    for image in _painted():
        image.pack()


def _writes_to_temporary_folder(scene: Scene) -> bool:
    return os.path.normpath(scene.render.filepath) in (os.path.normpath("/tmp"), tempfile.gettempdir())


def _choose_output(scene: Scene) -> None:
    if not bpy.data.filepath:
        raise WaveSceneError("Save the file first: its frames go in a folder beside it.")
    scene.render.filepath = f"//render/{bpy.path.clean_name(Path(bpy.data.filepath).stem)}_"


CHECKS = {
    "CAMERA": Check(
        "Set Camera",
        _when(lambda scene: not _cameras(scene), "The scene has no camera."),
        _set_camera,
        stops_render=True,
    ),
    "CLIPPING": Check(
        "Extend Clip Distance",
        _when(_short_sighted, "The camera's clip distance ends short of the horizon."),
        _extend_clipping,
    ),
    "SEA_BED": Check(
        "Deepen Sea", _when(_awash, "An imported terrain has no bed under its sea."), _deepen_seas
    ),
    "RAYTRACING": Check(
        "Turn Raytracing On",
        _when(
            lambda scene: (
                scene.render.engine == versions.EEVEE and not scene.eevee.use_raytracing and _oceans(scene)
            ),
            "Without Raytracing, EEVEE shows nothing through the water.",
        ),
        startup_file.allow_clear_water,
    ),
    "DARK": Check("Add Sky", _when(_is_dark, "The scene has no world and no light."), _add_sky),
    "LINKED": Check(
        "Make Local", _when(_frozen, "A part is linked from another file, so it cannot move."), _make_local
    ),
    "PART": Check("Rebuild", _first_problem, _rebuild_first),
    "BAKE": Check("Bake Again", staleness, lambda _scene: bpy.ops.wave_scene.bake("INVOKE_DEFAULT", True)),
    "LOCK": Check(
        "Lock Interface",
        _when(
            lambda scene: not scene.render.use_lock_interface and safety.has_live_parts(scene),
            "Without Lock Interface, a render from the window can crash.",
        ),
        lock_interface,
    ),
    "GPU": Check("Use GPU", _when(_has_idle_gpu, "Cycles is not using the GPU."), devices.use_gpu),
    "DENOISER": Check(
        "Turn Denoising Off",
        _when(devices.lacks_denoiser, "This Blender was built without a denoiser."),
        lambda scene: setattr(scene.cycles, "use_denoising", False),
        stops_render=True,
    ),
    "ODD_SIZE": Check(
        "Round Size Up",
        _when(movie.has_odd_size, "Video needs an even width and height."),
        movie.make_size_even,
        stops_render=True,
    ),
    "PAINT": Check("Pack Painted Images", _unsaved_paint, _pack_paint),
    "OUTPUT": Check(
        "Use Own Folder",
        _when(_writes_to_temporary_folder, "Frames go to the temporary folder, which other files share."),
        _choose_output,
    ),
}


def problems(scene: Scene) -> dict[str, str]:
    """What is wrong, by the key of its check."""
    return {key: problem for key, check in CHECKS.items() if (problem := check.find(scene))}


def fix(scene: Scene, key: str) -> None:
    if CHECKS[key].find(scene):
        CHECKS[key].fix(scene)
        editing.refresh(scene)
