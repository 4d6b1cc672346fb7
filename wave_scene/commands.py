"""What the wave-scene command does, once its arguments are read."""

import contextlib
import io
import mimetypes
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import bpy
from bpy.types import Scene
from tqdm import tqdm

from .blender.lib import versions
from .blender.output.render import checks, devices, ledger, movie
from .blender.output.render.job import Job
from .blender.output.render.outputs import Outputs, numbered_frames
from .blender.scenes import preset_library, presets
from .core.errors import WaveSceneError

_ENGINES = {"cycles": "CYCLES", "eevee": versions.EEVEE}
_BAR = "{percentage:3.0f}%|{bar}| {n:.1f}/{total} frames [{elapsed}<{remaining}]"


def list_presets() -> None:
    paths = preset_library.preset_paths()
    for name, path in paths.items():
        try:
            description = preset_library.load_preset(path).shot.description
        except (WaveSceneError, OSError) as error:
            description = f"Cannot be used: {error}"
        print(f"{name:{max(map(len, paths))}}  {description}")


def build(source: str, output: Path, overwrite: bool) -> None:
    if output.suffix != ".blend" or output.is_dir():
        raise WaveSceneError(f"The output must be a file that ends in .blend, not '{output.name}'.")
    if _is_blend(source):
        raise WaveSceneError("build takes a preset, not a .blend. `wave-scene presets` lists them.")
    if output.exists() and not overwrite:
        raise WaveSceneError(f"{output} exists already. Choose another name, or add --overwrite.")
    _load(source)
    output.parent.mkdir(parents=True, exist_ok=True)
    with _blender_operator():
        bpy.ops.wm.save_as_mainfile(filepath=str(output), compress=True)
    print(f"Saved {output}")


def render(
    source: str,
    output: str,
    frames: tuple[int, ...] | None,
    engine: str | None,
    size: tuple[int, ...] | None,
    samples: int | None,
    overwrite: bool,
) -> None:
    target, kind = Path(output).absolute(), _kind_of(output)
    if frames and frames[0] > frames[-1]:
        raise WaveSceneError(f"The frames run backwards. Use --frames {frames[-1]}-{frames[0]}.")
    if kind == ".png" and frames and frames[0] != frames[-1]:
        raise WaveSceneError("A .png holds one frame. Give one, or end the output in .mp4, or name a folder.")
    _load(source)
    scene = bpy.context.scene
    if kind == ".png":
        frames = frames or (max(scene.frame_current, 0),)
    if frames:
        scene.frame_start, scene.frame_end = frames[0], frames[-1]
    _set_quality(scene, engine, size, samples)
    _set_format(scene, is_movie=kind == ".mp4")
    _review(scene)
    with tempfile.TemporaryDirectory() as scratch:
        if kind == ".mp4":
            outputs = Outputs(numbered_frames(scene, Path(scratch)), target)
        else:
            outputs = Outputs({scene.frame_start: target} if kind else numbered_frames(scene, target))
        _refuse_inputs(source, [target, *outputs.frames.values()])
        if not overwrite:
            _refuse_others_files([target, *outputs.frames.values()])
        with _blender_operator():
            job = Job(scene, outputs, keep_finished=False)
        _follow(job)
    print(f"Rendered {target} with {job.progress.device}")


def _is_blend(source: str) -> bool:
    return source.lower().endswith(".blend")


def _kind_of(output: str) -> str:
    """The suffix, or nothing for a folder."""
    path = Path(output)
    suffix = "" if output.endswith(("/", os.sep)) or path.is_dir() else path.suffix.lower()
    if suffix in (".png", ".mp4"):
        return suffix
    if path.is_file() or suffix in (".blend", ".exr", ".mkv", ".webp", *mimetypes.types_map):
        raise WaveSceneError(
            f"The output must end in .png or .mp4, or be a folder; '{path.name}' is neither."
        )
    return ""


@contextlib.contextmanager
def _blender_operator() -> Iterator[None]:
    """Operators print their reports, and raise the errors among them."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    except RuntimeError as error:
        raise WaveSceneError(str(error).removeprefix("Error: ").strip()) from None


def _load(source: str) -> None:
    path = Path(source).absolute()
    is_file = _is_blend(source) or source.lower().endswith(".json")
    if is_file and not path.is_file():
        raise WaveSceneError(f"There is no file {path}.")
    with _blender_operator():
        if _is_blend(source):
            bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)
        else:
            preset = preset_library.load_preset(path if is_file else source)
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            presets.add_preset(bpy.context.scene, preset)


def _set_quality(scene: Scene, engine: str | None, size: tuple[int, ...] | None, samples: int | None) -> None:
    if engine:
        scene.render.engine = _ENGINES[engine]
    if size:
        scene.render.resolution_x, scene.render.resolution_y = size
        scene.render.resolution_percentage = 100
    if samples:
        scene.cycles.samples = scene.eevee.taa_render_samples = samples
    if scene.render.engine == "CYCLES":
        devices.use_gpu(scene)


def _set_format(scene: Scene, *, is_movie: bool) -> None:
    versions.set_movie_output(scene.render.image_settings, is_movie)
    if is_movie:
        video = scene.render.ffmpeg
        video.format, video.codec, video.constant_rate_factor = "MPEG4", "H264", "HIGH"
        scene.render.image_settings.color_mode = "RGB"
    if movie.has_odd_size(scene):
        movie.make_size_even(scene)
        _warn("Video needs an even size, so it is {}x{}.".format(*movie.picture_size(scene)))


def _review(scene: Scene) -> None:
    for key, problem in checks.problems(scene).items():
        # The command chooses the output itself, and the render reports broken parts and a stale bake.
        if key not in ("OUTPUT", "PART", "BAKE") and not checks.CHECKS[key].stops_render:
            _warn(problem)


def _refuse_inputs(source: str, targets: list[Path]) -> None:
    inputs = {Path(path).resolve() for path in (source, *bpy.utils.blend_paths(absolute=True))}
    for target in targets:
        if target.is_file() and target.resolve() in inputs:
            raise WaveSceneError(f"The scene is made from {target}. Choose another output.")


def _refuse_others_files(targets: list[Path]) -> None:
    rendered = ledger.Ledger(ledger.folder())
    for target in targets:
        if target.is_file() and rendered.key_of(target) is None:
            raise WaveSceneError(
                f"{target} is no render of this command's. Choose another output, or add --overwrite."
            )


def _follow(job: Job) -> None:
    progress = job.progress
    try:
        # A log gets a line now and then, not ten a second.
        interval = 0.1 if sys.stderr.isatty() else 10.0
        with tqdm(total=progress.total, bar_format=_BAR, mininterval=interval, miniters=0) as bar:
            while job.poll():
                bar.update(progress.done - bar.n)
                time.sleep(0.1)
            bar.n = progress.done
    finally:
        job.cancel()
    for warning in progress.warnings:
        _warn(warning)
    if progress.error:
        raise WaveSceneError(progress.error)


def _warn(text: str) -> None:
    print(f"wave-scene: warning: {text}", file=sys.stderr)
