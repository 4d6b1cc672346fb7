"""White water that leaps where waves strike an obstacle."""

import cmath
import math

import numpy as np

from ..arrays import GRAVITY, Array, singles, smoothstep
from ..cache import cached
from ..loops import looped_interval, recent_ticks
from ..obstacles.standing import Standing, travel_of
from ..particles.engine import uniforms
from ..water.components import components
from ..water.sea import Sea
from ..water.shelter import Shelter
from ..water.shore import Shore
from ..water.spectrum import SeaState
from ..water.surf import surf_at
from .jets import Jets

_LAUNCHES, _INTERVAL, _WAVES = 16, 0.2, 384
_MOST_SITES, _CLOSEST = 360, 0.7
# Significant heights in metres: where bursts begin, and where they are whole.
_HEIGHTS = (0.35, 1.2)
# In standard deviations of the sea: how hard a wave must run up.
_LEAST_DRIVE = 0.75
# A face stops all the water from this width, in wave heights.
_BLUFF = 2.5
# A site throws at each launch within this distance, and beyond it more seldom and more at once.
_NEAR = 14.0


@cached(256)
def _sites_on(standing: Standing, spacing: float, direction: float) -> Array:
    """Rows of x, y, the normal's angle, the width that is in the way, the site's width, and spray."""
    points = standing.points * cmath.rect(1, -direction)
    cell = 2 * standing.waterline.cell
    lanes = (points.imag // cell).astype(np.intp)
    lanes -= lanes.min()
    faces = np.full(lanes.max() + 1, np.inf)
    np.minimum.at(faces, lanes, points.real)
    # What is close behind a face gets no wave, but a pile far behind another does.
    gaps, reach = points.real - faces[lanes], max(round(2.5 / cell), 1)
    blocked = np.convolve(np.isfinite(faces), np.ones(2 * reach + 1))[reach:-reach] * cell
    is_open = (gaps < 2 * cell) | (blocked[lanes] < 2)
    exposed, blocked = points[is_open], blocked[lanes[is_open]]
    cells = np.floor(exposed.real / spacing) + 1j * np.floor(exposed.imag / spacing)
    first = np.unique(cells, return_index=True)[1]
    sites, blocked = exposed[first], blocked[first]
    offsets = points[:: len(points) // 400 + 1] - sites[:, None]
    inwards = (offsets * (np.abs(offsets) < 3)).sum(axis=1)
    normals = -0.5 - inwards / (np.abs(inwards) + 1e-9) * 0.45
    sites = sites * cmath.rect(1, direction)
    columns = (
        sites.real,
        sites.imag,
        np.angle(normals) + direction,
        blocked,
        np.minimum(spacing, blocked),
        np.full(len(sites), standing.stir.spray),
    )
    return np.stack(columns)


class _Sites:
    def __init__(
        self,
        standing: tuple[Standing, ...],
        state: SeaState,
        shore: Shore | None,
        shelters: tuple[Shelter, ...],
    ) -> None:
        direction, spacing = travel_of(state)[0], _CLOSEST
        while True:
            found = [_sites_on(item, spacing, direction) for item in standing]
            if sum(some.shape[1] for some in found) <= max(_MOST_SITES, 4 * len(standing)):
                break
            spacing *= 1.5
        x, y, angles, self.blocked, self.widths, self.spray = np.hstack(found)
        self.places, self.normals = x + 1j * y, np.exp(1j * angles)
        self.surf = surf_at(shore, state, x, y) if shore else None
        self.waves, self.gain = components(state), np.ones(len(x), np.float32)
        for shelter in shelters:
            self.gain *= shelter.gain(x + 0.5 * self.normals.real, y + 0.5 * self.normals.imag)
        phases = self.waves.angles(x, y, np.zeros(len(x)), _WAVES)
        amplitudes = self.waves.amplitudes[:_WAVES]
        self.phasors = np.hstack([np.cos(phases) * amplitudes, np.sin(phases) * amplitudes])


_sites = cached(2)(_Sites)


@cached(4 * _LAUNCHES)
def _water_at(sites: _Sites, time: float) -> Array:
    """Each site's height, and how fast that rises."""
    start, now = sites.waves.angles(np.zeros(2), np.zeros(2), np.array([0.0, time]), _WAVES)
    cosine, sine, rates = np.cos(start - now), np.sin(start - now), sites.waves.frequencies[:_WAVES]
    weights = singles([np.hstack([cosine, sine]), np.hstack([-sine * rates, cosine * rates])])
    water = np.einsum("sw,ow->os", sites.phasors, weights)
    if surf := sites.surf:
        before, after = (
            surf.at(time + shift, "ridden").displacement[:, 2] for shift in (-_INTERVAL / 2, _INTERVAL / 2)
        )
        water *= surf.gain
        water[:, surf.active] += [(before + after) / 2, (after - before) / _INTERVAL]
    return water * sites.gain


def from_obstacles(standing: tuple[Standing, ...], sea: Sea, viewer: tuple[float, float]) -> list[Jets]:
    state = sea.state
    height = state.significant_height
    if not (standing and (vigour := smoothstep(*_HEIGHTS, height))):
        return []
    sites = _sites(standing, state, sea.shore, sea.shelters)
    ticks, ages = recent_ticks(sea.time, _INTERVAL, _LAUNCHES, state.loop_seconds)
    interval, lasts = looped_interval(_INTERVAL, state.loop_seconds), float(ages[-2] - ages[0])
    levels, rates = np.stack([_water_at(sites, tick * interval) for tick in ticks.tolist()], axis=1)
    usual_rate = math.sqrt(((sites.waves.amplitudes * sites.waves.frequencies)[:_WAVES] ** 2).sum() / 2)
    drives = (0.8 * rates / usual_rate + 0.6 * levels / (height / 4) - _LEAST_DRIVE) * (sites.spray > 0)
    launch, site = np.nonzero(drives > 0)
    keys = ticks[launch] * len(sites.places) + site
    luck, delay, upward, outward = uniforms(5, keys, 0, 4)
    chance = np.minimum(_NEAR / (np.abs(sites.places[site] - complex(*viewer)) + 1e-3), 1).clip(0.2)
    bluff = np.minimum(sites.blocked[site] / min(_BLUFF * height, 4.0), 1)
    leap = (
        height * np.minimum(drives[launch, site], 1.8) * (0.15 + 2.0 * bluff**1.5) * (0.35 + 1.1 * upward**2)
    )
    rises, since = (
        np.minimum(np.sqrt(2 * GRAVITY * leap), 0.5 * GRAVITY * lasts),
        ages[launch] - delay * interval,
    )
    live = np.flatnonzero(
        (luck < chance) & (since < np.maximum(2.3 * rises / GRAVITY + 0.4, lasts * (bluff > 0.9)))
    )
    launch, site, rises, chance = launch[live], site[live], rises[live], chance[live]
    normals, shown = sites.normals[site], smoothstep(1.0, 0.8, luck[live] / chance) / chance
    jets = Jets(
        keys[live],
        since[live],
        roots=sites.places[site] + 0.1 * normals,
        heights=sea.level + levels[launch, site],
        throws=normals * rises * (0.45 * outward[live] - 0.12),
        rises=rises,
        amounts=0.8 * vigour * shown * sites.spray[site] * sites.widths[site] * leap[live],
        spans=0.6j * normals * sites.widths[site],
        pour=0.35,
        lasts=lasts,
        scatter=0.2,
        mist=0.1 * (bluff[live] > 0.9) * min(height / 2, 1),
        fingers=6,
    )
    return [jets]
