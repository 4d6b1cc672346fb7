"""Gets Blender to decode the TIFFs that it would flatten or refuse, by handing it a relabelled copy.

No library at hand reads what GDAL writes. tifffile needs imagecodecs for LZW and for the floating-point
predictor, and that is 26 MB for each platform. Blender's OpenImageIO module gives wrong values for ZSTD and
LZMA, with no error, and Debian's Blender has no such module.
"""

import contextlib
import importlib
import lzma
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from .raster import Decode

_DEFLATE, _LZMA, _ZSTD = 8, 34925, 50000
_BLENDER_READS = (1, 5, 7, _DEFLATE, 32773, 32946)


def library() -> Any:
    """tifffile, which Blender installs with the extension."""
    try:
        return importlib.import_module("tifffile")
    except ImportError as error:
        raise WaveSceneError("TIFF needs the tifffile package. Install the add-on again.") from error


def with_any_compression(decode: Decode, page: Any) -> Decode:
    """`decode` for the file of the tifffile `page`, and for copies of it."""
    if page.compression in _BLENDER_READS:
        return decode
    refusal = WaveSceneError(
        f"Its compression, {getattr(page.compression, 'name', page.compression)}, cannot be read here. "
        "Convert it with: gdal_translate -co COMPRESS=DEFLATE"
    )
    if page.compression not in (_LZMA, _ZSTD):
        raise refusal

    def decode_deflated(path: Path) -> Array:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(shutil.copyfile(path, Path(folder) / "deflated.tif"))
            try:
                _deflate(copy, page)
            except Exception as error:  # No zstandard module, or a damaged strip.
                raise refusal from error
            return decode(copy)

    return decode_deflated


def _deflate(path: Path, page: Any) -> None:
    """Append each strip or tile in a compression that Blender has, and point the tags there."""
    largest = int(np.prod(page.chunks)) * page.dtype.itemsize

    def unpacked(data: bytes) -> bytes:
        if page.compression == _LZMA:
            return lzma.LZMADecompressor().decompress(data, largest)
        return importlib.import_module("zstandard").ZstdDecompressor().stream_reader(data).read(largest)

    offsets, counts = [], []
    with path.open("r+b") as file:
        for offset, count in zip(page.dataoffsets, page.databytecounts, strict=True):
            file.seek(offset)
            data = zlib.compress(unpacked(file.read(count)), 0)
            offsets.append(file.seek(0, 2))
            counts.append(file.write(data))
    _point_at(path, page, offsets, counts, _DEFLATE)


def _point_at(path: Path, page: Any, offsets: list[int], counts: list[int], compression: int = 0) -> None:
    with library().TiffFile(path, mode="r+") as tiff:
        tags, kind = tiff.pages.first.tags, "Tile" if page.is_tiled else "Strip"
        tags["Compression"].overwrite(compression or page.compression)
        for name, values in (("Offsets", offsets), ("ByteCounts", counts)):
            tags[kind + name].overwrite(values, dtype="Q" if tiff.is_bigtiff else "I")


@contextlib.contextmanager
def without_gaps(path: Path, page: Any) -> Iterator[tuple[Path, Any, Array]]:
    """A copy in which every tile has data, with its page; and which samples a sparse file had left out."""
    counts, offsets = np.array(page.databytecounts), np.array(page.dataoffsets)
    shape = page.imagelength, page.imagewidth
    if counts.all():
        yield path, page, np.zeros(shape, bool)
        return
    if not counts.any():
        raise WaveSceneError("All its samples are marked as missing. Choose a region that has data.")
    size = (page.tilelength, page.tilewidth) if page.is_tiled else (page.rowsperstrip, page.imagewidth)
    row, column = (np.arange(count) // step for count, step in zip(shape, size, strict=True))
    is_gap = (counts == 0)[row[:, None] * (column[-1] + 1) + column]
    stand_in = np.flatnonzero(counts)[0]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(path, Path(folder) / "whole.tif"))
        _point_at(
            copy, page, *(np.where(counts, values, values[stand_in]).tolist() for values in (offsets, counts))
        )
        with library().TiffFile(copy) as file:
            whole_page = file.pages.first
        yield copy, whole_page, is_gap


def first_band(path: Path, page: Any, decode: Decode) -> tuple[Array, Array | None]:
    """The first band, in the file's own numbers; and what Blender takes for alpha."""
    if page.dtype.itemsize == 8 or page.dtype == np.int8:
        return _samples_by_their_bytes(path, page, decode), None
    pixels = decode(path)
    band = pixels[..., 0]
    if page.dtype.kind != "f":
        band = np.rint(band * np.float64(2 ** (8 * page.dtype.itemsize - (page.dtype.kind == "i")) - 1))
    return band, pixels[..., 3]


def _samples_by_their_bytes(path: Path, page: Any, decode: Decode) -> Array:
    """Blender flattens or refuses these types, so it decompresses a copy whose tags call them unsigned."""
    bands = page.samplesperpixel if page.planarconfig == 1 else 1
    channels, unit = (4, "u2") if page.dtype.itemsize == 8 else (1, "u1")
    labels = {
        "ImageWidth": page.imagewidth * bands,
        "TileWidth": page.tilewidth * bands,
        "SamplesPerPixel": channels,
        "BitsPerSample": (8 * int(unit[1]),) * channels,
        "SampleFormat": (1,) * channels,
        "PhotometricInterpretation": 2 if channels == 4 else 1,
        "PlanarConfiguration": 1,
        "Predictor": 1,
        "ExtraSamples": (0,) * (channels == 4),
    }
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(path, Path(folder) / "bytes.tif"))
        with library().TiffFile(copy, mode="r+") as file:
            order, tags = file.byteorder, file.pages.first.tags
            for name, value in labels.items():
                if name in tags:
                    tags[name].overwrite(value, dtype="I" if name.endswith("Width") else "H")
            if page.predictor == 3 and page.is_tiled:
                # The bytes of a row are spread over its whole tile, padding included.
                tags["ImageWidth"].overwrite(-(-page.imagewidth // page.tilewidth) * page.tilewidth * bands)
        stored = np.rint(decode(copy)[..., :channels] * (256 ** int(unit[1]) - 1)).astype(order + unit)
    stored = stored.reshape(len(stored), -1)
    return _without_prediction(stored, page, bands, order)[:, : page.imagewidth * bands : bands]


def _without_prediction(stored: Array, page: Any, bands: int, order: str) -> Array:
    """A predictor stores differences along each row of a tile or strip."""
    size = page.dtype.itemsize
    if page.predictor == 1:
        return stored.view(order + page.dtype.str[1:])
    rows, width = len(stored), (page.tilewidth or page.imagewidth) * bands
    numbers, width = (
        (stored.view("u1"), width * size) if page.predictor == 3 else (stored.view(f"{order}u{size}"), width)
    )
    numbers = np.pad(numbers, ((0, 0), (0, -numbers.shape[1] % width)))
    summed = np.cumsum(
        numbers.reshape(-1, width // bands, bands), axis=1, dtype=numbers.dtype.newbyteorder("=")
    )
    if page.predictor == 3:
        return summed.reshape(len(summed), size, -1).swapaxes(1, 2).reshape(rows, -1).view(f">f{size}")
    return summed.reshape(rows, -1).view(page.dtype.str[1:])
