"""The wave-scene command, as a user runs it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import bpy
import pytest
from farm import read_frames
from helpers import read_picture

from wave_scene.files.bundled import PRESETS, TEXTURES

REPOSITORY = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "wave_scene.cli"]
SMALL = ["--engine", "cycles", "--size", "48x28", "--samples", "1"]
AWKWARD = "50% {of} it's #1 %04d é"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(bool(bpy.app.binary_path), reason="needs the bpy module")]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    preset = {"format": 1, "frame_end": 3, "fps": 4, "parts": [{"part": "crate"}, {"part": "sky"}]}
    Path("crate.json").write_text(json.dumps(preset))


def run(*arguments, command=COMMAND):
    return subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=300)


def succeed(*arguments, **keywords):
    result = run(*arguments, **keywords)
    assert result.returncode == 0, result.stderr
    return result


def test_a_built_file_renders_to_a_picture_and_stays_as_it_was(tmp_path):
    blend, picture = tmp_path / f"{AWKWARD}.blend", tmp_path / AWKWARD / f"{AWKWARD}.png"
    assert succeed("build", "crate.json", "-o", blend.name).stdout == f"Saved {blend}\n"
    saved = blend.read_bytes()
    result = succeed("render", blend.name, "-o", str(picture), *SMALL)
    assert result.stdout.startswith(f"Rendered {picture} with Cycles on ")
    assert result.stdout.count("\n") == 1
    assert "100%" in result.stderr
    assert os.listdir(picture.parent) == [picture.name]
    assert read_picture(shutil.copy(picture, tmp_path / "plain.png")).shape == (28, 48, 3)
    assert blend.read_bytes() == saved
    assert sorted(os.listdir()) == sorted([AWKWARD, blend.name, "crate.json", "plain.png"])


def test_a_file_is_replaced_only_if_the_command_rendered_it_or_is_told_to():
    for name in ("shot.blend", "a.png"):
        Path(name).write_text("mine")
    succeed("build", "crate.json", "-o", "shot.blend", "--overwrite")
    succeed("render", "shot.blend", "-o", "a.png", *SMALL, "--overwrite")
    succeed("render", "shot.blend", "-o", "a.png", *SMALL, "--size", "24x14")
    assert read_picture(Path("a.png").absolute()).shape == (14, 24, 3)


def test_a_stale_bake_is_reported(scene, tmp_path):
    scene.frame_end = 1
    bpy.ops.wave_scene.add_water_scene(filepath=str(tmp_path / "crate.json"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    scene.render.resolution_x, scene.render.resolution_y = 48, 28
    bpy.ops.wave_scene.bake()
    scene.objects["Crate"].location.x = 2
    bpy.ops.wm.save_mainfile()
    assert (
        "'Crate' has changed since the bake" in succeed("render", "shot.blend", "-o", "a.png", *SMALL).stderr
    )


def test_a_folder_gets_numbered_frames_that_move(tmp_path):
    succeed("render", "crate.json", "-o", "frames", "--frames", "9-10", *SMALL)
    assert sorted(os.listdir("frames")) == ["0009.png", "0010.png"]
    first, second = read_frames(tmp_path / "frames")
    assert (first != second).any()


def test_a_video_of_odd_size_is_rounded_up(tmp_path):
    result = succeed("render", "crate.json", "-o", f"{AWKWARD}.mp4", *SMALL, "--size", "47x27")
    assert "48x28" in result.stderr
    clip = bpy.data.movieclips.load(str(tmp_path / f"{AWKWARD}.mp4"))
    assert (clip.size[:], clip.frame_duration, clip.fps) == ((48, 28), 3, 4)
    assert sorted(os.listdir()) == [f"{AWKWARD}.mp4", "crate.json"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("render clasic -o a.png", "Did you mean 'classic'"),
        ("render absent.blend -o a.png", "There is no file"),
        ("render broken.blend -o a.png", "broken.blend"),
        ("render broken.json -o a.png", "not valid JSON"),
        ("render classic -o a.gif", "must end in .png or .mp4"),
        ("render broken.blend -o broken.blend", "must end in .png or .mp4"),
        ("render crate.json -o broken.json/a.png", "broken.json"),
        ("render classic -o a.png --frames 1-3", "holds one frame"),
        ("render classic -o a.mp4 --frames 3-1", "--frames 1-3"),
        ("render classic -o a.mp4 --frames soon", "such as 1-48"),
        ("render classic -o a.png --size 0x100", "from 4 to 16384"),
        ("render classic -o a.png --samples 0", "from 1 to"),
        ("build crate.json -o crate.json", "ends in .blend"),
        ("build crate.json -o broken.blend", "--overwrite"),
        ("render crate.json -o mine.png", "--overwrite"),
        ("build broken.blend -o broken.blend", "takes a preset"),
    ],
)
def test_a_mistake_gets_a_clear_error_and_writes_nothing(arguments, message):
    for name in ("broken.blend", "broken.json", "mine.png"):
        Path(name).write_text("nonsense")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(*arguments.split())
    assert result.returncode in (1, 2)
    assert message in result.stderr
    assert "Traceback" not in result.stderr and "unexpected" not in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_cleanly(interrupt):
    arguments = ["render", "crate.json", "-o", "frames", "--frames", "1-200", *SMALL]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not Path("frames/0001.png").exists():
            time.sleep(0.02)
        process.send_signal(interrupt)
        assert process.communicate(timeout=60)[1].endswith("wave-scene: stopped\n")
    assert process.returncode == 130


@pytest.mark.skipif("UV" not in os.environ, reason="tools/test provides uv")
def test_the_installed_package_carries_its_presets_and_textures(tmp_path, monkeypatch):
    site = tmp_path / "site"
    install = [
        "pip",
        "install",
        "--no-deps",
        "--no-cache",
        "-p",
        sys.executable,
        "--target",
        site,
        REPOSITORY,
    ]
    succeed(*install, command=[os.environ["UV"]])
    monkeypatch.setenv("PYTHONPATH", str(site))
    installed = [site / "bin/wave-scene"]
    listed = {line.split()[0] for line in succeed("presets", command=installed).stdout.splitlines()}
    assert listed == {path.stem for path in PRESETS.glob("*.json")}
    assert set(os.listdir(site / "wave_scene/textures")) == set(os.listdir(TEXTURES))
    succeed("render", "classic", "-o", "classic.png", *SMALL, command=installed)
    assert read_picture(tmp_path / "classic.png").std() > 0.03
