"""The JSON file beside an exported heightmap. It holds the true size, which PNG and RAW cannot."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...core.errors import WaveSceneError
from ...core.settings import parse, setting

FORMAT = 2
_SIDE_FILES = "side_files"
_KEY = "wave_scene_heightmap"


@dataclass(frozen=True)
class Scale:
    columns: int = setting(2, "Samples in a row", min=2)
    rows: int = setting(2, "Rows, from the north", min=2)
    width: float = setting(1.0, "From the first column to the last", unit="m", min=1e-9, max=1e12)
    length: float = setting(1.0, "From the first row to the last", unit="m", min=1e-9, max=1e12)
    base: float = setting(0.0, "The height of a sample of 0", unit="m", min=-1e12, max=1e12)
    height: float = setting(1.0, "From a sample of 0 to one of 65,535", unit="m", min=0.0, max=1e12)

    @property
    def cell(self) -> tuple[float, float]:
        return self.width / (self.columns - 1), self.length / (self.rows - 1)


def path_beside(heightmap: Path) -> Path:
    return heightmap.with_name(heightmap.name + ".json")


def to_text(scale: Scale, checksums: dict[str, int]) -> str:
    """`checksums` are those of the other files of the export, by name."""
    return json.dumps({_KEY: FORMAT, **asdict(scale), _SIDE_FILES: checksums}, indent=2) + "\n"


def _values_beside(heightmap: Path) -> dict[str, Any]:
    """Empty if there is no such file, or it is another program's."""
    path = path_beside(heightmap)
    try:
        values = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    if not isinstance(values, dict) or _KEY not in values:
        return {}
    if values.pop(_KEY) not in range(1, FORMAT + 1):
        raise WaveSceneError(f"'{path.name}' is from a newer Wave Scene. Update the add-on.")
    return values


def read_beside(heightmap: Path) -> Scale | None:
    values = _values_beside(heightmap)
    values.pop(_SIDE_FILES, None)
    return parse(Scale, values) if values else None


def side_files(heightmap: Path) -> dict[str, int]:
    found = _values_beside(heightmap).get(_SIDE_FILES)
    return (
        {name: value for name, value in found.items() if isinstance(value, int)}
        if isinstance(found, dict)
        else {}
    )
