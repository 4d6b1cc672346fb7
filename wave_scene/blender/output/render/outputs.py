"""Which files a render makes, and when one counts as finished."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Scene

from ....core.errors import WaveSceneError

_CLOSING_BYTES = {".png": b"IEND\xaeB`\x82", ".jpg": b"\xff\xd9"}


@dataclass(frozen=True)
class Outputs:
    frames: dict[int, Path]
    movie: Path | None = None
    """Made from the frames once all are there; they are then removed."""


def frame_numbers(scene: Scene) -> range:
    return range(scene.frame_start, scene.frame_end + 1, scene.frame_step)


def numbered_frames(scene: Scene, folder: Path) -> dict[int, Path]:
    return {number: folder / f"{number:04}.png" for number in frame_numbers(scene)}


def scene_outputs(scene: Scene) -> Outputs:
    """The files that Render Animation would write."""
    render = scene.render
    if render.filepath.startswith("//") and not bpy.data.filepath:
        raise WaveSceneError("The output path is relative to a file that is not saved. Save the file first.")
    if not render.is_movie_format:
        return Outputs({n: Path(render.frame_path(frame=n)).absolute() for n in frame_numbers(scene)})
    movie = Path(render.frame_path()).absolute()
    if movie.exists():
        raise WaveSceneError(f"{movie} exists already. Move it, or choose another output path.")
    return Outputs(numbered_frames(scene, movie.with_name(f"{movie.name}_frames")), movie)


def is_finished(path: Path) -> bool:
    """Blender's own renders write in place, and can leave an empty placeholder or half a picture."""
    closing = _CLOSING_BYTES.get(path.suffix.lower(), b"")
    if not path.is_file() or path.stat().st_size <= len(closing):
        return False
    with path.open("rb") as file:
        file.seek(-len(closing), os.SEEK_END)
        return file.read() == closing


def publish(source: Path, target: Path) -> None:
    """Move a file so that it has its name only when it is whole and on disk."""
    partial = target.with_name(f".{target.name}.partial")
    try:
        with source.open("rb") as reader, partial.open("wb") as writer:
            shutil.copyfileobj(reader, writer)
            writer.flush()
            os.fsync(writer.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    source.unlink()
