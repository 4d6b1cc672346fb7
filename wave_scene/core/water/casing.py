"""How the outermost vertices of an ocean fold into the walls and the floor that close its volume.

Offsets are (vertices, 3), in world metres. Z is 0 on the surface, and elsewhere the floor's height over
still water. They do not depend on where the rings are.
"""

import numpy as np

from ..arrays import Array

# The walls stand just outside the water, and the floor just under its depth, clear of a pool's own.
WALL_GAP, FLOOR_GAP = 0.02, 0.05
# Two rows end at the rim, this share of the width apart, so that the walls bend no normal of the surface.
_HEM = 1e-4


def fold(numbers: Array, count: int, axes: Array, rim: Array, depth: float, *, has_skirt: bool) -> Array:
    """`numbers` is the outermost square grid, whose sides are the rows of `axes`. It is stretched to `rim`.

    From the outside in, rows go to a corner of the floor, its edge and the rim. With a skirt, the
    caller takes that to the corner.
    """
    cells = len(numbers) - 1
    row, column = np.indices(numbers.shape)
    inset = np.minimum(np.minimum(row, column), cells - np.maximum(row, column)) + has_skirt
    offsets = np.zeros((count, 3), np.float32)
    for step in range(has_skirt, 4):
        chosen = inset == step
        rest = np.column_stack([column[chosen], row[chosen]]) / cells - 0.5
        goal = (
            rest * (0.5 / np.abs(rest).max()) * (1 - _HEM * (step == 3)) if step else np.full_like(rest, -0.5)
        )
        offsets[numbers[chosen], :2] = (goal[:, :, None] * rim - rest[:, :, None] * axes).sum(axis=1)
        offsets[numbers[chosen], 2] = -(depth + FLOOR_GAP) * (step < 2)
    return offsets
