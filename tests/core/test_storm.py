"""What a gale adds to the linear sea."""

import numpy as np
import pytest

from wave_scene.core.water.patch import Patch
from wave_scene.core.water.sea import Sea
from wave_scene.core.water.spectrum import SeaState, beaufort
from wave_scene.core.whitewater import crests

SIDE = 385


def sheets(force):
    wind, fetch = beaufort(force)
    layout = Patch(SIDE - 1, (0, 0), (768, 0), (0, 768))
    for seed in range(4):
        state = SeaState(wind, fetch=fetch, seed=seed)
        yield state, Sea(state, 17.0 * seed).sheet(layout)


@pytest.mark.parametrize("force", [5, 8, 10])
def test_whitecap_cover_follows_monahan_and_the_height_stays(force):
    found = [
        (sheet.foam.mean(), 4 * sheet.positions[:, 2].std() / state.significant_height)
        for state, sheet in sheets(force)
    ]
    cover, height = np.mean(found, axis=0)
    assert cover == pytest.approx(3.84e-6 * beaufort(force)[0] ** 3.41, rel=0.4)
    assert height == pytest.approx(1, abs=0.1)


def test_in_a_storm_crests_lean_downwind_and_it_is_they_that_break():
    leans, gatherings = {}, {}
    for force in (6, 10):
        state, sheet = next(sheets(force))
        x, _, z = sheet.positions.reshape(SIDE, SIDE, 3)[8:-8, 8:-8].transpose(2, 0, 1)
        angles = np.arctan2(np.diff(z), np.diff(x))
        # The wind blows along +X, so fronts fall that way.
        leans[force] = -np.quantile(angles, 0.01) / np.quantile(angles, 0.99)
        gatherings[force] = np.average(sheet.positions[:, 2], weights=sheet.foam) / state.significant_height
    assert leans[6] == pytest.approx(1, abs=0.1) and leans[10] > 1.6
    assert gatherings[10] > 0.15


def test_spindrift_begins_with_a_gale():
    def blown(force):
        wind, fetch = beaufort(force)
        batches = (
            jets
            for time in range(0, 30, 3)
            for jets in crests.from_crests(Sea(SeaState(wind, fetch=fetch), time), (0, 0))
        )
        return sum(jets.amounts.sum() for jets in batches if np.abs(jets.throws).min() > wind / 2)

    assert blown(6) == 0 and 0 < blown(8) < blown(10) / 3
