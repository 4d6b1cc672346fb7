"""What a job's Blender does: Render Animation into a private folder, handing over each whole frame."""

import contextlib
import json
import os
import re
import shutil
from pathlib import Path
from typing import Any, NoReturn

import bpy
from bpy.types import Scene

from ....core.errors import WaveSceneError
from ...engine.problems import problem_of
from ...engine.roster import scene_objects
from ..bake.state import staleness
from . import devices, movie
from .job import EVENTS, LIFELINE
from .ledger import Ledger
from .outputs import is_finished, publish
from .scene_key import scene_key

_SAMPLES = re.compile(r"(?:Sample|Rendering) (\d+) ?/ ?(\d+)")


class Worker:
    def __init__(self, order: dict[str, Any], folder: Path) -> None:
        self.order = order
        self.folder = folder
        self.frames = {int(number): Path(path) for number, path in order["frames"].items()}
        self.pending = set(self.frames)
        self.ledger, self.key = Ledger(order["ledger"]), ""
        self.warnings: dict[str, None] = {}

    @property
    def done(self) -> int:
        return len(self.frames) - len(self.pending)

    def run(self) -> NoReturn:
        try:
            scene = self._open()
            if self.order["keeps_finished"]:
                self._keep_finished(scene)
            encoder = movie.split_off_encoder(scene) if self.order["movie"] else None
            if self.pending:
                self._render(scene)
            if encoder:
                self._encode(encoder)
        except Exception as error:
            self._fail(error)
        self._leave(is_complete=True)

    def _open(self) -> Scene:
        order = self.order
        bpy.ops.wm.open_mainfile(filepath=order["file"], load_ui=False, use_scripts=order["runs_scripts"])
        Path(order["file"]).unlink()
        scene = bpy.data.scenes[order["scene"]]
        if order["gpus"]:
            devices.choose(order["backend"], order["gpus"])
        if stale := staleness(scene):
            self.warnings[stale] = None
        self._tell(device=devices.describe(scene), warnings=list(self.warnings))
        return scene

    def _keep_finished(self, scene: Scene) -> None:
        self.key = scene_key(scene)
        self.pending = {n for n, path in self.frames.items() if self.ledger.key_of(path) != self.key}
        others = [self.frames[number] for number in sorted(self.pending) if is_finished(self.frames[number])]
        # The frames of a video are the job's own.
        if others and not (scene.render.use_overwrite or self.order["movie"]):
            raise WaveSceneError(
                f"{others[0]} is not a frame of the scene as it is now. "
                "Turn on Overwrite in the Output properties, or choose another path."
            )
        self._tell(done=self.done, kept=self.done)

    def _is_orphan(self) -> bool:
        if os.name == "posix":
            return os.getppid() != self.order["parent"]
        try:
            (self.folder / LIFELINE).unlink(missing_ok=True)
        except PermissionError:
            return False
        return True

    def _render(self, scene: Scene) -> None:
        render = scene.render
        render.filepath = str(self.folder / "frame_")
        # The range stays whole, as simulations depend on it; Blender skips a frame whose file exists.
        render.use_overwrite = render.use_placeholder = False
        for number in self.frames.keys() - self.pending:
            Path(render.frame_path(frame=number)).touch()
        bpy.app.handlers.render_stats.append(self._on_samples)
        bpy.app.handlers.render_write.append(self._on_frame_written)
        bpy.ops.render.render(animation=True, scene=scene.name)
        bpy.app.handlers.render_stats.remove(self._on_samples)
        bpy.app.handlers.render_write.remove(self._on_frame_written)
        if self.pending:
            raise WaveSceneError(f"Blender did not write frame {min(self.pending)}. Check the disk's space.")

    def _on_samples(self, statistics: str, *_arguments: Any) -> None:
        if self._is_orphan():
            # Nobody is left to cancel this render, or to clear up after it.
            shutil.rmtree(self.folder, ignore_errors=True)
            os._exit(1)
        if samples := _SAMPLES.search(statistics):
            self._tell(done=self.done + min(int(samples[1]) / max(int(samples[2]), 1), 0.99))

    def _on_frame_written(self, scene: Scene, *_arguments: Any) -> None:
        number = scene.frame_current
        # Blender would print an error from a handler, and carry on.
        try:
            publish(Path(scene.render.frame_path(frame=number)), self.frames[number])
            self.ledger.note(self.frames[number], self.key)
            self.pending.remove(number)
        except Exception as error:
            self._fail(error)
        for obj in scene_objects(scene):
            if problem := problem_of(obj):
                self.warnings[f"{obj.name}: {problem}"] = None
        if bpy.app.autoexec_fail:
            self.warnings["The file's scripts and Python drivers did not run, as Auto Run is off."] = None
        self._tell(done=self.done, warnings=list(self.warnings))

    def _encode(self, encoder: Scene) -> None:
        self._tell(is_encoding=True)
        frames = list(self.frames.values())
        publish(movie.encode(encoder, frames, self.folder), Path(self.order["movie"]))
        self.ledger.note(Path(self.order["movie"]), self.key)
        for path in frames:
            path.unlink()
        # The user may keep something else in it.
        with contextlib.suppress(OSError):
            frames[0].parent.rmdir()

    def _tell(self, **progress: object) -> None:
        with (self.folder / EVENTS).open("a") as events:
            events.write(json.dumps(progress) + "\n")

    def _fail(self, error: Exception) -> NoReturn:
        self._leave(error=str(error).removeprefix("Error: ").strip() or type(error).__name__)

    def _leave(self, **progress: object) -> NoReturn:
        """At once: this may be within a render, and the 4.5 module can hang while Python shuts down."""
        try:
            self._tell(**progress)
        finally:
            shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
            os._exit("error" in progress)
