"""CSV and XYZ: a grid of heights, or a list of points."""

import re
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from . import points
from .raster import Decode, ImportOptions, Raster, check_shape
from .text import as_heights, is_number, not_a_number, read_text

_MISSING = ("", "na", "n/a", "#n/a", "null", "none", "nodata", "-", "*")
_AXES = (
    r"x|lon|lng|long|longitude|e|east|easting",
    r"y|lat|latitude|n|north|northing",
    r"z|h|ele|elev|elevation|height|alt|altitude|value",
)
_MOST_TITLE_LINES = 100


def read(path: Path, options: ImportOptions, _decode: Decode) -> Raster:
    names, table = _parse(read_text(path))
    axes = _named_axes(names[: table.shape[1]])
    is_list = (
        path.suffix.lower() == ".xyz" or axes or (table.shape[1] == 3 and points.looks_like_points(table))
    )
    if options.table == "POINTS" or (options.table == "AUTO" and is_list):
        if table.shape[1] < 3:
            raise WaveSceneError("A list of points needs x, y and z on each line.")
        return points.gridded(path, table[:, axes or [0, 1, 2]])
    if options.table == "AUTO" and table.shape[1] < 6 and len(table) > 5 * table.shape[1]:
        raise WaveSceneError(
            f"Its {table.shape[1]} columns could be a narrow grid or a list of points. "
            "Name the columns x, y and z, or set Table."
        )
    return _grid(names, table)


def _named_axes(names: list[str]) -> list[int]:
    """The columns of x, y and z, if the header names them all, as in 'Easting (m)' or 'POINT_X'."""
    words = [re.findall(r"[^\W\d_]+", name.lower()) for name in names]
    found = [
        [index for index, parts in enumerate(words) if any(re.fullmatch(axis, part) for part in parts)]
        for axis in _AXES
    ]
    if len(names) == 3 and len(found[0]) == len(found[1]) == 1:
        found[2] = [3 - found[0][0] - found[1][0]]
    columns = [indices[0] for indices in found if indices]
    return columns if len(set(columns)) == 3 and max(columns) < len(names) else []


def _parse(text: str) -> tuple[list[str], Array]:
    """The header's cells, if there is one, and the numbers; NaN for empty cells."""
    lines = text.split("\n")
    numbered = [
        index
        for index, line in enumerate(lines)
        if line.strip(' \t,;|"\xa0') and not line.startswith(("# ", "//"))
    ]
    if not numbered:
        raise WaveSceneError("It holds no numbers.")
    separator = _separator([lines[index] for index in numbered[len(numbered) // 2 :][:5]])

    def cells(index: int) -> list[str]:
        line = lines[index]
        if separator != ",":
            line = line.replace(",", ".")
        elif '"' in line:
            line = re.sub(r'"\s*(-?\d+),(\d{1,2}|\d{4,})\s*"', r"\1.\2", line)
            if ambiguous := re.search(r'"-?\d+,\d{3}[\d.,]*"', line):
                raise WaveSceneError(
                    f"Line {index + 1} has {ambiguous[0]:.30}. Save it with decimal points only."
                )
        return [cell.strip().strip('"') for cell in line.split(separator)]

    def is_data(index: int) -> bool:
        found = cells(index)
        numbers = sum(map(is_number, found))
        return numbers >= 2 and numbers + sum(cell.lower() in _MISSING for cell in found) >= len(found) / 2

    first = next((place for place, index in enumerate(numbered[:_MOST_TITLE_LINES]) if is_data(index)), None)
    if first is None:
        raise WaveSceneError(
            "It holds no rows of numbers. Choose a grid of heights, or x, y and z on each line."
        )
    names, numbered = cells(numbered[first - 1]) if first else [], numbered[first:]
    try:
        table = np.loadtxt([lines[index] for index in numbered], delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        table = _cell_by_cell([(index + 1, cells(index)) for index in numbered], _named_axes(names))
    return (names if abs(len(names) - table.shape[1]) <= 1 else []), table


def _separator(lines: list[str]) -> str | None:
    """None stands for runs of spaces."""
    for separator in ";\t|":
        if all(separator in line.strip() for line in lines):
            return separator
    has_decimal_commas = all(re.fullmatch(r"\s*(-?\d+(,\d+)?\s+)+-?\d+(,\d+)?\s*", line) for line in lines)
    return "," if any("," in line for line in lines) and not has_decimal_commas else None


def _cell_by_cell(rows: list[tuple[int, list[str]]], axes: list[int]) -> Array:
    """For tables with empty cells or labels, and to name the line of a fault."""
    width = max(len(cells) for _, cells in rows)
    if (
        rows[0][1][0]
        and len(rows[0][1]) == width - 1
        and len(rows) > 1
        and len(rows[1][1]) == width
        and rows[1][1][-1]
    ):
        # R writes no cell above its column of row names.
        rows[0][1].insert(0, "")
    values = []
    for line, cells in rows:
        if len(cells) != len(rows[0][1]):
            raise WaveSceneError(
                f"Line {line} has {len(cells)} values, but line {rows[0][0]} has {len(rows[0][1])}. "
                "Correct it, or copy the file again if it is cut short."
            )
        for column, cell in enumerate(cells):
            if is_number(cell):
                values.append(float(cell))
            elif cell.lower() in _MISSING or (axes and column not in axes) or line + column == rows[0][0]:
                values.append(np.nan)
            else:
                raise not_a_number(line, cell)
    table = np.array(values).reshape(len(rows), -1)
    # A separator at the end of each line adds no column.
    return table[:, :-1] if not any(cells[-1] for _, cells in rows) else table


def _step(labels: Array) -> float:
    """The even step between labels, or 0."""
    known = np.flatnonzero(np.isfinite(labels))
    steps = np.diff(labels[known]) / np.diff(known) if len(known) > 0.8 * len(labels) else np.empty(0)
    return float(steps[0]) if len(steps) and np.allclose(steps, steps[0], rtol=1e-3, atol=0) else 0.0


def _grid(names: list[str], table: Array) -> Raster:
    """Rows and columns may be numbered, as pandas, R and spreadsheets write them."""
    check_shape(*table.shape)

    def counts(labels: Array) -> bool:
        return len(labels) > 2 and labels[0] in (0, 1) and _step(labels) == 1

    across, down = _step(table[0, 1:]), _step(table[1:, 0])
    notes, cell = ["Left out its row or column numbers."], None
    if (np.isnan(table[0, 0]) and across and down) or (
        counts(table[0, 1:]) and counts(table[1:, 0]) and not counts(table[1])
    ):
        table = table[1:, 1:]
        if not abs(across) == abs(down) == 1:
            cell, table = (
                (abs(across), abs(down)),
                table[:: -1 if down > 0 else 1, :: 1 if across > 0 else -1],
            )
    elif counts(table[0]) and not _step(table[1]):
        table = table[1:]
    elif counts(table[:, 0]) and (
        not _step(table[:, 1]) or len(names) == table.shape[1] - 1 or names[:1] == [""]
    ):
        table = table[:, 1:]
    else:
        notes = []
    return Raster(as_heights(table), True, cell, notes=notes)
