"""Cuts an atlas into images that repeat by themselves.

One lookup at frac(uv · 32) jumps at every repeat, where the GPU then takes its smallest mipmap: a seam.
"""

import zlib

import bpy
from bpy.types import Image

from ....core.errors import WaveSceneError
from ....core.terrain.cover import TILES
from ...lib.datablocks import owned, texture
from ...lib.images import pixels_of

PADDING = 8 / 512
# The name of the tiles that come with the add-on.
BUNDLED = "Tiles"


def cut(atlas: Image, count: int) -> tuple[str, list[Image]]:
    """A name for the atlas's content, and its tiles from the top, without their padding."""
    if atlas.size[1] < count:
        raise WaveSceneError(f"The atlas '{atlas.name}' has no pixels, or too few. Choose another image.")
    pixels = pixels_of(atlas)
    content = f"{zlib.crc32(pixels):08x}/{count}"
    height = len(pixels) // count
    skip_y, skip_x = round(height * PADDING), round(pixels.shape[1] * PADDING)

    def tile(index: int) -> Image:
        top = len(pixels) - index * height
        inner = pixels[top - height + skip_y : top - skip_y, skip_x : pixels.shape[1] - skip_x]
        image = bpy.data.images.new(
            f"Terrain Tile {index}", inner.shape[1], len(inner), float_buffer=atlas.is_float
        )
        if not atlas.is_float:
            image.colorspace_settings.name = atlas.colorspace_settings.name
        image.pixels.foreach_set(inner.ravel())
        image.pack()
        return image

    return content, [
        owned(bpy.data.images, _key(index, content), lambda _, index=index: tile(index))
        for index in range(count)
    ]


def _key(index: int, content: str) -> str:
    return f"tile {index} {content}"


def tiles_named(content: str) -> list[Image]:
    """The bundled tiles, or those that `cut` has made. One that was deleted since is blank."""
    if content == BUNDLED:
        return [texture(f"terrain_{name}.jpg") for name in TILES]
    keys = (_key(index, content) for index in range(int(content.partition("/")[2])))
    return [owned(bpy.data.images, key, lambda name: bpy.data.images.new(name, 1, 1)) for key in keys]
