import math
from dataclasses import dataclass
from pathlib import Path

import bpy
import pytest

from tools.settings_reference import reference, settings_table
from wave_scene.blender.scenes.registry import PARTS
from wave_scene.core.settings import declarations, setting


@dataclass(frozen=True)
class Example:
    kind: str = setting("A", "Which", choices={"A": "This | that"}, rebuilds=True)
    tilt: float = setting(math.pi / 2, "How far", unit="rad", min=0.0, max=2.0, when={"kind": ("A",)})


def test_a_row_gives_all_that_is_declared():
    assert settings_table(Example).splitlines()[2:] == [
        "| `kind` | `A` |  | Which.<br>`A`: This \\| that. | Kind |  |",
        "| `tilt` | 1.571 rad (90°) | 0 to 2 | How far.<br>Only when `kind` is `A`. | Tilt | ✓ |",
    ]


def test_the_page_has_every_setting_and_operator(scene):
    sections = {section.splitlines()[0]: section for section in reference().split("\n## ")}
    for part in PARTS:
        for name in declarations(part.settings_type):
            assert f"\n| `{name}` |" in sections[f"{part.label}: `{part.name}`"]
    operators = sections["Operators: `bpy.ops.wave_scene`"]
    assert all(f"\n| `{name}` |" in operators for name in dir(bpy.ops.wave_scene))
    assert "`overwrite`: Replace your preset of the same name" in operators


@pytest.mark.slow
def test_the_page_in_the_docs_is_current(scene):
    page = Path(__file__).resolve().parents[2] / "docs/settings.md"
    assert page.read_text(encoding="utf-8") == reference(), "Run python -m tools.settings_reference"
