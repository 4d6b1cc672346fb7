"""TIFF and GeoTIFF: tifffile reads the tags, and Blender decodes the pixels."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from . import pictures, places, systems, tiff_pixels
from .raster import Decode, ImportOptions, Raster, check_shape, cut_short, from_floats

_COLOUR_PHOTOMETRICS = (2, 3, 6)
_PIXEL_SCALE, _TIE_POINT, _TRANSFORMATION, _GDAL_METADATA, _GDAL_NODATA = 33550, 33922, 34264, 42112, 42113
_MASK, _ALPHAS, _PIXEL_IS_POINT = 4, (1, 2), 2


def read(path: Path, options: ImportOptions, decode: Decode) -> Raster:
    try:
        with tiff_pixels.library().TiffFile(path) as file:
            page = file.pages.first
            check_shape(page.imagelength, page.imagewidth)
            if max(np.add(page.dataoffsets, page.databytecounts)) > path.stat().st_size:
                raise cut_short()
            codes = (_PIXEL_SCALE, _TIE_POINT, _TRANSFORMATION, _GDAL_METADATA, _GDAL_NODATA)
            tags = {code: page.tags.valueof(code) for code in codes}
            keys, dtype, mask = page.geotiff_tags or {}, np.dtype(page.dtype), _mask(path, file)
    except WaveSceneError:
        raise
    except Exception as error:  # A damaged directory fails in tifffile in a dozen ways.
        raise WaveSceneError(
            f"It is not a TIFF file, or is damaged ({error!s:.80}). Export it again."
        ) from error
    transform = _transform(tags, keys)
    transform = places.world_file(path) if transform is None else transform
    if page.photometric in _COLOUR_PHOTOMETRICS and dtype.kind == "u" and dtype.itemsize <= 2:
        raster = pictures.from_pixels(tiff_pixels.with_any_compression(decode, page)(path), options)
    else:
        raster = _band(
            path, page, decode, tags, _scale_and_offset(tags, keys), is_mapped=transform is not None
        )
    if mask is not None:
        raster.values[mask == 0] = np.nan
    if transform is None:
        return raster
    system = systems.from_geo_keys(keys) or places.system_beside(path)
    if unit := systems.unit_named(_band_item(tags, "unittype")):
        system = replace(system or systems.System(), height_unit=unit)
    return places.placed(raster, transform, system)


def _mask(path: Path, file: Any) -> Array | None:
    """GDAL keeps it as another picture in the file, or in a file beside it."""
    shape = file.pages.first.imagelength, file.pages.first.imagewidth
    for page in file.pages:
        if page.subfiletype == _MASK and page.shape == shape:
            return page.asarray()
    if found := places.beside(path, ".msk"):
        with tiff_pixels.library().TiffFile(found) as other:
            return other.pages.first.asarray() if other.pages.first.shape == shape else None
    return None


def _band_item(tags: dict[int, Any], role: str) -> str:
    found = re.search(
        f'<Item(?![^>]*sample="[1-9])[^>]*role="{role}"[^>]*>([^<]*)', str(tags[_GDAL_METADATA])
    )
    return found[1] if found else ""


def _numbers(tags: dict[int, Any], code: int) -> Array:
    return np.ravel(tags[code] if tags[code] is not None else ())


def _scale_and_offset(tags: dict[int, Any], keys: dict[str, Any]) -> tuple[float, float]:
    scale, offset = (_number(_band_item(tags, role)) for role in ("scale", "offset"))
    steps, tie = _numbers(tags, _PIXEL_SCALE), _numbers(tags, _TIE_POINT)
    # As in GDAL, the tags' z counts only in a file that has a vertical system.
    has_z = len(steps) > 2 and steps[2] and any(name.startswith("Vertical") for name in keys)
    if scale is None and offset is None and has_z:
        return steps[2], tie[5] - tie[2] * steps[2] if len(tie) >= 6 else 0.0
    return scale or 1.0, offset or 0.0


def _band(
    path: Path,
    page: Any,
    decode: Decode,
    tags: dict[int, Any],
    scaling: tuple[float, float],
    *,
    is_mapped: bool,
) -> Raster:
    dtype, nodata = np.dtype(page.dtype), _number(tags[_GDAL_NODATA])
    has_alpha = page.samplesperpixel == 2 and any(kind in _ALPHAS for kind in page.extrasamples)
    with tiff_pixels.without_gaps(path, page) as (whole, whole_page, is_gap):
        samples, alpha = tiff_pixels.first_band(
            whole, whole_page, tiff_pixels.with_any_compression(decode, whole_page)
        )
    values = samples.astype(np.float32)
    values[is_gap] = nodata or 0.0
    if nodata is not None:
        values[values == np.float32(nodata)] = np.nan
    if has_alpha and alpha is not None:
        values[alpha == 0] = np.nan
    if is_mapped or scaling != (1, 0) or dtype.kind == "i" or (dtype.kind == "u" and dtype.itemsize > 2):
        return Raster(values * np.float32(scaling[0]) + np.float32(scaling[1]), True)
    return from_floats(values) if dtype.kind == "f" else Raster(values / (256**dtype.itemsize - 1), False)


def _number(text: Any) -> float | None:
    try:
        return float(str(text).replace(",", ".").strip("\0"))
    except ValueError:
        return None


def _transform(tags: dict[int, Any], keys: dict[str, Any]) -> Array | None:
    """From a sample's column, row and 1 to the coordinates of its middle."""
    scale, tie, matrix = (_numbers(tags, code) for code in (_PIXEL_SCALE, _TIE_POINT, _TRANSFORMATION))
    if len(matrix) == 16:
        transform = matrix.reshape(4, 4)[:2, (0, 1, 3)].astype(float)
    elif len(scale) >= 2:
        column, row, _, x, y, _ = tie[:6] if len(tie) >= 6 else np.zeros(6)
        transform = np.array([[scale[0], 0, x - column * scale[0]], [0, -scale[1], y + row * scale[1]]])
    else:
        return None
    if keys.get("GTRasterTypeGeoKey") != _PIXEL_IS_POINT:
        transform[:, 2] += transform[:, :2].sum(axis=1) / 2
    return transform
