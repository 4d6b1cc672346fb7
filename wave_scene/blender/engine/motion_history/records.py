"""What only Blender can evaluate, such as constraints, paths, bones, drivers and NLA strips, frame by frame.

A record is made on a stage, a stretch of frames at a time, and lasts until one of its sources changes.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....core.arrays import Array
from .. import caches
from ..part import Input
from ..sources import Sources
from ..stage import Stage, staged

STRETCH = 128
# A shutter, or the Vector pass, reaches this many frames from the one that is rendered.
_MARGIN = 2


@dataclass
class _Record:
    key: str
    stretches: dict[int, Array] = field(default_factory=dict)


_records: dict[Hashable, _Record] = caches.table()


def sample(
    name: Hashable, sources: Sources, staged_input: Input, read: Callable[[Stage], Any], numbers: Array
) -> tuple[Array, Array, Array]:
    """What `read` gives on the whole frames before and after `numbers`, and the share of the way between."""
    slot = sources.scene.session_uid, staged_input.obj.session_uid, name
    if slot not in _records or _records[slot].key != sources.key:
        _records[slot] = _Record(sources.key)
    stretches = _records[slot].stretches
    before = np.floor(numbers).astype(int)
    # With the margin, nothing is recorded in the middle of an exposure.
    if not _stretches_of(before, 0, 1) <= stretches.keys() or (numbers == before).all():
        _fill(stretches, _stretches_of(before, -_MARGIN, _MARGIN + 1), sources, staged_input, read)

    def rows(frames: Array) -> Array:
        return np.array([stretches[number // STRETCH][number % STRETCH] for number in frames.tolist()], float)

    return rows(before), rows(before + 1), numbers - before


def _stretches_of(frames: Array, *shifts: int) -> set[int]:
    return {index for shift in shifts for index in ((frames + shift) // STRETCH).tolist()}


def _fill(
    stretches: dict[int, Array], wanted: set[int], sources: Sources, item: Input, read: Callable[[Stage], Any]
) -> None:
    if missing := sorted(wanted - stretches.keys()):
        with staged(sources, [item]) as stage:
            for index in missing:
                values = []
                for number in range(index * STRETCH, (index + 1) * STRETCH):
                    stage.go_to(number)
                    values.append(read(stage))
                stretches[index] = np.array(values, np.float32)
