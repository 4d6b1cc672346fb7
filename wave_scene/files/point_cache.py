"""Writes PC2 point caches, which Blender's Mesh Cache modifier reads one sample at a time."""

import struct
from pathlib import Path

import numpy as np

from ..core.arrays import Array

SUFFIX = ".pc2"
BYTES_PER_POINT = 12
# Signature, version, points, first frame, frames per sample, samples.
_HEADER = struct.Struct("<12siiffi")


class PointCache:
    """A file that grows by samples. It is whole after each, and holds nothing open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.samples = 0
        self._last = b""

    def add(self, points: Array) -> int:
        """Store (n, 3) points, unless they repeat the last sample. Returns the number of their sample."""
        content = np.ascontiguousarray(points, "<f4").tobytes()
        if content != self._last:
            with self.path.open("r+b" if self.samples else "xb") as file:
                file.write(_HEADER.pack(b"POINTCACHE2", 1, len(points), 0.0, 1.0, self.samples + 1))
                file.seek(0, 2)
                file.write(content)
            self._last = content
            self.samples += 1
        return self.samples - 1
