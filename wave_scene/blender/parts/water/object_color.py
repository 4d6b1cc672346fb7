"""Hands the water's shaders what they must not read from a uniform, in the object's colour.

Cycles takes a volume that reads a uniform to vary from place to place, and searches it for seconds on each
frame. EEVEE takes minutes, without a GPU, to compile a displacement that reads one.

Red, green and blue are the water's colour, and alpha is its clarity. Three lengths ride in the colour's last
digits, too faint to see.
"""

import math
from collections.abc import Sequence
from functools import cached_property

from bpy.types import Object

from ....core.water.rings import HORIZON
from ....core.water.settings import WaterSettings
from ...lib import units
from ...lib.keyframes import set_unless_animated
from ...lib.nodes import Graph, Socket

_COLOR_STEPS = 4096
# A length is stored as its logarithm, from 2 ** -_OCTAVES / 2 to 2 ** _OCTAVES / 2.
_OCTAVES = 48


def _packed(color: Sequence[float], lengths: Sequence[float]) -> tuple[float, ...]:
    digits = (min(max(math.log2(length) / _OCTAVES + 0.5, 0.001), 0.999) for length in lengths)
    return tuple(
        (math.floor(value * _COLOR_STEPS) + digit) / _COLOR_STEPS
        for value, digit in zip(color, digits, strict=True)
    )


# In a collection instance an object has the instance's colour. If that is plain white, it is the default sea.
_IN_INSTANCE = _packed(WaterSettings.color, (HORIZON / 2, HORIZON / 2, 1.5))


def write(
    obj: Object, color: Sequence[float], clarity: float, half_size: Sequence[float], crest: float
) -> None:
    set_unless_animated(obj, color=(*_packed(color, (*half_size, crest)), clarity))


class ObjectColor:
    """In a node tree."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def color(self) -> Socket:
        own = self._graph.shared("ObjectInfo")["Color"]
        return self._graph.mix(own.math("DISTANCE", (1.0, 1.0, 1.0)).above(0.0), _IN_INSTANCE, own)

    @cached_property
    def clarity(self) -> Socket:
        return self._graph.shared("ObjectInfo")["Alpha"]

    @cached_property
    def level(self) -> Socket:
        return units.in_metres(self._graph, self._graph.shared("ObjectInfo")["Location"].z)

    @cached_property
    def _octaves(self) -> Socket:
        return (self.color * _COLOR_STEPS).math("FRACTION").scaled(_OCTAVES, -_OCTAVES / 2)

    @property
    def half_size(self) -> Socket:
        """In the object's own space."""
        return self._graph.vector(
            *(self._graph.math("POWER", 2.0, at) for at in (self._octaves.x, self._octaves.y))
        )

    @property
    def crest(self) -> Socket:
        """No wave reaches higher."""
        return self._graph.math("POWER", 2.0, self._octaves.z)


def recolored(obj: Object, channel: int, value: float) -> float:
    """`value` for a channel of the colour, with the length that rides in it now."""
    if channel == 3:
        return value
    return (math.floor(value * _COLOR_STEPS) + obj.color[channel] * _COLOR_STEPS % 1) / _COLOR_STEPS
