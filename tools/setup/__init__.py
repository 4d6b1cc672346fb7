"""Installs what is missing on a Debian machine. Only the standard library is at hand here."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("WAVE_SCENE_CACHE") or Path.home() / ".cache" / "wave-scene").absolute()


def call(*command: object) -> None:
    """Run one step of the set-up, and stop if it fails."""
    words = list(map(str, command))
    if status := subprocess.run(words, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        sys.exit(f"Set-up failed with status {status} in: {shlex.join(words)}")


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout.strip()


def announce(text: str) -> None:
    print(f"Installing {text}", file=sys.stderr, flush=True)
