"""When a moving obstacle has gone through the surface."""

import numpy as np

from ..arrays import Array
from ..floating.impacts import LEAST_SPEED, Impact, lasts
from ..floating.vessel import Stir
from .solid import Solid

# Faster than a fall from any cliff: a cut to another place.
_MOST_SPEED = 90.0
_MOST_AT_ONCE = 6


def crossings(solid: Solid, ages: Array, matrices: Array, level: float, stir: Stir, key: int) -> list[Impact]:
    """From its world matrices at `ages`, newest first: where its bottom went in or its top came out."""
    heights = solid.heights(matrices) - level
    found = []
    for edge, sign in ((heights.min(axis=1), 1), (heights.max(axis=1), -1)):
        for step in np.flatnonzero((edge[:-1] * sign <= 0) & (edge[1:] * sign > 0)).tolist():
            seconds, drop = ages[step + 1] - ages[step], edge[step + 1] - edge[step]
            share = -edge[step] / drop
            matrix = matrices[step] + (matrices[step + 1] - matrices[step]) * share
            points = np.einsum("ij,pj->pi", matrix[:3, :3], solid.points) + matrix[:3, 3]
            # Only the end that is at the water counts.
            breadth = np.ptp(points[:, :2], axis=0).min()
            struck = points[
                np.abs(points[:, 2] - level) <= max(breadth, np.abs(points[:, 2] - level).min()), :2
            ]
            impact = Impact.of(struck, float(drop / seconds), float(ages[step] + seconds * share), stir, key)
            if LEAST_SPEED < abs(impact.speed) < _MOST_SPEED and 0 < impact.age < lasts(impact.radius):
                found.append(impact)
    return sorted(found, key=lambda impact: impact.age)[:_MOST_AT_ONCE]
