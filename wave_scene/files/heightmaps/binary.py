"""Files of bare samples: RAW, R16 and R32, and SRTM's HGT."""

import itertools
import math
import re
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from .places import grid_transform, placed
from .raster import Decode, ImportOptions, Raster, check_shape, from_floats
from .systems import DEGREES, degrees_to_metres

_TYPES = {"UINT16": "u2", "INT16": "i2", "FLOAT32": "f4", "UINT8": "u1"}
_BY_SUFFIX = {".r16": ("u2", "i2"), ".r32": ("f4",), ".raw": tuple(_TYPES.values())}
_ORDERS = {"AUTO": "<>", "LITTLE": "<", "BIG": ">"}
# Neighbours differ by this share of what samples far apart do, or more, only in noise.
_NOISE = 0.6


def read_raw(path: Path, options: ImportOptions, _decode: Decode) -> Raster:
    size, width = path.stat().st_size, options.raw_width
    if not width and options.raw_type not in _TYPES and (grey := _grey_channel(path, options)) is not None:
        return Raster(grey.astype(np.float32) / (256**grey.itemsize - 1), False)
    kinds = (_TYPES[options.raw_type],) if options.raw_type in _TYPES else _BY_SUFFIX[path.suffix.lower()]
    if width and len(kinds) > 2:
        kinds = kinds[:3]
    shapes = {kind: shape for kind in kinds if (shape := _shape(size / int(kind[1]), width))}
    if not shapes and width:
        raise WaveSceneError(
            f"Its {size:,} bytes are not whole rows of {width}. Check Raw Width and Raw Type."
        )
    not_square = WaveSceneError(
        f"Its {size:,} bytes are not a square of samples. Set Raw Width (raw_width) and Raw Type, "
        "or copy it again if it is cut short."
    )
    if not shapes:
        raise not_square
    check_shape(*next(iter(shapes.values())))
    data = path.read_bytes()
    readings = [
        np.frombuffer(data, order + kind).reshape(shape)
        for kind, shape in shapes.items()
        for order in _ORDERS[options.raw_order]
    ]
    # The usual reading stands unless another is clearly more like a landscape.
    samples = readings[0]
    for other in readings[1:]:
        if _roughness(other) < min(0.5 * _roughness(samples), _NOISE):
            samples = other
    if not width and (
        _has_other_width(samples) or (len(kinds) > 2 and "u2" not in shapes and _roughness(samples) > _NOISE)
    ):
        raise not_square
    values = samples.astype(np.float32)
    return (
        from_floats(values)
        if samples.dtype.kind == "f"
        else Raster(values / (256**samples.itemsize - 1), False)
    )


def _grey_channel(path: Path, options: ImportOptions) -> Array | None:
    """Paint programs can write each grey with its alpha, or as red, green and blue."""
    for size, channels in itertools.product((2, 1), (2, 3, 4)):
        if shape := _shape(path.stat().st_size / size / channels, 0):
            pixels = np.fromfile(path, f"<u{size}").reshape(*shape, channels)
            colors = pixels if channels == 3 else pixels[..., :-1]
            is_opaque = channels == 3 or (pixels[..., -1] == 256**size - 1).all()
            if is_opaque and (colors == colors[..., :1]).all() and np.ptp(colors) > 0:
                greys = [
                    pixels[..., 0].copy().view(f"{order}u{size}") for order in _ORDERS[options.raw_order]
                ]
                return min(greys, key=_roughness)
    return None


def _shape(count: float, width: int) -> tuple[int, int] | None:
    columns = width or math.isqrt(int(count))
    if not columns or count % columns or (not width and columns**2 != count):
        return None
    return int(count) // columns, columns


def _differences(samples: Array, lag: int) -> float:
    flat = samples.ravel()
    step = len(flat) // 100_000 * 2 + 1
    pairs = np.clip(np.nan_to_num(np.array([flat[lag::step], flat[:-lag:step]], float)), -1e7, 1e7)
    return float(np.abs(pairs[0] - pairs[1]).mean())


def _are_heights(floats: Array) -> bool:
    """Other bytes, read as floats, spread over dozens of powers of ten. Markers of voids are all alike."""
    sizes = np.unique(np.abs(floats.ravel()[:: floats.size // 10_000 + 1]))
    return bool(
        (((sizes > 1e7) & (sizes < np.inf)) | ((sizes > 0) & (sizes < 1e-20))).sum() <= 1 + len(sizes) / 50
    )


def _roughness(samples: Array) -> float:
    far = _differences(samples, max(samples.size // 3 + samples.shape[1] // 3, 1))
    near = max(_differences(samples, 1), _differences(samples, samples.shape[1]))
    if samples.dtype.kind == "f" and not _are_heights(samples):
        return math.inf
    return near / far if far else 0.0


def _has_other_width(samples: Array) -> bool:
    """1024 × 256 has the size of 512 × 512, but then the rows of the square do not line up."""
    side = len(samples)
    if side % 2 or side < 16:
        return False
    return min(_differences(samples, side * 2), _differences(samples, side // 2)) < 0.25 * _differences(
        samples, side
    )


def read_hgt(path: Path, _options: ImportOptions, _decode: Decode) -> Raster:
    count = path.stat().st_size / 2
    # North of 50°, one-second tiles may have half the columns.
    shape = (3601, 1801) if count == 3601 * 1801 else _shape(count, 0)
    if shape is None:
        raise WaveSceneError(
            "It is not a whole SRTM tile, such as 1201 × 1201 or 3601 × 3601. Download it again."
        )
    check_shape(*shape)
    values = np.fromfile(path, ">i2").reshape(shape).astype(np.float32)
    values[values == -32768] = np.nan
    name = re.search(r"([NS])(\d\d)([EW])(\d\d\d)", path.name.upper())
    cell = 1 / (shape[1] - 1), 1 / (shape[0] - 1)
    if not name:
        note = "Sized as at the equator: name the file like N42E001.hgt to give its latitude."
        return Raster(values, True, degrees_to_metres(cell, 0.0), is_whole=True, notes=[note])
    south, west = int(name[2]) * (1 if name[1] == "N" else -1), int(name[4]) * (1 if name[3] == "E" else -1)
    return placed(Raster(values, True, is_whole=True), grid_transform(cell, west, south + 1), DEGREES)
