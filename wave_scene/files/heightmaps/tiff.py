"""TIFF and GeoTIFF: tifffile reads the tags, and Blender decodes the pixels."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from . import pictures, tiff_pixels
from .raster import (
    FOOT,
    Decode,
    ImportOptions,
    Raster,
    check_shape,
    cut_short,
    degrees_to_metres,
    from_floats,
)

_UNITS = {9002: FOOT, 9003: 1200 / 3937, 9036: 1000.0}
_GEOGRAPHIC, _WEB_MERCATOR = 2, (3857, 3785, 900913)
_COLOUR_PHOTOMETRICS = (2, 3, 6)
_GDAL_METADATA, _GDAL_NODATA = 42112, 42113


def read(path: Path, options: ImportOptions, decode: Decode) -> Raster:
    try:
        with tiff_pixels.library().TiffFile(path) as file:
            page = file.pages.first
            check_shape(page.imagelength, page.imagewidth)
            if max(np.add(page.dataoffsets, page.databytecounts)) > path.stat().st_size:
                raise cut_short()
            tags = {
                code: page.tags.valueof(code) for code in (33550, 33922, 34264, _GDAL_METADATA, _GDAL_NODATA)
            }
            keys, dtype = page.geotiff_tags or {}, np.dtype(page.dtype)
    except WaveSceneError:
        raise
    except Exception as error:  # A damaged directory fails in tifffile in a dozen ways.
        raise WaveSceneError(
            f"It is not a TIFF file, or is damaged ({error!s:.80}). Export it again."
        ) from error
    decode = tiff_pixels.with_any_compression(decode, page)
    cell, flips, vertical_unit = _georeference(tags, keys, page.imagelength)
    if page.photometric in _COLOUR_PHOTOMETRICS and dtype.kind == "u" and dtype.itemsize <= 2:
        raster = pictures.from_pixels(decode(path), options)
    else:
        raster = _band(tiff_pixels.first_band(path, page, decode), dtype, tags, is_mapped=cell is not None)
    values = raster.values * vertical_unit if raster.is_elevation else raster.values
    notes = ["Took its heights to be in feet."] if vertical_unit < 1 else []
    return replace(raster, values=np.flip(values, flips), cell=cell, notes=raster.notes + notes)


def _band(samples: Array, dtype: np.dtype[Any], tags: dict[int, Any], *, is_mapped: bool) -> Raster:
    with np.errstate(over="ignore"):
        values = samples.astype(np.float32)
        if (nodata := _number(tags[_GDAL_NODATA])) is not None:
            values[values == np.float32(nodata)] = np.nan
    scale, offset = (
        _number(found[1])
        if (found := re.search(f'role="{role}"[^>]*>([^<]*)', str(tags[_GDAL_METADATA])))
        else None
        for role in ("scale", "offset")
    )
    if is_mapped or dtype.kind == "i" or (dtype.kind == "u" and dtype.itemsize > 2):
        return Raster(values * (scale or 1.0) + (offset or 0.0), True)
    return from_floats(values) if dtype.kind == "f" else Raster(values / (256**dtype.itemsize - 1), False)


def _number(text: Any) -> float | None:
    try:
        return float(str(text).replace(",", ".").strip("\0"))
    except ValueError:
        return None


def _georeference(
    tags: dict[int, Any], keys: dict[str, Any], rows: int
) -> tuple[tuple[float, float] | None, tuple[int, ...], float]:
    """The cell in metres, the axes to flip so that north is up, and the metres in a unit of height."""
    scale, tie, matrix = (
        np.ravel(tags[code] if tags[code] is not None else ()) for code in (33550, 33922, 34264)
    )
    if len(matrix) == 16:
        east = math.copysign(math.hypot(matrix[0], matrix[4]), matrix[0])
        south, top = -math.copysign(math.hypot(matrix[1], matrix[5]), matrix[5]), matrix[7]
    elif len(scale) >= 2:
        east, south = scale[:2]
        top = tie[4] + tie[1] * south if len(tie) >= 6 else 0.0
    else:
        return None, (), 1.0
    flips = tuple(axis for axis, step in enumerate((south, east)) if step < 0)
    cell, middle = (abs(float(east)), abs(float(south))), float(top - south * rows / 2)
    unit = _UNITS.get(keys.get("ProjLinearUnitsGeoKey", 0), 1.0)
    vertical_unit = (
        _UNITS.get(keys["VerticalUnitsGeoKey"], 1.0) if "VerticalUnitsGeoKey" in keys else min(unit, 1.0)
    )
    model = keys.get("GTModelTypeGeoKey")
    if model == _GEOGRAPHIC or (model is None and max(cell) < 0.005 and abs(middle) < 90):
        return degrees_to_metres(cell, middle), flips, vertical_unit
    if keys.get("ProjectedCSTypeGeoKey") in _WEB_MERCATOR:
        unit /= math.cosh(min(abs(middle) / 6378137.0, 4.0))
    return (cell[0] * unit, cell[1] * unit), flips, vertical_unit
