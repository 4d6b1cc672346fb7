"""Writes docs/settings.md from the add-on's declarations. Run: python -m tools.settings_reference"""

import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy

import wave_scene
from wave_scene.blender.scenes.registry import PARTS, WITH_SETTINGS
from wave_scene.core.settings import Setting, declarations
from wave_scene.files.presets import CameraSettings, Placement, Shot

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"
_INTRODUCTION = """# Settings reference

Generated from the code by `python -m tools.settings_reference`.

A setting has the same name on `object.wave_scene.<part>`, as an argument of `add_<part>` and in a
[preset](presets.md). Scripts and presets give angles in radians. **Key** marks what can be keyframed."""
_PRESET_TABLES = {"Top level": Shot, "Camera": CameraSettings, "Part": Placement}


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = list(header)
    cells = ([cell.replace("|", "\\|") for cell in row] for row in (header, ["---"] * len(header), *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return f"`{value}`" if value else "none"
    if isinstance(value, tuple):
        return f"({', '.join(map(_value, value))})"
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.4g}"


def _default(declared: Setting) -> str:
    unit = "" if declared.unit in ("factor", "color", "direction") else declared.unit
    text = f"{_value(declared.default)} {unit}".strip()
    if unit == "rad" and isinstance(declared.default, float) and declared.default:
        text += f" ({math.degrees(declared.default):.4g}°)"
    return text


def _range(declared: Setting) -> str:
    if isinstance(declared.default, bool | str):
        return f"an {declared.refers}" if declared.refers else ""
    return f"{_value(declared.min)} to {_value(declared.max)}"


def _meaning(declared: Setting) -> str:
    sentences = [declared.tooltip]
    sentences += [f"`{choice}`: {tooltip}" for choice, tooltip in declared.choices.items()]
    cases = [
        " and ".join(f"`{name}` is {' or '.join(map(_value, values))}" for name, values in case.items())
        for case in (declared.when, declared.also_when)
        if case
    ]
    sentences += [f"Only when {', or '.join(cases)}"] * bool(cases)
    sentences += [
        f"The default for `{kind}` is {_value(value)}" for kind, value in declared.kind_defaults.items()
    ]
    return ".<br>".join(sentences) + "."


def settings_table(settings_type: type, *, in_sidebar: bool = True) -> str:
    header = ["Name", "Default", "Range", "Meaning", *(["Label", "Key"] if in_sidebar else [])]
    rows = (
        [f"`{name}`", _default(item), _range(item), _meaning(item), item.label, "✓" * item.keyframable]
        for name, item in declarations(settings_type).items()
    )
    return _table(header, (row[: len(header)] for row in rows))


def _operator_rows() -> Iterator[list[str]]:
    settings = {f"add_{part.name}": declarations(part.settings_type) for part in PARTS}
    for name in sorted(dir(bpy.ops.wave_scene)):
        operator = getattr(bpy.ops.wave_scene, name).get_rna_type()
        arguments = ["The part's settings"] if name in settings else []
        arguments += [
            f"`{argument.identifier}`: {argument.description or argument.name}"
            for argument in operator.properties
            if argument.identifier
            not in ("rna_type", "filter_glob", "check_existing", "kind_before", *settings.get(name, ()))
        ]
        yield [f"`{name}`", operator.name, operator.description, "<br>".join(arguments)]


def reference() -> str:
    wave_scene.register()
    blocks = [_INTRODUCTION]
    for part in WITH_SETTINGS:
        blocks += [f"## {part.label}: `{part.name}`", settings_table(part.settings_type)]
    blocks += [
        "## Operators: `bpy.ops.wave_scene`",
        _table(["Name", "Label", "Does", "Arguments"], _operator_rows()),
    ]
    blocks.append("## Preset keys")
    for title, settings_type in _PRESET_TABLES.items():
        blocks += [f"### {title}", settings_table(settings_type, in_sidebar=False)]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
    # The 4.5 wheel can hang while Python shuts down.
    os._exit(0)
