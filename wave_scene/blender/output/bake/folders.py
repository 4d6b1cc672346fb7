"""A bake's folder, which is deleted only when no saved file plays from it."""

import contextlib
import json
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ....core.errors import WaveSceneError
from ....files.point_cache import SUFFIX
from .channels import size_text

FORMAT = 1
_MANIFEST = "bake.json"

# The folders that this run of Blender made or freed, which `sweep` may delete.
_watched: set[Path] = set()
# The objects of the open file as it is on disk, since Blender refuses to look into that one.
_stored_names: dict[Path, list[str]] = {}


def marker_name(folder: Path) -> str:
    """A .blend that plays from `folder` has an object of this name, which shows without opening it."""
    return f".Wave Scene Bake {folder.name}"


@contextlib.contextmanager
def new_folder(most_bytes: int) -> Iterator[Path]:
    """A folder of its own beside the .blend, so that no bake overwrites another. A failure removes it."""
    if not bpy.data.filepath:
        raise WaveSceneError("Save the file first: the bake goes in a folder beside it.")
    blend = Path(bpy.data.filepath)
    parent = blend.with_name(f"{blend.stem}_bake")
    free = shutil.disk_usage(parent if parent.is_dir() else blend.parent).free
    if most_bytes > free:
        raise WaveSceneError(
            f"The bake needs up to {size_text(most_bytes)}, and the disk has {size_text(free)} free. "
            "Make room, shorten the frame range, or lower the water's render quality."
        )
    folder = parent / uuid.uuid4().hex[:12]
    try:
        folder.mkdir(parents=True)
        yield folder
        files = sorted(path.name for path in folder.iterdir())
        _write_manifest(folder, {"format": FORMAT, "files": files, "users": []})
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        _remove_if_empty(parent)
        if isinstance(error, OSError):
            raise WaveSceneError(
                f"Cannot write the bake in {parent}: {error.strerror}. Make room, or save the file elsewhere."
            ) from error
        raise
    if files:
        _watched.add(folder.resolve())
    else:
        _delete(folder, [])


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    unfinished = folder / f"{_MANIFEST}.new"
    unfinished.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    unfinished.replace(folder / _MANIFEST)


def _manifest(folder: Path) -> dict[str, Any] | None:
    """None unless this version knows the folder as a bake."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
        if manifest["format"] == FORMAT:
            return {"format": FORMAT} | {key: list(map(str, manifest[key])) for key in ("files", "users")}
    return None


def note_user(folder: Path, blend: Path) -> None:
    """Files beside the bake are found by looking. One that is saved elsewhere must be remembered."""
    manifest, blend = _manifest(folder), blend.resolve()
    if manifest and blend.parent != folder.parents[1] and str(blend) not in manifest["users"]:
        manifest["users"].append(str(blend))
        with contextlib.suppress(OSError):
            _write_manifest(folder, manifest)


def note_stored(blend: Path) -> None:
    """The open data has just been read from `blend`, or written to it."""
    _stored_names[blend.resolve()] = bpy.data.objects.keys()


def _has_marker(names: list[str], folder: Path) -> bool:
    return any(name.startswith(marker_name(folder)) for name in names)


def _plays_from(blend: Path, folder: Path) -> bool:
    """When in doubt, it does."""
    if blend.resolve() == Path(bpy.data.filepath).resolve():
        return _has_marker(_stored_names.get(blend.resolve(), [marker_name(folder)]), folder)
    try:
        with bpy.data.temp_data() as data, data.libraries.load(str(blend)) as (stored, _):
            return _has_marker(stored.objects, folder)
    except OSError:
        return blend.exists()


def release(folders: set[Path]) -> bool:
    """The scene is done with `folders`. Returns whether some stay, for undo or for a saved file."""
    _watched.update(folders)
    if bpy.app.background and not bpy.ops.ed.undo.poll():  # type: ignore[call-arg]
        sweep()
    return bool(_watched & folders)


def sweep() -> None:
    """Delete the bakes made or freed here that neither the open data nor a saved file needs."""
    for folder in sorted(_watched):
        manifest = _manifest(folder)
        if manifest is None or _has_marker(bpy.data.objects.keys(), folder):
            continue
        blends = (*sorted(folder.parents[1].glob("*.blend")), *map(Path, manifest["users"]))
        if not any(_plays_from(blend, folder) for blend in blends):
            _delete(folder, manifest["files"])
            _watched.remove(folder)


def _delete(folder: Path, names: list[str]) -> None:
    with contextlib.suppress(OSError):
        for path in folder.glob(f"*{SUFFIX}"):
            if path.name in names:
                path.unlink()
        (folder / _MANIFEST).unlink()
    _remove_if_empty(folder)
    _remove_if_empty(folder.parent)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def forget() -> None:
    _watched.clear()
    _stored_names.clear()
