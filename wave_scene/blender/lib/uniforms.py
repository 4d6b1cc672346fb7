"""Numbers that a frame hands to shaders, as custom properties of an object or a world.

Unlike a node's value, a custom property lets objects share a material, and a bake can keyframe it. Saved node
trees and bakes rely on each uniform's name and order of fields, so a change to either needs a migration.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from bpy.types import ID, Object

from .nodes import Graph, Socket

_SLOTS = 4


class Uniform:
    """Up to four numbers as named fields. `widths` gives the numbers in each field, in order."""

    def __init__(self, name: str, /, **widths: int) -> None:
        assert sum(widths.values()) <= _SLOTS
        self.name, self.widths = name, widths
        self.starts = dict(zip(widths, accumulate(widths.values(), initial=0), strict=False))

    def write(self, block: ID, /, **values: Any) -> None:
        numbers: list[float] = []
        for field, width in self.widths.items():
            numbers += [values[field]] if width == 1 else list(values[field])
        set_uniform(block, self.name, numbers)

    def read(self, graph: Graph, *, of_world: bool = False) -> "Fields":
        """In a material. Every field is zero where nothing was written."""
        node = graph.uniform(self.name, of_world=of_world)
        return Fields(self, node["Vector"], node["Alpha"])


class Fields:
    """A uniform in a node tree: `sea.significant_height` is a socket. A pair is a vector with z = 0."""

    def __init__(self, uniform: Uniform, first_three: Socket, fourth: Socket | None = None) -> None:
        self._uniform, self._first_three, self._fourth = uniform, first_three, fourth

    def __getattr__(self, field: str) -> Socket:
        start, width = self._uniform.starts[field], self._uniform.widths[field]
        if start == 0 and width > 1:
            return self._first_three if width == 3 else self._first_three * (1.0, 1.0, 0.0)
        numbers = [self._number(slot) for slot in range(start, start + width)]
        return numbers[0] if width == 1 else self._first_three.graph.vector(*numbers)

    def _number(self, slot: int) -> Socket:
        number = getattr(self._first_three, "xyz"[slot]) if slot < 3 else self._fourth
        assert number
        return number


def set_uniform(block: ID, name: str, values: Sequence[float]) -> None:
    """Writes only what differs, as any write makes a renderer start again."""
    numbers = [float(value) for value in values]
    numbers += [0.0] * (_SLOTS - len(numbers))
    if name not in block or block[name][:] != tuple(numbers):
        block[name] = numbers
        block.update_tag(**({"refresh": {"OBJECT"}} if isinstance(block, Object) else {}))


def uniform_names(block: ID) -> list[str]:
    """The uniforms that are stored on `block`."""
    return [
        name
        for name, value in block.items()
        if name.startswith("wave_") and getattr(value, "typecode", "") == "d" and len(value) == _SLOTS
    ]
