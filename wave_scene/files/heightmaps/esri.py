"""ESRI ASCII grids."""

import re
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from .raster import Decode, ImportOptions, Raster, check_shape
from .text import as_heights, in_metres, is_number, not_a_number, read_text

_HEADER_LINE = re.compile(r"\s*(?!nan\b|inf)([a-z_]+)[^\S\n]+(\S+)[^\S\n]*\n", re.IGNORECASE)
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
    heights, side = values.reshape(rows, columns), header.get("cellsize")
    width, length = header.get("dx", side), header.get("dy", side)
    if width is None or length is None:
        return Raster(heights, True)
    west, south = (header.get(f"{axis}llcorner", header.get(f"{axis}llcenter", 0.0)) for axis in "xy")
    heights, cell, notes = in_metres(path, heights, (width, length), (west, south))
    return Raster(heights, True, cell, notes=notes)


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
