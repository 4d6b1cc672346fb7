"""What tests in Blender share."""

import contextlib
import tempfile
from pathlib import Path

import bpy
import numpy as np
import pytest

from wave_scene.blender.lib import meshes, versions
from wave_scene.blender.lib.datablocks import key_of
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


_OCEAN_NODES = "Wave Scene Ocean"
_kept = tempfile.TemporaryDirectory()


def add(part, **settings):
    """An ocean's nodes take half a second to write. So they are written once, and then appended."""
    path, groups = Path(_kept.name) / "nodes.blend", bpy.data.node_groups
    is_first_ocean = part == "water" and settings.get("kind", "OCEAN") in ("OCEAN", "POOL")
    is_first_ocean &= not bpy.data.libraries and all(group.name.startswith(".") for group in groups)
    if is_first_ocean and path.exists():
        with bpy.data.libraries.load(str(path)) as (_, wanted):
            wanted.node_groups = [_OCEAN_NODES]
        bpy.data.libraries.remove(bpy.data.libraries[path.name])
        for image in bpy.data.images:
            if key_of(image) == image.name:
                image.filepath_raw = f"//textures/{image.name}"
    getattr(bpy.ops.wave_scene, f"add_{part}")(**settings)
    if is_first_ocean and not path.exists():
        bpy.data.libraries.write(str(path), {groups[_OCEAN_NODES]})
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


def radiance(engine="cycles", size=(64, 36), samples=4, passes=()):
    """The current frame in linear light. With `passes`, those and the "picture", by name."""
    scene = bpy.context.scene
    set_up_render(engine, size, samples)
    scene.cycles.use_adaptive_sampling = False
    output = scene.render.image_settings
    if bpy.app.version >= (5, 0, 0):
        output.media_type = "MULTI_LAYER_IMAGE" if passes else "IMAGE"
    output.file_format, output.color_depth = "OPEN_EXR_MULTILAYER" if passes else "OPEN_EXR", "32"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = path = str(Path(folder) / "picture.exr")
        bpy.ops.render.render(write_still=True)
        if not passes:
            return read_picture(path)
        layers = _read_layers(path)
    return {"picture": layers["Combined"][..., :3]} | {name: layers[name][..., 0] for name in passes}


def _read_layers(path):
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    file, channels = pytest.importorskip("OpenImageIO").ImageInput.open(path), {}
    while file.seek_subimage(file.current_subimage() + bool(channels), 0):
        for name, values in zip(file.spec().channelnames, file.read_image().transpose(2, 0, 1), strict=True):
            channels.setdefault(name.split(".")[-2], []).append(values)
    file.close()
    return {name: np.stack(values, axis=-1) for name, values in channels.items()}


def appearance(obj):
    """What a frame has made of an object: its pose, its points' attributes, its uniforms and its light."""
    return _appearance(evaluated(obj))


def _appearance(obj):
    # This one says where a layer has anything under water, which saves rays and changes no picture.
    names = set(uniform_names(obj)) - {"wave_submerged"}
    found = {"pose": np.array(obj.matrix_world)} | {name: np.array(obj[name]) for name in names}
    if obj.type == "MESH" and obj.data.vertices:
        names = ("position", "foam", "radius", "opacity", "wave_rest", "wave_shallows")
        found |= {name: meshes.read(obj.data, name) for name in names if name in obj.data.attributes}
    if obj.type == "LIGHT":
        found["light"] = np.array([obj.data.energy, *obj.data.color])
    return found


def keyframe(owner, path, values, index=-1):
    """Straight lines through `values`, by frame."""
    for number, value in values.items():
        if index < 0:
            setattr(owner, path, value)
        else:
            getattr(owner, path)[index] = value
        owner.keyframe_insert(path, index=index, frame=number)
    for curve in versions.fcurves(owner.id_data):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


def put_in_collection(obj, name="Aside"):
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    for other in obj.users_collection:
        other.objects.unlink(obj)
    collection.objects.link(obj)
    return collection


def exclude(obj, layer=None):
    (layer or bpy.context.view_layer).layer_collection.children[put_in_collection(obj).name].exclude = True


def rendered_layers(first, last=None):
    """What an engine is handed for `last`, in a render from frame `first`: by view layer and object."""

    def read(depsgraph):
        return {
            item.object.name: _appearance(item.object)
            for item in depsgraph.object_instances
            if not item.is_instance
        }

    return probed(read, first, last)


def probed(read, first, last=None):
    """What `read` finds in the depsgraph of each view layer of such a render."""
    scene, layers = bpy.context.scene, {}

    class Probe(bpy.types.RenderEngine):
        bl_idname = bl_label = "PROBE"

        def render(self, depsgraph):
            layers[depsgraph.view_layer.name] = read(depsgraph)
            # After another engine's render, Blender crashes as it saves a picture that was never begun.
            self.end_result(self.begin_result(0, 0, 1, 1))

    with contextlib.ExitStack() as undo:
        bpy.utils.register_class(Probe)
        undo.callback(bpy.utils.unregister_class, Probe)
        folder = undo.enter_context(tempfile.TemporaryDirectory())
        # Setting one end of the range can move the other.
        undo.callback(setattr, scene, "frame_start", scene.frame_start)
        for owner, name, value in (
            *((scene.render, "engine", "PROBE"), (scene.render, "filepath", f"{folder}/")),
            *((scene, "frame_end", last or first), (scene, "frame_start", first)),
            *((scene.render, "resolution_x", 16), (scene.render, "resolution_y", 9)),
        ):
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        bpy.ops.render.render(animation=True)
    return layers


def rendered(first, last=None):
    """As `rendered_layers`, for the first view layer that renders."""
    return next(iter(rendered_layers(first, last).values()))
