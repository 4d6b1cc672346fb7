"""What tests in Blender share."""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from wave_scene.blender.lib import meshes, versions
from wave_scene.blender.lib.uniforms import uniform_names

ENGINES = {"cycles": "CYCLES", "eevee": versions.EEVEE}
# Settings that make each part quick.
SMALL = {
    "water": {"viewport_resolution": 32, "render_resolution": 32},
    "terrain": {"resolution": 16},
    "fountain": {"count": 100},
    "rain": {"count": 100},
    "spray": {"count": 200},
}


def add(part, **settings):
    getattr(bpy.ops.wave_scene, f"add_{part}")(**settings)
    return bpy.context.object


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def attribute(obj, name="position"):
    return meshes.read(evaluated(obj).data, name)


def world_points(obj):
    return meshes.transformed(evaluated(obj).matrix_world, attribute(obj))


def add_camera(location, target=(0, 0, 0), lens=50):
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    bpy.context.scene.collection.objects.link(camera)
    camera.location = location
    camera.rotation_euler = (
        (camera.location - type(camera.location)(target)).to_track_quat("Z", "Y").to_euler()
    )
    camera.data.lens = lens
    camera.data.clip_end = 200_000
    bpy.context.scene.camera = camera
    bpy.context.view_layer.update()
    return camera


def read_picture(path):
    """(height, width, 3) from 0 to 1, top row first."""
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:], np.float32).reshape(image.size[1], image.size[0], 4)
    bpy.data.images.remove(image)
    return pixels[::-1, :, :3]


def set_up_render(engine="cycles", size=(64, 36), samples=4):
    scene = bpy.context.scene
    scene.render.engine = ENGINES[engine]
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = False


def render(engine="cycles", size=(64, 36), samples=4):
    """The current frame as pixels."""
    set_up_render(engine, size, samples)
    with tempfile.TemporaryDirectory() as folder:
        bpy.context.scene.render.filepath = str(Path(folder) / "picture.png")
        bpy.ops.render.render(write_still=True)
        return read_picture(bpy.context.scene.render.filepath)


def appearance(obj):
    """What a frame has made of an object: its pose, its points' attributes, its uniforms and its light."""
    shown = evaluated(obj)
    found = {"pose": np.array(shown.matrix_world)} | {
        name: np.array(obj[name]) for name in uniform_names(obj)
    }
    if obj.type == "MESH" and shown.data.vertices:
        names = ("position", "foam", "radius", "opacity", "wave_rest", "wave_shallows")
        found |= {name: meshes.read(shown.data, name) for name in names if name in shown.data.attributes}
    if obj.type == "LIGHT":
        found["light"] = np.array([shown.data.energy, *shown.data.color])
    return found
