"""ESRI grids: in ASCII, or in binary with a header beside them."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from .places import beside, grid_transform, placed, system_beside, with_world_file
from .raster import Decode, ImportOptions, Raster, check_shape, cut_short
from .text import as_heights, is_number, not_a_number, read_text

_HEADER_LINE = re.compile(r"\s*(?!nan\b|inf)([a-z_]+)[^\S\n]+(\S+)[^\S\n]*\n", re.IGNORECASE)
_NUMBERS = (
    *("cellsize", "dx", "dy", "xdim", "ydim", "ulxmap", "ulymap", "nodata", "nodata_value"),
    *("xllcorner", "yllcorner", "xllcenter", "yllcenter"),
)
_BLOCK = re.compile(r".{1,1000000}\S*", re.DOTALL)


def read(path: Path, _options: ImportOptions, _decode: Decode) -> Raster:
    # Commas can only be decimal ones here.
    text = read_text(path).replace(",", ".")
    header, start = {}, 0
    while found := _HEADER_LINE.match(text, start):
        if not is_number(found[2]):
            raise not_a_number(text.count("\n", 0, found.end()), found[2])
        header[found[1].lower()], start = float(found[2]), found.end()
    for name in ("ncols", "nrows"):
        if not header.get(name, 0.5).is_integer():
            raise WaveSceneError(
                f"It is not an ESRI ASCII grid, which starts with a whole number for '{name}'."
            )
    rows, columns = int(header["nrows"]), int(header["ncols"])
    check_shape(rows, columns)
    values = _numbers(text, start, header.get("nodata_value", header.get("nodata", np.nan)))
    if len(values) != rows * columns:
        raise WaveSceneError(
            f"It has {len(values):,} heights, but its header says {columns} × {rows}. "
            "Copy it again if it is cut short, or correct the header."
        )
    return _placed(path, values.reshape(rows, columns), header)


def _placed(path: Path, heights: Array, header: dict[str, Any]) -> Raster:
    side = header.get("cellsize")
    width, length = (header.get(f"d{axis}", header.get(f"{axis}dim", side)) for axis in "xy")
    if width is None or length is None:
        return with_world_file(path, Raster(heights, True))
    west = header.get("ulxmap", header.get("xllcenter", header.get("xllcorner", 0.0) + width / 2))
    south = header.get("yllcenter", header.get("yllcorner", 0.0) + length / 2)
    north = header.get("ulymap", south + length * (len(heights) - 1))
    return placed(Raster(heights, True), grid_transform((width, length), west, north), system_beside(path))


def read_binary(path: Path, _options: ImportOptions, _decode: Decode) -> Raster:
    """The first band of a .bil or a .flt, as its .hdr describes it."""
    found = beside(path, ".hdr")
    if found is None:
        raise WaveSceneError(f"It needs '{path.stem}.hdr' beside it. Copy that too.")
    pairs = re.findall(r"(?m)^\s*(\w+)[^\S\n]+(\S+)", read_text(found).lower().replace(",", "."))
    header: dict[str, Any] = {name: float(word) if is_number(word) else word for name, word in pairs}
    is_float = path.suffix.lower() == ".flt" or header.get("pixeltype") == "float"
    defaults = {"nbands": 1.0, "nbits": 32.0 if is_float else 8.0, "skipbytes": 0.0}
    for name in ("ncols", "nrows", *defaults):
        value = header.setdefault(name, defaults.get(name))
        if not (isinstance(value, float) and value.is_integer() and value >= (name != "skipbytes")):
            raise WaveSceneError(
                f"'{found.name}' has no whole number for '{name}'. Convert the file to GeoTIFF."
            )
    if words := [name for name in _NUMBERS if isinstance(header.get(name), str)]:
        raise WaveSceneError(f"'{found.name}' has '{header[words[0]]:.30}' for '{words[0]}'. Correct it.")
    rows, columns, bands, bits = (int(header[name]) for name in ("nrows", "ncols", "nbands", "nbits"))
    check_shape(rows, columns)
    if bits not in ((32, 64) if is_float else (8, 16, 32)):
        raise WaveSceneError(f"Samples of {bits} bits cannot be read. Convert the file to GeoTIFF.")
    nodata = header.get("nodata_value", header.get("nodata", np.nan))
    kind = "f" if is_float else "i" if header.get("pixeltype") == "signedint" or nodata < 0 else "u"
    order = "<" if str(header.get("byteorder", "m"))[0] in "il" else ">"
    count, skipped = rows * columns * bands, int(header["skipbytes"])
    if path.stat().st_size < skipped + count * bits // 8:
        raise cut_short()
    samples = np.fromfile(path, f"{order}{kind}{bits // 8}", count, offset=skipped)
    shape, axis = {"bsq": ((bands, rows, columns), 0), "bip": ((rows, columns, bands), 2)}.get(
        header.get("layout", ""), ((rows, bands, columns), 1)
    )
    heights = samples.reshape(shape).take(0, axis).astype(np.float32)
    return _placed(path, as_heights(np.where(heights == np.float32(nodata), np.nan, heights)), header)


def _numbers(text: str, start: int, nodata: float) -> Array:
    """Lines may break anywhere. Blocks keep the list of words small."""
    blocks = [np.empty(0, np.float32)]
    for block in _BLOCK.finditer(text, start):
        try:
            values = np.array(block[0].split(), float)
        except ValueError:
            word = next(word for word in re.finditer(r"\S+", block[0]) if not is_number(word[0]))
            raise not_a_number(text.count("\n", 0, block.start() + word.start()) + 1, word[0]) from None
        blocks.append(as_heights(np.where(values == nodata, np.nan, values)))
    return np.concatenate(blocks)
