"""Which files a render made, and from which scene. It is kept with the user's settings."""

import contextlib
import hashlib
from pathlib import Path

import bpy

FORMAT = 1


def folder() -> str:
    package = __name__.partition(".wave_scene.blender.")[0]
    if package.startswith("bl_ext."):
        return bpy.utils.extension_path_user(package, path="renders")
    return str(Path(bpy.utils.user_resource("DATAFILES"), "wave_scene", "renders"))


class Ledger:
    """One list for each folder, with a line for each finished file: its name, size and time, and a key."""

    def __init__(self, home: str) -> None:
        self._home = Path(home)
        self._lists: dict[Path, dict[str, str]] = {}

    def _list_of(self, path: Path) -> Path:
        return self._home / f"{FORMAT}-{_hashed(path.parent.resolve())}.txt"

    def key_of(self, path: Path) -> str | None:
        """None unless `path` is as a render left it."""
        if not path.is_file():
            return None
        place = self._list_of(path)
        if place not in self._lists:
            lines = (
                place.read_text(encoding="utf-8", errors="replace").splitlines() if place.is_file() else []
            )
            self._lists[place] = dict(line.partition(" ")[::2] for line in lines)
        return self._lists[place].get(_stamp(path))

    def note(self, path: Path, key: str) -> None:
        # Without its line a frame is only rendered again, so a home that cannot be written stops nothing.
        with contextlib.suppress(OSError):
            self._home.mkdir(parents=True, exist_ok=True)
            with self._list_of(path).open("a", encoding="utf-8") as file:
                file.write(f"{_stamp(path)} {key}\n")


def _stamp(path: Path) -> str:
    return _hashed((path.name, path.stat().st_size, path.stat().st_mtime_ns))


def _hashed(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]
