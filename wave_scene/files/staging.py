"""A place to write files before they get their names."""

import contextlib
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def folder_beside(path: Path) -> Iterator[Path]:
    """On Windows, what is moved out of a `TemporaryDirectory` stays readable by its owner alone."""
    folder = path.with_name(f".wave-scene-{uuid.uuid4().hex[:12]}")
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
