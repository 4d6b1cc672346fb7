"""Every setting at both ends of its range, and odd transforms: finite geometry or a clear refusal."""

import re
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from farm import SCRIPTS
from helpers import SMALL, add, add_camera, appearance

from wave_scene.blender.engine.problems import problem_of
from wave_scene.blender.engine.roster import scene_objects
from wave_scene.blender.output.render.job import blender_command
from wave_scene.blender.parts.floating.obstacle import OBSTACLE
from wave_scene.blender.parts.floating.part import FLOATER
from wave_scene.blender.scenes.registry import PARTS
from wave_scene.blender.world import seabed
from wave_scene.core.settings import declarations
from wave_scene.core.water.kinds import KINDS

# As docs/limits.md states it.
MOST_BYTES = 4e9
BY_NAME = {part.name: part for part in (*PARTS, FLOATER, OBSTACLE)}
VARIANTS = {
    "water": [{"kind": kind} for kind in KINDS] + [{"bounded": True}],
    "terrain": [{"shape": "ISLAND"}, {"shape": "CANYON"}],
    "crate": [{"motion": "CLASSIC"}, {"motion": "FLOAT"}],
}
CASES = [(name, variant) for name in BY_NAME for variant in VARIANTS.get(name, [{}])]
# Their tops cost seconds.
BIG = {"count", "resolution", "viewport_resolution", "render_resolution", "half_count", "trees"}
BIG_CASES = [
    (part.name, setting) for part in PARTS for setting in declarations(part.settings_type) if setting in BIG
]
TRANSFORMS = [
    *(("scale", scale) for scale in [(0, 0, 0), (1, 1, 0), (0, 1, 1), (-1, 1, 1), (-2, -2, -2)]),
    *(("scale", (size,) * 3) for size in (1e-6, 1e6)),
    *(("rotation_euler", angles) for angles in [(0.4, -0.3, 1), (np.pi / 2, 0, 0), (np.pi, 0, 0)]),
    *(("location", place) for place in [(1e7, -1e7, 0), (0, 0, 1e6), (0, 0, -1e6)]),
]
each_case = pytest.mark.parametrize(
    ("name", "variant"), CASES, ids=["-".join(map(str, [name, *variant.values()])) for name, variant in CASES]
)
# An overflow that happens to stay out of the mesh is still a fault.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def peak_bytes():
    """Linux only, as is the rest of the test set-up."""
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])


@pytest.fixture(autouse=True)
def memory_limit():
    """The quick cases share a process, so each is held to the limit on top of what that had when it began."""
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_bytes()
    yield
    assert peak_bytes() - before <= MOST_BYTES


@pytest.fixture
def coarse_bed(monkeypatch):
    """A sea bed as coarse as these terrains."""
    monkeypatch.setattr(seabed, "_SAMPLES", 48)


def add_boat(other):
    bpy.ops.mesh.primitive_cube_add()
    boat = bpy.context.object
    for number in (-50, 50):
        boat.delta_location.x = number / 5
        boat.keyframe_insert("delta_location", frame=number)
    (bpy.ops.wave_scene.make_float if other == "floater" else bpy.ops.wave_scene.make_obstacle)()
    return boat


def set_up(name, variant):
    """The object to try, among all that it acts on or depends on."""
    bpy.context.scene.frame_end = 12
    add_camera((0, -20, 4))
    names = {name}
    if name in ("water", "spray", "floater") or variant == {"shape": "ISLAND"}:
        names |= {"water", "terrain", "spray", "floater", "crate"}
    if name in ("obstacle", "yacht"):
        names |= {"water", "spray"}
    names |= {"crate": {"water"}, "rain": {"water"}, "sky": {"water", "rain"}, "car": {"terrain"}}.get(
        name, set()
    )
    usual = {"water": {"wind_speed": 14}, "terrain": {"size": 200, "height": 20}}
    made = {}
    for other in (other for other in BY_NAME if other in names):
        bpy.context.scene.cursor.location = (0, 70 if other == "terrain" else 0, 0)
        settings = SMALL.get(other, {}) | usual.get(other, {}) | (variant if other == name else {})
        made[other] = add_boat(other) if other in ("floater", "obstacle") else add(other, **settings)
    assert not faults(), "The scene is broken to begin with"
    assert not any(map(problem_of, made.values()))
    return made[name]


def faults():
    scene, found = bpy.context.scene, []
    bpy.context.view_layer.update()
    scene.frame_set(7 if scene.frame_current != 7 else 8)
    for obj in scene_objects(scene):
        if problem_of(obj).startswith("Unexpected"):
            found.append(f"{obj.name}: {problem_of(obj)}")
        for member in (obj, *obj.children):
            broken = [key for key, values in appearance(member).items() if not np.isfinite(values).all()]
            found += [f"{member.name}: {key} is not finite" for key in broken]
    return found


def ends(name, declared):
    if declared.refers:
        return []
    if isinstance(declared.default, bool | str):
        return list(declared.choices) or [False, True]
    limits = [declared.min] if name in BIG else [declared.min, declared.max]
    if isinstance(declared.default, tuple):
        zero = [0] if declared.min < 0 else []
        return [(limit,) * len(declared.default) for limit in limits + zero]
    return [type(declared.default)(limit) for limit in limits]


def tried(owner, name, value):
    """The faults with one value, which is then put back."""
    before = getattr(owner, name)
    before = before if isinstance(before, int | float | str) else before[:]
    setattr(owner, name, value)
    found = [f"{name} = {value}: {fault}" for fault in faults()]
    setattr(owner, name, before)
    return found


@each_case
def test_each_setting_at_both_ends(scene, coarse_bed, name, variant):
    part, obj, found = BY_NAME[name], set_up(name, variant), []
    for setting, declared in declarations(part.settings_type).items():
        if declared.shown(part.group(obj)) and not (declared.choices and setting in variant):
            for value in ends(setting, declared):
                found += tried(part.group(obj), setting, value)
    found += faults()
    assert not found, "\n".join(found)
    assert not problem_of(obj)


@pytest.mark.slow
@each_case
def test_odd_transforms(scene, coarse_bed, name, variant):
    obj = set_up(name, variant)
    found = [fault for path, value in TRANSFORMS for fault in tried(obj, path, value)] + faults()
    assert not found, "\n".join(found)
    assert not problem_of(obj)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "setting"), BIG_CASES)
def test_the_big_ends(name, setting):
    """Each in a Blender of its own, as the limit is for the whole process."""
    subprocess.run([*blender_command(SCRIPTS / "big_end.py"), name, setting], check=True, timeout=300)


def try_big_end(name, setting):
    obj = set_up(name, {"kind": "RADIAL"} if setting == "half_count" else {})
    if setting == "render_resolution":
        obj.modifiers[0].show_viewport = True
    setattr(BY_NAME[name].group(obj), setting, declarations(BY_NAME[name].settings_type)[setting].max)
    assert not faults()
    assert not problem_of(obj)
    assert peak_bytes() <= MOST_BYTES, peak_bytes()
