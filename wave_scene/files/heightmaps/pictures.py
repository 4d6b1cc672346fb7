"""PNG, JPEG, BMP and EXR. Blender decodes them; this decides what their pixels mean."""

import struct
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from .places import with_world_file
from .raster import Decode, ImportOptions, Raster, check_shape, cut_short, from_floats


def read(path: Path, options: ImportOptions, decode: Decode) -> Raster:
    data = path.read_bytes()
    _check(data)
    pixels = decode(path)
    raster = from_floats(brightness(pixels)) if data.startswith(b"v/1\x01") else from_pixels(pixels, options)
    return with_world_file(path, raster)


def _check(data: bytes) -> None:
    """Decoders make up the rest of a file that ends early, and allocate whatever a header asks for."""
    if data.startswith(b"\x89PNG"):
        if len(data) < 24 or b"IEND" not in data:
            raise cut_short()
        check_shape(*struct.unpack_from(">II", data, 16)[::-1])
    elif (data.startswith(b"\xff\xd8") and data.rfind(b"\xff\xd9") <= data.rfind(b"\xff\xda")) or (
        data.startswith(b"BM") and len(data) < max(int.from_bytes(data[2:6], "little"), 26)
    ):
        raise cut_short()


def brightness(pixels: Array) -> Array:
    red, green, blue = (pixels[..., channel] for channel in range(3))
    is_grey = np.array_equal(red, green, equal_nan=True) and np.array_equal(red, blue, equal_nan=True)
    # Game engines keep heights in red alone.
    if is_grey or not (green.any() or blue.any()):
        return red.copy()
    return 0.299 * red + 0.587 * green + 0.114 * blue


def from_pixels(pixels: Array, options: ImportOptions) -> Raster:
    """For pictures of integers."""
    code = _code(pixels) if options.colors == "AUTO" else options.colors
    if code == "BRIGHTNESS":
        values = brightness(pixels)
    else:
        red, green, blue = (np.rint(pixels[..., channel] * 255).astype(np.int32) for channel in range(3))
        number = red << 16 | green << 8 | blue
        values = ((number - 100_000) / 10 if code == "TERRAIN_RGB" else number / 256 - 32768).astype(
            np.float32
        )
    clear, solid = pixels[..., 3] == 0, pixels[..., 3] == 1
    # Alpha that is mostly shades, or all clear, is other data and not an outline.
    if solid.any() and (clear | solid).mean() > 0.9:
        values[clear] = np.nan
    notes = [] if code == "BRIGHTNESS" else [f"Read the colours as {code.replace('_', ' ').title()} metres."]
    return Raster(values, code != "BRIGHTNESS", notes=notes)


def _code(pixels: Array) -> str:
    """In both codes red is the slow digit of a number, and keeps to the range of heights on Earth."""
    step = max(len(pixels) // 256, 1)
    some = pixels[::step]
    red, green, blue = (np.rint(some[..., channel][some[..., 3] > 0] * 255) for channel in range(3))
    known = red + green + blue > 0
    red, green, blue = red[known], green[known], blue[known]
    if len(red) < 2 or (np.array_equal(red, green) and np.array_equal(red, blue)):
        return "BRIGHTNESS"
    slow, *fast = (np.abs(np.diff(channel)).mean() for channel in (red, green, blue))
    if slow < 0.1 * max(fast):
        if red.max() in (1, 2):
            return "TERRAIN_RGB"
        if red.min() >= 84 and red.max() <= 163:
            return "TERRARIUM"
    return "BRIGHTNESS"
