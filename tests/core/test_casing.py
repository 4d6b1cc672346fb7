"""The folded rim of an ocean closes a box, and a pool's spectrum has its height."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wave_scene.core.water import octaves, patch, rings
from wave_scene.core.water.casing import FLOOR_GAP, WALL_GAP
from wave_scene.core.water.pool import PoolState


def volume(layout, faces, depth):
    """By the divergence theorem, from a point off the surface: an opening would change it."""
    points = layout.flat.astype(float) + layout.casing(depth) - (*layout.flat[:, :2].mean(axis=0), 3.0)
    fans = [some[:, (0, corner, corner + 1)] for some in faces for corner in range(1, some.shape[1] - 1)]
    first, second, third = points[np.concatenate(fans)].transpose(1, 0, 2)
    return (np.cross(second - first, third - first) * first).sum() / 6


@given(st.integers(32, 70), st.floats(0.5, 300), st.floats(0.2, 3), st.floats(-3, 3), st.floats(0.1, 500))
def test_a_patch_folds_into_a_closed_box(cells, width, shape, turn, depth):
    length, cosine, sine = width * shape, np.cos(turn), np.sin(turn)
    layout = patch.Patch(
        cells, (7.0, -3.0), (width * cosine, width * sine), (-length * sine, length * cosine)
    )
    box = (width + 2 * WALL_GAP) * (length + 2 * WALL_GAP) * (depth + FLOOR_GAP)
    assert volume(layout, patch.topology(cells)[1:], depth) == pytest.approx(box, rel=1e-3)


@given(st.integers(32, 70), st.floats(-5e3, 5e3), st.floats(-5e3, 5e3), st.floats(0.1, 5000))
def test_the_rings_fold_into_a_closed_box(cells, x, y, depth):
    box = (2 * rings.HORIZON) ** 2 * (depth + FLOOR_GAP)
    assert volume(rings.Rings(cells, x, y), rings.topology(cells)[1:], depth) == pytest.approx(box, rel=1e-3)


@given(st.floats(0, 0.3), st.floats(0.1, 50), st.integers(0, 1000), st.floats(0, 100))
def test_a_pools_waves_have_its_height(height, depth, seed, time):
    tiles = octaves.displacement_tiles(PoolState(wave_height=height, depth=depth, seed=seed), time)
    assert 4 * np.sqrt(tiles[2].var(axis=(1, 2)).sum()) == pytest.approx(
        min(height, depth / 2), rel=0.08, abs=1e-6
    )
