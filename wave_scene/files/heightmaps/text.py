"""What the text formats share: their lines and their numbers."""

from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError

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
