"""Finds the bundled presets and the user's own, and saves new ones."""

import re
from pathlib import Path

import bpy

from ...core.errors import WaveSceneError, unknown_name
from ...files.bundled import PRESETS
from ...files.presets import Preset, parse_preset, preset_text, read_preset
from .registry import PARTS

DEFAULT = "island"
SETTINGS_TYPES = {part.name: part.settings_type for part in PARTS}

_FILE_NAME = re.compile(r"\w([\w ()-]{0,58}[\w)])?")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def user_folder() -> Path:
    """Among Blender's own user presets: it outlasts the add-on, however that was installed."""
    return Path(bpy.utils.user_resource("SCRIPTS", path="presets")) / "wave_scene"


def preset_paths() -> dict[str, Path]:
    """Each preset's file by name: the default, the other bundled ones, then the user's."""
    paths: dict[str, Path] = {}
    for folder in (PRESETS, user_folder()):
        for path in sorted(folder.glob("*.json"), key=lambda path: (path.stem != DEFAULT, path.stem.lower())):
            if not path.name.startswith("."):
                paths.setdefault(path.stem, path)
    return paths


def load_preset(source: str | Path) -> Preset:
    """By name, or from a `Path`."""
    if isinstance(source, str):
        paths = preset_paths()
        if source not in paths:
            raise unknown_name("preset", source, paths)
        source = paths[source]
    return read_preset(source, SETTINGS_TYPES)


def user_path(name: str) -> Path:
    return user_folder() / f"{name}.json"


def save_preset(preset: Preset, *, overwrite: bool = False) -> Path:
    name = preset.name
    if not _FILE_NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name):
        raise WaveSceneError("Name the preset with 1 to 60 letters, digits, spaces, hyphens or brackets.")
    if name.lower() in (path.stem for path in PRESETS.glob("*.json")):
        raise WaveSceneError(f"'{name}' is a bundled preset. Choose another name.")
    path = user_path(name)
    if path.exists() and not overwrite:
        raise WaveSceneError(
            f"You have a preset '{name}' already. Choose another name, or turn Overwrite on."
        )
    content = preset_text(preset).encode()
    # Never write a file that could not be loaded again.
    parse_preset(name, content, SETTINGS_TYPES)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".saving")
    unfinished.write_bytes(content)
    return unfinished.replace(path)
