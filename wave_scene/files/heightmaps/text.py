"""What the text formats share: their lines, their numbers and their coordinates."""

import re
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from ...core.terrain.voids import without_markers
from .raster import FOOT, degrees_to_metres

MAX_BYTES = 1 << 30


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise WaveSceneError("It is over the limit of 1 GB for text. Convert it to GeoTIFF.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise WaveSceneError("It is not plain text. Save it as UTF-8, or give it its format's suffix.")
    return text.replace("−", "-").rstrip("\x1a")


def is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return "_" not in word and word.isascii()


def not_a_number(line: int, word: str) -> WaveSceneError:
    return WaveSceneError(f"Line {line} has '{word[:30]}' where a number should be. Correct or remove it.")


def as_heights(values: Array) -> Array:
    return np.where(np.abs(values) < 1e30, values, np.nan).astype(np.float32)


def in_metres(
    path: Path, heights: Array, cell: tuple[float, float], corner: tuple[float, float]
) -> tuple[Array, tuple[float, float], list[str]]:
    """Heights, cell and notes. The unit is in a .prj file beside the grid, or is told from its numbers."""
    if not all(0 < side < 1e9 for side in cell):
        raise WaveSceneError(f"Its cells measure {cell[0]:g} × {cell[1]:g}. Correct its coordinates.")
    width, length = cell[0] * heights.shape[1], cell[1] * len(heights)
    projection = path.with_suffix(".prj")
    system = read_text(projection).strip().upper() if projection.is_file() else ""
    if system.startswith("PROJC"):
        if re.search(r"FOOT|FEET", system):
            return (
                heights * FOOT,
                (cell[0] * FOOT, cell[1] * FOOT),
                ["Took its cells and heights to be in feet."],
            )
        return heights, cell, []
    known = without_markers(heights)
    known = known[~np.isnan(known)]
    fits_globe = (
        corner[0] >= -181 and corner[0] + width <= 362 and corner[1] >= -91 and corner[1] + length <= 92
    )
    # In metres such a grid would be a needle, or finer than any survey.
    implausible = max(cell) < 0.005 or (
        max(cell) < 1 and len(known) and np.ptp(known) > 3 * max(width, length)
    )
    if system.startswith("GEOG") or "GEOGRAPHIC" in system or (fits_globe and implausible):
        return (
            heights,
            degrees_to_metres(cell, corner[1] + length / 2),
            ["Took its coordinates to be degrees."],
        )
    return heights, cell, []
