"""Where on the Earth a file's samples lie, from its own coordinates or from the files beside it."""

import html
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from ...core.terrain.voids import without_markers
from . import systems
from .raster import Place, Raster
from .systems import System
from .text import is_number, read_text


def beside(path: Path, *suffixes: str) -> Path | None:
    """The file that goes with `path`, in any letter case. Its suffix follows the stem, or the whole name."""
    names = [f"{stem}{suffix}".lower() for suffix in suffixes for stem in (path.stem, path.name)]
    found = {other.name.lower(): other for other in path.parent.iterdir() if other.name.lower() in names}
    return next((found[name] for name in names if name in found), None)


def grid_transform(cell: tuple[float, float], west: float, north: float) -> Array:
    """For a grid with north up, whose first sample is at `west`, `north`."""
    if not all(0 < side < 1e9 for side in cell):
        raise WaveSceneError(f"Its cells measure {cell[0]:g} × {cell[1]:g}. Correct its coordinates.")
    return np.array([[cell[0], 0, west], [0, -cell[1], north]])


def world_file(path: Path) -> Array | None:
    suffix = path.suffix.lower()
    found = beside(path, f"{suffix[:2]}{suffix[-1]}w", f"{suffix}w", ".wld")
    if found is None:
        return None
    words = read_text(found).replace(",", ".").split()
    if len(words) != 6 or not all(map(is_number, words)):
        raise WaveSceneError(f"'{found.name}' must hold six numbers, one on each line. Correct or remove it.")
    return np.array(words, float).reshape(3, 2).T


def system_beside(path: Path) -> System | None:
    if found := beside(path, ".prj"):
        return systems.from_text(read_text(found))
    found = beside(path, ".aux.xml")
    text = re.search(r"<SRS[^>]*>([^<]*)", read_text(found)) if found else None
    return systems.from_text(html.unescape(text[1])) if text else None


def _guessed_system(values: Array, transform: Array) -> System:
    rows, columns = values.shape
    x, y = (transform[:, :2] * [[[0, 0]], [[columns - 1, rows - 1]]]).sum(axis=2).T + transform[:, 2:]
    known = without_markers(values)
    known = known[~np.isnan(known)]
    fits_globe = x.min() >= -181 and x.max() <= 362 and np.abs(y).max() <= 92
    cell = np.abs(transform[:, :2]).max()
    # In metres such a grid would be a needle, or finer than any survey.
    is_absurd = cell < 0.005 or (cell < 1 and len(known) and np.ptp(known) > 3 * cell * max(rows, columns))
    return systems.DEGREES if fits_globe and is_absurd else System()


def placed(raster: Raster, transform: Array, system: System | None) -> Raster:
    """With north up, and heights and cells in metres. `transform` takes (column, row, 1) to coordinates."""
    if not (np.isfinite(transform).all() and abs(np.linalg.det(transform[:, :2])) > 0):
        raise WaveSceneError("Its cells have no size. Correct its coordinates, or export it again.")
    values, transform, notes = raster.values, transform.astype(float), list(raster.notes)
    if system is None:
        system = _guessed_system(values, transform)
        notes += ["Took its coordinates to be degrees."] * (system.kind == "degrees")

    def flip(axis: int) -> Array:
        step = transform[:, 1 - axis]
        transform[:, 2] += step * (values.shape[axis] - 1)
        step *= -1
        return np.flip(values, axis)

    if transform[0, 0] < 0:
        values = flip(1)
    if np.linalg.det(transform[:, :2]) > 0:
        values = flip(0)
    if raster.is_elevation and (height_unit := system.height_unit or min(system.unit, 1.0)) != 1:
        values = values * np.float32(height_unit)
        notes += [] if system.height_unit else ["Took its heights to be in feet, as its cells are."]
    place = Place(system, transform)
    steps = place.to_ground(values.shape)[:, :2] @ transform[:, :2]
    if abs(steps[0, 1]) > 0.01 * math.hypot(*steps[:, 1]):
        raise WaveSceneError("Its rows are not at right angles to its columns. Straighten it with: gdalwarp")
    return replace(
        raster,
        values=values,
        cell=(abs(float(steps[0, 0])), abs(float(steps[1, 1]))),
        place=place,
        notes=notes,
    )


def with_world_file(path: Path, raster: Raster) -> Raster:
    transform = world_file(path)
    return raster if transform is None else placed(raster, transform, system_beside(path))
