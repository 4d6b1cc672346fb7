"""Hands the water's shaders what they must not read from a uniform, in the object's colour.

Cycles takes a volume that reads a uniform to vary from place to place, and searches it for seconds on each frame.
EEVEE takes minutes, without a GPU, to compile a displacement that reads one.

Red, green and blue are the water's colour, and alpha is its clarity. Three lengths ride in the colour's last
digits, too faint to see.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Object

from ...lib import units
from ...lib.keyframes import set_unless_animated
from ...lib.nodes import Graph, Socket

_COLOR_STEPS = 4096
# A length is stored as its logarithm, from 2 ** -_OCTAVES / 2 to 2 ** _OCTAVES / 2.
_OCTAVES = 48


class Fields(NamedTuple):
    color: Socket
    clarity: Socket
    level: Socket
    half_size: Socket
    """In the object's own space."""
    crest: Socket
    """No wave reaches higher."""


def write(
    obj: Object, color: Sequence[float], clarity: float, half_size: Sequence[float], crest: float
) -> None:
    digits = (min(max(math.log2(length) / _OCTAVES + 0.5, 0.001), 0.999) for length in (*half_size, crest))
    channels = [
        (math.floor(value * _COLOR_STEPS) + digit) / _COLOR_STEPS
        for value, digit in zip(color, digits, strict=True)
    ]
    set_unless_animated(obj, color=(*channels, clarity))


def read(graph: Graph) -> Fields:
    info = graph.shared("ObjectInfo")
    octaves = (info["Color"] * _COLOR_STEPS).math("FRACTION").scaled(_OCTAVES, -_OCTAVES / 2)
    across, along, crest = (graph.math("POWER", 2.0, octave) for octave in (octaves.x, octaves.y, octaves.z))
    level = units.in_metres(graph, info["Location"].z)
    return Fields(info["Color"], info["Alpha"], level, graph.vector(across, along), crest)
