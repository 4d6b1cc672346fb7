"""Scene presets: JSON that lists parts with their settings and placement. It is data, never code."""

import contextlib
import dataclasses
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Vector3
from ..core.errors import WaveSceneError, unknown_name
from ..core.floating.settings import FloaterSettings
from ..core.settings import Settings, declarations, parse, setting

FORMAT = 4
MAX_BYTES = 4_000_000
MAX_PARTS = 2000
# What Blender 4 keeps of a name.
MAX_NAME_BYTES = 63
# JSON can spell control characters and half characters, which Blender cannot hold in a line.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_FRAMES: dict[str, Any] = {"min": 0, "max": 1_048_574}
_PLACE: dict[str, Any] = {"unit": "m", "min": -1e8, "max": 1e8}
_ON_GROUND = "The height of `location` is measured from the terrain below it"


@dataclass(frozen=True)
class Shot:
    description: str = setting("", "One line, for the picker")
    frame_start: int = setting(1, "The first frame", **_FRAMES)
    frame_end: int = setting(250, "The last frame", **_FRAMES)
    fps: float = setting(24.0, "Frames a second", min=0.01, max=32767.0)


@dataclass(frozen=True)
class CameraSettings:
    location: tuple[float, float, float] = setting((0.0, -15.0, 3.0), "Where the camera is", **_PLACE)
    rotation: tuple[float, float, float] = setting((math.pi / 2, 0.0, 0.0), "XYZ Euler angles", unit="rad")
    lens: float = setting(35.0, "Focal length in millimetres, on a 36 mm sensor", min=1.0, max=5000.0)
    focus_distance: float = setting(0.0, "What is sharp; 0 turns depth of field off", unit="m", min=0.0)
    f_stop: float = setting(2.8, "The aperture, with depth of field", min=0.01, max=1000.0)
    follow: str = setting("", "A part that the camera travels with, keeping level", refers="object")
    on_ground: bool = setting(False, _ON_GROUND)


@dataclass(frozen=True)
class _Aim:
    target: tuple[float, float, float] = setting(
        (0.0, 0.0, 0.0), "The point that the camera looks at", **_PLACE
    )


@dataclass(frozen=True)
class Placement:
    name: str = setting("", "The object's name, by which other parts refer to it")
    location: tuple[float, float, float] = setting((0.0, 0.0, 0.0), "Where the object is", **_PLACE)
    rotation: tuple[float, float, float] = setting((0.0, 0.0, 0.0), "XYZ Euler angles", unit="rad")
    scale: tuple[float, float, float] = setting((1.0, 1.0, 1.0), "The object's scale")
    on_ground: bool = setting(False, _ON_GROUND)


@dataclass(frozen=True)
class PresetPart:
    part: str
    placement: Placement
    settings: Any
    floater: FloaterSettings | None = None


@dataclass(frozen=True)
class Preset:
    name: str
    shot: Shot
    camera: CameraSettings
    parts: tuple[PresetPart, ...]
    camera_target: Vector3 | None = None
    """Aims the camera, in place of its rotation."""


def references(settings: Any, refers: str = "object") -> dict[str, str]:
    """The settings that name an object, or an image, with those names."""
    settings_type: type = type(settings)
    names = (name for name, declared in declarations(settings_type).items() if declared.refers == refers)
    return {name: getattr(settings, name) for name in names if getattr(settings, name)}


def read_preset(path: Path, settings_types: Mapping[str, type]) -> Preset:
    """`settings_types` gives the settings of each kind of part."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    with _within(path.name):
        return parse_preset(path.stem, content, settings_types)


def parse_preset(name: str, content: bytes, settings_types: Mapping[str, type]) -> Preset:
    if len(content) > MAX_BYTES:
        raise WaveSceneError(f"A preset can be {MAX_BYTES / 1e6:g} MB at most. Check that this is one.")
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise WaveSceneError(f"This is not valid JSON in UTF-8: {error}.") from None
    top = _table(document, "A preset")
    version = top.get("format")
    if type(version) is int and version > FORMAT:
        raise WaveSceneError("This preset is from a newer Wave Scene. Update the add-on.")
    shot = _fields(Shot, top, ("format", "camera", "parts"))
    if version not in range(1, FORMAT + 1):
        raise WaveSceneError(f"'format' must be {FORMAT}.")
    if shot.frame_end < shot.frame_start:
        raise WaveSceneError("'frame_end' must not be before 'frame_start'.")
    shot = dataclasses.replace(shot, description=_NOT_TEXT.sub(" ", shot.description))
    parts = _parts(top.get("parts"), settings_types)
    if version == 1:
        parts = _from_format_1(parts)
    if version in (1, 2, 3):
        parts = tuple(map(_from_format_3, parts))
    with _within("camera"):
        table = _table(top.get("camera", {}), "It")
        camera = _fields(CameraSettings, table, ("target",))
        if "target" in table and "rotation" in table:
            raise WaveSceneError("Give 'target' or 'rotation', not both.")
        if camera.follow and camera.on_ground:
            raise WaveSceneError("Give 'follow' or 'on_ground', not both.")
        target = parse(_Aim, {"target": table["target"]}).target if "target" in table else None
        if target == camera.location and not camera.on_ground:
            raise WaveSceneError("'target' must differ from 'location'.")
        _check_references(camera, [part.placement.name for part in parts])
    return Preset(name, shot, camera, parts, target)


def _from_format_1(parts: tuple[PresetPart, ...]) -> tuple[PresetPart, ...]:
    """Of several waters or skies, the first by name took the lead. Now the first in the list does."""
    ranked = [part for part in parts if part.part in ("water", "sky")]
    by_name = iter(sorted(ranked, key=lambda part: part.placement.name or part.part.title()))
    return tuple(next(by_name) if part.part in ("water", "sky") else part for part in parts)


def _from_format_3(part: PresetPart) -> PresetPart:
    """A floater's `wake` set its foam too."""
    floater = part.floater and dataclasses.replace(part.floater, wash=part.floater.wake or 1.0)
    return dataclasses.replace(part, floater=floater)


def _parts(entries: Any, settings_types: Mapping[str, type]) -> tuple[PresetPart, ...]:
    if not isinstance(entries, list) or not 1 <= len(entries) <= MAX_PARTS:
        raise WaveSceneError(f"'parts' must be a list of 1 to {MAX_PARTS} parts.")
    parts = []
    for number, entry in enumerate(entries, 1):
        with _within(f"part {number}"):
            parts.append(_part(_table(entry, "It"), settings_types))
    names = [part.placement.name for part in parts]
    for number, part in enumerate(parts, 1):
        with _within(f"part {number}"):
            if part.placement.name and names.index(part.placement.name) != number - 1:
                raise WaveSceneError(f"The name '{part.placement.name}' is taken. Give each part its own.")
            _check_references(part.settings, names)
    return tuple(parts)


def _part(table: dict[str, Any], settings_types: Mapping[str, type]) -> PresetPart:
    placement = _fields(Placement, table, ("part", "settings", "floater"))
    if _NOT_TEXT.search(placement.name) or len(placement.name.encode()) > MAX_NAME_BYTES:
        raise WaveSceneError(f"'name' must be one line of at most {MAX_NAME_BYTES} bytes.")
    kind = table.get("part")
    if not isinstance(kind, str):
        raise WaveSceneError(f"'part' must be one of {', '.join(settings_types)}.")
    if kind not in settings_types:
        raise unknown_name("part", kind, settings_types)
    settings: Any = parse(settings_types[kind], _table(table.get("settings", {}), "'settings'"))
    floater = None
    if "floater" in table:
        floater = parse(FloaterSettings, {"enabled": True} | _table(table["floater"], "'floater'"))
    return PresetPart(kind, placement, settings, floater)


def _check_references(settings: Any, names: list[str]) -> None:
    for key in references(settings, "image"):
        raise WaveSceneError(f"A preset cannot hold an image. Remove '{key}'.")
    for key, name in references(settings).items():
        if name not in names:
            raise unknown_name(f"part in '{key}':", name, filter(None, names))


def _table(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise WaveSceneError(f"{what} must be keys and values in braces.")
    return value


def _fields(settings_type: type[Settings], table: dict[str, Any], others: Iterable[str]) -> Settings:
    """The declared values in a table that may also have the keys `others`."""
    declared = declarations(settings_type)  # type: ignore[arg-type]
    valid = (*declared, *others)
    for key in table:
        if key not in valid:
            raise unknown_name("key", key, valid)
    return parse(settings_type, {key: value for key, value in table.items() if key in declared})


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = {}
    for key, value in pairs:
        if key in table:
            raise WaveSceneError(f"The key {key!r:.80} is given twice. Remove one.")
        table[key] = value
    return table


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except WaveSceneError as error:
        raise WaveSceneError(_NOT_TEXT.sub("?", f"{place}: {error}")) from None


def preset_text(preset: Preset) -> str:
    """Every value is written, so that the scene stays the same if a default changes."""
    camera = _values(preset.camera)
    if preset.camera_target:
        del camera["rotation"]
        camera["target"] = _short(preset.camera_target)
    parts = [
        {"part": part.part, **_values(part.placement), "settings": _values(part.settings)}
        | ({"floater": _values(part.floater)} if part.floater else {})
        for part in preset.parts
    ]
    document = {"format": FORMAT, **_values(preset.shot), "camera": camera, "parts": parts}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _values(settings: Any) -> dict[str, Any]:
    return {name: _short(value) for name, value in dataclasses.asdict(settings).items()}


def _short(value: Any) -> Any:
    """Blender keeps float32, whose 0.1 should not be written as 0.10000000149."""
    if isinstance(value, tuple):
        return [_short(item) for item in value]
    return float(str(np.float32(value))) if isinstance(value, float) else value
