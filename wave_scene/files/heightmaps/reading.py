"""From a file of any format to a height field in metres."""

import gzip
import math
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np

from ...core.errors import WaveSceneError
from ...core.terrain import voids
from ...core.terrain.field import HeightField, centred
from ...core.terrain.rasters import resized
from . import binary, esri, pictures, scales, tables, tiff
from .raster import MAX_SAMPLES, Decode, ImportOptions, Raster, check_shape

_READERS = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".bmp", ".exr"), pictures.read),
    **dict.fromkeys((".tif", ".tiff"), tiff.read),
    **dict.fromkeys((".raw", ".r16", ".r32"), binary.read_raw),
    **dict.fromkeys((".xyz", ".csv", ".tsv"), tables.read),
    ".asc": esri.read,
    **dict.fromkeys((".bil", ".flt"), esri.read_binary),
    ".hgt": binary.read_hgt,
}
_SIDE_FILES = (".prj", ".hdr", ".xml", ".msk", ".wld", ".tfw", ".tifw", ".pgw", ".jgw", ".bpw")
_ARCHIVES = (".zip", ".gz")
SUFFIXES = (*_READERS, *_ARCHIVES)
_MAX_BYTES = 8 * MAX_SAMPLES
_FEWEST_TO_JUDGE, _LEAST_SPIKE = 400, 50.0


def read_raster(path: Path, options: ImportOptions, decode: Decode) -> Raster:
    """The samples as the file has them."""
    try:
        if not path.is_file():
            raise WaveSceneError("There is no such file.")
        if path.suffix.lower() not in SUFFIXES:
            raise WaveSceneError(f"Its format is not known. Use one of {', '.join(SUFFIXES)}.")
        if path.suffix.lower() not in _ARCHIVES:
            return _read(path, options, decode)
        with tempfile.TemporaryDirectory() as folder:
            return _read(_unpacked(path, Path(folder)), options, decode)
    except WaveSceneError as error:
        raise WaveSceneError(f"Cannot import '{path.name}'. {error}") from error


def _read(path: Path, options: ImportOptions, decode: Decode) -> Raster:
    if not path.stat().st_size:
        raise WaveSceneError("It is empty. Copy or export it again.")
    if path.stat().st_size > _MAX_BYTES:
        raise WaveSceneError("It is over the limit of 2 GB. Crop or reduce it first.")
    # Any bytes can turn up as floats, signalling NaNs among them.
    with np.errstate(invalid="ignore", over="ignore"):
        raster = _READERS[path.suffix.lower()](path, options, decode)
        check_shape(*raster.values.shape)
        values = voids.without_markers(raster.values)
    if np.isnan(values).all():
        raise WaveSceneError("All its samples are marked as missing. Choose a region that has data.")
    return replace(raster, values=values)


def _unpacked(path: Path, folder: Path) -> Path:
    """The one heightmap in an archive, with the files that go with it."""

    def copy(source: IO[bytes] | gzip.GzipFile, name: str) -> Path:
        with source, (folder / name).open("wb") as target:
            while target.tell() <= _MAX_BYTES and (block := source.read(1 << 20)):
                target.write(block)
        return folder / name

    try:
        if path.suffix.lower() == ".gz":
            if Path(path.stem).suffix.lower() not in _READERS:
                raise WaveSceneError("Its name does not say what it holds. Name it like N42E001.hgt.gz.")
            return copy(gzip.GzipFile(path), path.stem)
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(name.replace("\\", "/")): name for name in archive.namelist()}
            maps = [name for name in members if name.suffix.lower() in _READERS and name.name[0] != "."]
            maps = [
                name for name in maps if name.suffix.lower() in (".hgt", ".asc", ".tif", ".bil", ".flt")
            ] or maps
            if len(maps) != 1:
                raise WaveSceneError(f"It holds {len(maps)} heightmaps. Unzip it and choose one.")
            for name in members:
                is_beside = name.parent == maps[0].parent and name.name.lower().startswith(
                    f"{maps[0].stem.lower()}."
                )
                if is_beside and name.suffix.lower() in _SIDE_FILES:
                    copy(archive.open(members[name]), name.name)
            return copy(archive.open(members[maps[0]]), maps[0].name)
    except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, RuntimeError, ValueError) as error:
        raise WaveSceneError(f"It cannot be unpacked ({error}). Download it again.") from error


def read_scaled(path: Path, options: ImportOptions, decode: Decode) -> Raster:
    """With the true size of a heightmap that the add-on exported."""
    scale = scales.read_beside(path)
    if (
        scale
        and path.suffix.lower() in (".r16", ".raw")
        and path.is_file()
        and path.stat().st_size == 2 * scale.rows * scale.columns
    ):
        options = replace(options, raw_width=scale.columns, raw_type="UINT16", raw_order="LITTLE")
    raster = read_raster(path, options, decode)
    if scale and raster.values.shape == (scale.rows, scale.columns):
        height = options.height or scale.height
        raster = Raster(
            raster.values if path.suffix.lower() == ".exr" else raster.values * height + scale.base,
            True,
            scale.cell,
        )
    return raster


def read_heightmap(path: Path, options: ImportOptions, decode: Decode) -> tuple[HeightField, list[str]]:
    return field_of(path, read_scaled(path, options, decode), options)


def field_of(path: Path, raster: Raster, options: ImportOptions) -> tuple[HeightField, list[str]]:
    """The terrain, centred on the origin, and what the user should know of how it was read."""
    (rows, columns), notes = raster.values.shape, [*raster.notes, *_spikes(raster)]
    cell = (options.cell_size,) * 2 if options.cell_size else raster.cell or _assumed_cell(raster, notes)
    if not (min(cell) > 0 and 0.01 <= max(cell[0] * (columns - 1), cell[1] * (rows - 1)) <= 5e7):
        raise WaveSceneError(
            f"Cannot import '{path.name}' with cells of {cell[0]:g} × {cell[1]:g} m. Set Cell Size."
        )
    heights = raster.values
    if rows * columns > options.resolution**2:
        shrink = options.resolution / math.sqrt(rows * columns)
        shape = tuple(max(int(count * shrink + 1e-6), 2) for count in (rows, columns))
        notes.append(
            f"Resampled from {columns} × {rows} to {shape[1]} × {shape[0]}; raise Largest Mesh to keep more."
        )
        cell = cell[0] * (columns - 1) / (shape[1] - 1), cell[1] * (rows - 1) / (shape[0] - 1)
        heights = resized(heights, shape)
    if not raster.is_elevation:
        heights = heights * (
            options.height or max(cell[0] * (heights.shape[1] - 1), cell[1] * (len(heights) - 1)) / 5
        )
    missing = int(np.isnan(heights).sum())
    if missing == heights.size or np.nanmax(heights) - np.nanmin(heights) > 1e7:
        raise WaveSceneError(
            f"Cannot import '{path.name}'. Its numbers are not heights; check its format and options."
        )
    heights = (voids.filled if raster.is_whole else voids.mended)(
        np.ascontiguousarray(heights[::-1], np.float32)
    )
    if missing:
        cut = int(np.isnan(heights).sum())
        notes.append(f"Of {missing:,} missing samples, filled {missing - cut:,} and cut away {cut:,}.")
    return centred(heights, cell), notes


def _spikes(raster: Raster) -> Iterator[str]:
    """Tells of a lone sample that stands further from its neighbours than all the others span."""
    values = raster.values
    some = values.ravel()[:: values.size // 100_000 + 1]
    if not raster.is_elevation or np.isfinite(some).sum() < _FEWEST_TO_JUDGE:
        return
    relief = max(np.ptp(np.nanpercentile(some, (0.5, 99.5))), _LEAST_SPIKE)
    for find in (np.nanargmax, np.nanargmin):
        row, column = np.unravel_index(find(values), values.shape)
        around = np.nanmedian(values[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2])
        if abs(values[row, column] - around) > relief:
            yield (
                f"The sample in row {row + 1}, column {column + 1} is {values[row, column]:,.0f} m among "
                f"others of {around:,.0f} m. If that is a fault, smooth it in Sculpt Mode."
            )


def _assumed_cell(raster: Raster, notes: list[str]) -> tuple[float, float]:
    """One metre, unless that would make the land steeper than mountains are."""
    side = 1.0
    if raster.is_elevation:
        relief = float(np.nanmax(raster.values) - np.nanmin(raster.values))
        side = max(float(f"{6 * relief / max(raster.values.shape):.1g}"), 1.0)
    notes.append(
        f"The file states no size, so its cells are {side:g} m; set Cell Size or Size to change that."
    )
    return side, side
