"""Where an object was, or will be, on other frames."""

import numpy as np
from bpy.types import Object

from ..core.arrays import Array
from . import offsets
from .frame import Frame


def world_matrices(obj: Object, frame: Frame, numbers: Array) -> Array:
    """(n, 4, 4) world matrices of `obj` at frame `numbers`, without the offsets of floating or rocking."""
    return np.tile(np.array(offsets.own_pose(obj, frame)), (len(numbers), 1, 1))


def is_moving(obj: Object) -> bool:
    """Whether `world_matrices` can differ between frames."""
    return False
