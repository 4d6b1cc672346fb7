"""Pixels into and out of image files, through Blender."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from ...files.heightmaps.raster import check_shape
from . import versions


def pixels_of(image: Image) -> Array:
    """(rows, columns, channels), bottom row first."""
    width, height = image.size
    pixels = np.empty(width * height * image.channels, np.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(height, width, image.channels)


def load(path: Path, *, is_data: bool) -> Image:
    image = bpy.data.images.load(str(path))
    if is_data:
        image.colorspace_settings.is_data = True
        image.alpha_mode = "CHANNEL_PACKED"
    if not image.size[0]:
        bpy.data.images.remove(image)
        raise WaveSceneError(
            f"Blender cannot decode the picture '{path.name}'. It is damaged or cut short; export it again."
        )
    return image


def decode(path: Path) -> Array:
    image = load(path, is_data=True)
    try:
        check_shape(image.size[1], image.size[0])
        return pixels_of(image)[::-1]
    finally:
        bpy.data.images.remove(image)


def encode(path: Path, values: Array, bits: int) -> None:
    """As PNG, or with 32 bits as EXR."""
    pixels = np.ones((*values.shape[:2], 4), np.float32)
    is_grey = values.ndim == 2
    pixels[..., : 3 if is_grey else 4] = (values[..., None] if is_grey else values)[::-1]
    # Only a scene's output settings choose the depth and channels, and the user's must stay as they are.
    scene = bpy.data.scenes.new("Heightmap")
    image = bpy.data.images.new(
        "Heightmap", *values.shape[1::-1], alpha=True, float_buffer=bits > 8, is_data=True
    )
    try:
        output = scene.render.image_settings
        versions.set_movie_output(output, False)
        output.file_format = "OPEN_EXR" if bits == 32 else "PNG"
        output.color_depth, output.exr_codec = str(bits), "ZIP"
        output.color_mode = "RGB" if bits == 32 else "BW" if is_grey else "RGBA"
        scene.render.dither_intensity = 0.0
        scene.view_settings.view_transform = "Raw"
        image.pixels.foreach_set(pixels.ravel())
        image.save_render(str(path), scene=scene)
    except RuntimeError as error:
        raise WaveSceneError(f"Cannot write '{path.name}': {error}") from error
    finally:
        bpy.data.batch_remove([image, scene])
