"""What only the real program can show: the extension's zip, and a window."""

import subprocess
import zipfile
from pathlib import Path

import bpy
import pytest
from farm import SCRIPTS, read_frames

from tools.launch import in_window

REPOSITORY = Path(__file__).resolve().parents[1]

pytestmark = [
    pytest.mark.program,
    pytest.mark.skipif(not bpy.app.binary_path, reason="this is the bpy module"),
]


def run(command):
    result = subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300
    )
    # Blender prints an error in a panel, handler or timer, and carries on.
    assert result.returncode == 0 and "Traceback" not in result.stdout, result.stdout


def blender(*arguments):
    run([bpy.app.binary_path, *arguments])


def test_the_zip_installs_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    archive = tmp_path / "wave_scene.zip"
    blender("--command", "extension", "validate", REPOSITORY)
    blender("--command", "extension", "build", "--source-dir", REPOSITORY, "--output-filepath", archive)
    blender("--command", "extension", "validate", archive)
    names = zipfile.ZipFile(archive).namelist()
    assert {name.split("/")[0] for name in names} == {
        *("LICENSE", "README.md", "__init__.py", "blender_manifest.toml"),
        *("presets", "textures", "wave_scene", "wheels"),
    }
    assert not [name for name in names if "__pycache__" in name or name.endswith(("/cli.py", "/commands.py"))]

    blender("--command", "extension", "install-file", "--repo", "user_default", archive)
    blender("-b", "--python-exit-code", 1, "-P", SCRIPTS / "use_extension.py", "--", f"{tmp_path}/frames/")
    first, second = read_frames(tmp_path / "frames")
    assert (first != second).any()


def test_a_click_adds_the_scene_and_it_plays_and_renders(tmp_path):
    run(in_window([SCRIPTS / "click_and_play.py", tmp_path], bpy.app.binary_path))


def test_a_render_from_the_window_has_no_stale_frame():
    run(in_window([REPOSITORY / "tools/in_blender/long_render.py", "classic", 6], bpy.app.binary_path))
