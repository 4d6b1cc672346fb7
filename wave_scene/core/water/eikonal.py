"""When a wave front reaches each cell of a grid, where its speed varies."""

import math

import numpy as np

from ..arrays import Array

UNREACHED = 1e9
_ROUNDS = 2


def _sweep(times: Array, crossing: Array) -> None:
    """Advance the front along the first axis, for rays within 45° of it. Exact for a plane wave."""
    beside = np.empty_like(times[0])
    for row in range(1, len(times)):
        behind, cost = times[row - 1], (crossing[row - 1] + crossing[row]) / 2
        np.minimum(behind[:-2], behind[2:], out=beside[1:-1])
        beside[0], beside[-1] = behind[1], behind[-2]
        lead = np.maximum(behind - beside, 0)
        diagonal = cost * math.sqrt(2)
        oblique = behind + np.sqrt(np.maximum(cost * cost - lead * lead, 0))
        np.minimum(times[row], np.where(2 * lead < diagonal, oblique, beside + diagonal), out=times[row])


def delays(slowness: Array, directions: Array, open_slowness: Array, known: Array | None = None) -> Array:
    """How much later than in open water each front arrives: (fronts, y, x), as `slowness`.

    Slowness is in any unit per cell. Each front enters as a plane wave, travelling in its direction, or
    on every side with the delays that are `known` there.
    """
    rows, columns = slowness.shape[1:]
    east, north = np.cos(directions), np.sin(directions)
    plane = (np.arange(columns)[:, None] * east + np.arange(rows)[:, None, None] * north) * open_slowness
    times = np.full(plane.shape, UNREACHED)
    for edge, enters in ((np.s_[:, 0], east > 0), (np.s_[:, -1], east < 0), (0, north > 0), (-1, north < 0)):
        if known is None:
            times[edge] = np.where(enters, plane[edge], times[edge])
        else:
            times[edge] = plane[edge] + known.transpose(1, 2, 0)[edge]
    by_rows = np.ascontiguousarray(slowness.transpose(1, 2, 0))
    for crossing in (by_rows, np.ascontiguousarray(by_rows.swapaxes(0, 1))) * _ROUNDS:
        _sweep(times, crossing)
        _sweep(times[::-1], crossing[::-1])
        times = np.ascontiguousarray(times.swapaxes(0, 1))
    return (times - plane).transpose(2, 0, 1)
