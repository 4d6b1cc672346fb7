import bpy
import pytest
from helpers import add, add_camera, set_up_render

from wave_scene.blender.lib import meshes, versions
from wave_scene.blender.output.render import checks, devices


@pytest.fixture
def sound(scene, tmp_path):
    """A scene with nothing wrong."""
    add("water", kind="RADIAL")
    add_camera((0, -20, 5))
    scene.world = bpy.data.worlds.new("World")
    set_up_render("eevee")
    scene.render.filepath = f"{tmp_path}/"
    assert checks.problems(scene) == {}
    return scene


def clip_the_ocean(scene):
    add("water", kind="OCEAN")
    scene.camera.data.clip_end = 99_000


def edit_the_mesh(scene):
    meshes.fill(bpy.context.object.data, [])
    scene.frame_set(2)


def odd_video(scene):
    versions.set_movie_output(scene.render.image_settings, True)
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = 202, 100, 50


def paint(_scene):
    image = bpy.data.images.new("Type Map", 2, 2)
    image.use_fake_user = True
    image.pixels[0] = 0.5


SPOILERS = {
    "CAMERA": lambda scene: bpy.data.objects.remove(scene.camera),
    "CLIPPING": clip_the_ocean,
    "DARK": lambda scene: setattr(scene, "world", None),
    "PART": edit_the_mesh,
    "LOCK": lambda scene: setattr(scene.render, "use_lock_interface", False),
    "ODD_SIZE": odd_video,
    "PAINT": paint,
    "OUTPUT": lambda scene: setattr(scene.render, "filepath", "/tmp/"),
}


@pytest.mark.parametrize("key", SPOILERS)
def test_each_problem_is_found_and_its_button_fixes_it(sound, key, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    SPOILERS[key](sound)
    bpy.context.view_layer.update()
    assert list(checks.problems(sound)) == [key]
    bpy.ops.wave_scene.fix_render(check=key)
    assert checks.problems(sound) == {}


def test_a_camera_on_a_marker_is_checked_too(sound):
    add("water", kind="OCEAN")
    second = add_camera((5, 5, 5))
    add_camera((0, -20, 5))
    second.data.clip_end = 100
    sound.timeline_markers.new("Cut", frame=50).camera = second
    bpy.ops.wave_scene.fix_render(check="CLIPPING")
    assert second.data.clip_end >= 100_000


def test_after_the_fixes_cycles_renders_with_this_build(sound):
    set_up_render("cycles", (8, 8), 1)
    sound.cycles.use_denoising = True
    for key in ("GPU", "DENOISER"):
        bpy.ops.wave_scene.fix_render(check=key)
    assert checks.problems(sound) == {}
    assert bpy.ops.render.render() == {"FINISHED"}


def test_the_checks_start_no_driver_and_a_chosen_gpu_is_saved(sound, monkeypatch):
    set_up_render("cycles")
    sound.cycles.device = "GPU"
    preferences = bpy.context.preferences
    with monkeypatch.context() as patch:
        for name in ("get_devices_for_type", "get_device_types"):
            patch.setattr(
                type(preferences.addons["cycles"].preferences), name, lambda *_: pytest.fail("Asked a driver")
            )
        assert checks.problems(sound) == {}
    preferences.is_dirty = False
    devices.choose("NONE", [])
    assert preferences.is_dirty


@pytest.fixture
def unlocked_file(sound, tmp_path):
    sound.render.use_lock_interface = False
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "unlocked.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return str(tmp_path / "unlocked.blend")


def test_a_reopened_file_is_locked(unlocked_file):
    bpy.ops.wm.open_mainfile(filepath=unlocked_file)
    assert bpy.context.scene.render.use_lock_interface


@pytest.mark.parametrize("link", [False, True])
def test_an_appended_or_linked_part_locks_the_scene(unlocked_file, link):
    add_camera((1, 1, 1))
    assert not bpy.context.scene.render.use_lock_interface
    with bpy.data.libraries.load(unlocked_file, link=link) as (source, target):
        target.objects = source.objects
    for obj in target.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    assert bpy.context.scene.render.use_lock_interface
