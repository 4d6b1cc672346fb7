"""Earlier releases, from the history."""

import io
import subprocess
import tarfile
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]


def unpack(commit: str, folder: Path) -> None:
    command = ["git", "archive", commit, "wave_scene", "textures", "presets"]
    archive = subprocess.run(command, cwd=_ROOT, capture_output=True, check=True, timeout=60)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
