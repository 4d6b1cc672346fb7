"""A render in a separate Blender. The two talk through files in a temporary folder, so nothing blocks."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import bpy
from bpy.types import PointCache, Scene

from ....core.errors import WaveSceneError
from . import checks, devices, ledger
from .outputs import Outputs

ORDER = "order.json"
EVENTS = "events.jsonl"
# Windows lets nobody delete this while the Blender that started the job lives.
LIFELINE = "lifeline"
_LOG = "blender.log"
_PACKAGE = __name__.removesuffix(".blender.output.render.job")


@dataclass
class Progress:
    """Each line of the events file overwrites some of these fields."""

    total: int
    done: float
    """Frames, with the share of the one in hand."""
    kept: int = 0
    device: str = ""
    is_encoding: bool = False
    is_complete: bool = False
    error: str = ""
    warnings: list[str] = field(default_factory=list)


class Job:
    """Starts at once. Call `poll` until it is False, or `cancel`."""

    def __init__(self, scene: Scene, outputs: Outputs, *, keep_finished: bool = True) -> None:
        _refuse_unrenderable(scene)
        self.outputs = outputs
        self.progress = Progress(len(outputs.frames), 0)
        self._read_bytes = 0
        for folder in {path.parent for path in (*outputs.frames.values(), outputs.movie) if path}:
            folder.mkdir(parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise WaveSceneError(f"Cannot write in {folder}. Choose another output path.")
        self._folder = Path(tempfile.mkdtemp(prefix="wave-scene-"))
        copy = _copy_path(self._folder)
        processes: list[subprocess.Popen[bytes]] = []
        lifeline = (self._folder / LIFELINE).open("wb")
        # This also runs if the start fails, or Blender quits.
        self._stop = weakref.finalize(self, _clean_up, processes, lifeline, self._folder, copy)
        _save_copy(copy)
        (self._folder / ORDER).write_text(json.dumps(_order(scene, outputs, keep_finished, copy)))
        (self._folder / EVENTS).touch()
        with (self._folder / _LOG).open("wb") as log:
            command = [*blender_command(Path(__file__).with_name("start.py")), str(self._folder / ORDER)]
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=_environment()
            )
        processes.append(self.process)

    def poll(self) -> bool:
        """Bring `progress` up to date. Returns whether the render still runs."""
        if not self._stop.alive:
            return False
        status = self.process.poll()
        with (self._folder / EVENTS).open("rb") as events:
            events.seek(self._read_bytes)
            while (line := events.readline()).endswith(b"\n"):
                self._read_bytes += len(line)
                vars(self.progress).update(json.loads(line))
        if status is None:
            return True
        if not (self.progress.is_complete or self.progress.error):
            last_words = (self._folder / _LOG).read_text(errors="replace").strip().splitlines()[-2:]
            self.progress.error = " ".join([f"Blender stopped with status {status}.", *last_words])
        self._stop()
        return False

    def cancel(self) -> None:
        self._stop()


def blender_command(script: Path) -> list[str]:
    """Runs `script` in a new Blender like this one. The script's arguments follow."""
    if not bpy.app.binary_path:
        return [sys.executable, "-P", str(script), "--"]
    settings = ["--factory-startup"] if bpy.app.factory_startup else []
    return [
        bpy.app.binary_path,
        "--background",
        *settings,
        *["--python-use-system-env"] * (not _is_extension()),
        "--python-exit-code",
        "1",
        "-P",
        str(script),
        "--",
    ]


def _is_extension() -> bool:
    return _PACKAGE.startswith("bl_ext.")


def _environment() -> dict[str, str]:
    """Blender finds an extension by itself, but not a checkout or a package that a script imported."""
    if _is_extension():
        return dict(os.environ)
    home = str(Path(__file__).parents[4 + _PACKAGE.count(".")])
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [home, os.environ.get("PYTHONPATH")]))}


def _point_caches(scene: Scene) -> Iterator[tuple[str, PointCache]]:
    if scene.rigidbody_world:
        yield "Rigid Body World", scene.rigidbody_world.point_cache
    for obj in scene.objects:
        for modifier in obj.modifiers:
            surfaces = getattr(getattr(modifier, "canvas_settings", None), "canvas_surfaces", ())
            for owner in (modifier, getattr(modifier, "particle_system", None), *surfaces):
                if cache := getattr(owner, "point_cache", None):
                    yield obj.name, cache


def _refuse_unrenderable(scene: Scene) -> None:
    render = scene.render
    if render.use_multiview and render.image_settings.views_format == "INDIVIDUAL":
        raise WaveSceneError("Views in separate files cannot be continued. Set Views Format to Stereo 3D.")
    for name, cache in _point_caches(scene):
        if cache.use_disk_cache and not cache.use_external and cache.is_baked:
            raise WaveSceneError(
                f"'{name}' has a Disk Cache, which a copy of the file cannot find. Turn Disk Cache off there."
            )
    for check in checks.CHECKS.values():
        if check.stops_render and (problem := check.find(scene)):
            raise WaveSceneError(f"{problem} In the Render panel, press {check.remedy}.")


def _copy_path(temporary: Path) -> Path:
    """Beside the original, since Blender does not adjust every relative path in a copy."""
    folder = Path(bpy.data.filepath).parent
    return (
        folder if bpy.data.filepath and os.access(folder, os.W_OK) else temporary
    ) / f".{temporary.name}.blend"


def _save_copy(path: Path) -> None:
    for image in bpy.data.images:
        if image.is_dirty and (image.packed_file or image.source == "GENERATED"):
            image.pack()
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False, relative_remap=True)
    except RuntimeError as error:
        raise WaveSceneError(f"Could not save a copy to render from. {error}") from None


def _order(scene: Scene, outputs: Outputs, keep_finished: bool, copy: Path) -> dict[str, object]:
    """Preferences go too: Blender saves changes to them only when it quits."""
    preferences = bpy.context.preferences
    gpus = devices.gpus_in_use(scene)
    return {
        "package": _PACKAGE,
        "add_ons": preferences.addons.keys(),
        "parent": os.getpid(),
        "file": str(copy),
        "scene": scene.name,
        "runs_scripts": preferences.filepaths.use_scripts_auto_execute and not bpy.app.autoexec_fail,
        "backend": gpus[0].type if gpus else "",
        "gpus": [gpu.id for gpu in gpus],
        "frames": {number: str(path) for number, path in outputs.frames.items()},
        "keeps_finished": keep_finished,
        "ledger": ledger.folder(),
        "movie": str(outputs.movie or ""),
    }


def _clean_up(
    processes: list[subprocess.Popen[bytes]], lifeline: IO[bytes], folder: Path, copy: Path
) -> None:
    for process in processes:
        process.kill()
        process.wait()
    lifeline.close()
    copy.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
