"""The whitewater of surf: the veil off a crest, the fringe of a lip, the burst where it lands, and the bore.

Spots that are fixed in the world each throw a jet as a crest passes. They are closest around the viewer.
"""

import cmath
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..cache import cached
from ..particles.engine import uniforms
from ..water import breaker
from ..water.sea import Sea
from ..water.shore import Shore
from ..water.spectrum import SeaState
from ..water.surf import Surf, surf_at
from ..water.waveform import waveforms
from .jets import Jets

# Each tier of spots has twice the spacing of the last, and reaches this many of its spacings from the viewer.
_CLOSEST, _TIERS, _REACH = 1.25, 5, 30
# The share of that reach at which a tier begins to give way to the next.
_HANDOVER = 0.7
# Spots are laid anew when the viewer has moved this many metres.
_STRIDE = 8.0
_LEAST_HEIGHT, _FULL_HEIGHT = 0.15, 0.7
# The area of drops for each square metre that a crest sweeps.
_VEIL, _FRINGE, _BURST, _BORE = 0.22, 1.1, 4.2, 0.9
_SPILLING_VEIL = 0.2
# A bore's front is this many seconds ahead of its crest.
_BORE_LEAD = 0.3
_SHARE_OF_PERIOD, _LONGEST_SECONDS = 0.38, 3.0
# In m/s against the waves: a wind that begins to lift a veil, and one that lifts it in full.
_OFFSHORE_WINDS = (1.0, 9.0)


@dataclass(frozen=True, eq=False)
class _Spots:
    """Those that are in the shallows. `chance` is (4, spots)."""

    surf: Surf
    places: Array
    spacings: Array
    keys: Array
    chance: Array


@cached(2)
def _lattices(east: int, north: int) -> tuple[Array, Array, Array]:
    """Places, spacings and keys around a viewer who is that many strides from the origin."""
    centre, found = complex(east, north) * _STRIDE, []
    for tier in range(_TIERS):
        spacing = _CLOSEST * 2**tier
        steps = np.arange(-(half := int(_REACH + _STRIDE / spacing) + 1), half + 1)
        column, row = np.meshgrid(steps + round(centre.real / spacing), steps + round(centre.imag / spacing))
        keys = ((column.ravel() % 2048) * 2048 + row.ravel() % 2048) * _TIERS + tier
        across, along = uniforms(7, keys, 0, 2) - 0.5
        places = (column.ravel() + across + 1j * (row.ravel() + along)) * spacing
        distances = np.abs(places - centre)
        inner = _HANDOVER * _REACH * spacing / 2 * (tier > 0)
        kept = (distances < _REACH * spacing + _STRIDE) & (distances > inner - _STRIDE)
        found.append((places[kept], np.full(kept.sum(), spacing, np.float32), keys[kept]))
    places, spacings, keys = (np.concatenate(column) for column in zip(*found, strict=True))
    return places, spacings, keys


@cached(2)
def _spots(shore: Shore, state: SeaState, east: int, north: int) -> _Spots:
    places, spacings, keys = _lattices(east, north)
    surf = surf_at(shore, state, places.real, places.imag)
    keys = keys[surf.shallow]
    return _Spots(surf, places[surf.shallow], spacings[surf.shallow], keys, uniforms(8, keys, 0, 4))


def _areas(places: Array, spacings: Array, viewer: tuple[float, float]) -> Array:
    """The water that each spot stands for."""
    way = np.abs(places - complex(*viewer)) / (_REACH * spacings)
    inner = np.where(spacings > _CLOSEST, smoothstep(_HANDOVER / 2, 0.5, way), 1)
    areas: Array = spacings * spacings * smoothstep(1.0, _HANDOVER, way) * inner
    return areas


@dataclass
class _Swept:
    """The spots that a breaking crest has just passed, or is about to. `sizes` is the breaker's height."""

    places: Array
    spacings: Array
    areas: Array
    keys: Array
    chance: Array
    headings: Array
    speeds: Array
    ages: Array
    sizes: Array
    stages: Array
    plunging: Array
    white: Array
    bore_heights: Array

    def __getitem__(self, chosen: Array) -> "_Swept":
        return _Swept(*(getattr(self, item.name).take(chosen, -1) for item in fields(self)))

    @property
    def fall_speeds(self) -> Array:
        """√(g H): the unit of a breaker's speeds."""
        return np.sqrt(GRAVITY * self.sizes)


class _Thrower:
    """Makes each kind of jet. `level` is still water's, and no jet lasts longer than `longest` seconds."""

    def __init__(self, swept: _Swept, level: float, longest: float) -> None:
        self._swept, self._level, self._longest = swept, level, longest

    def _launch(
        self, kind: int, cover: Array, sizes: Array, beats: float, lead: float = 0.0
    ) -> tuple[_Swept, Any]:
        """The spots whose jets are in the air, and the fields that every kind has."""
        swept = self._swept
        lasts = np.minimum(beats * np.sqrt(sizes / GRAVITY), self._longest)
        amounts = cover * swept.areas * smoothstep(_LEAST_HEIGHT, _FULL_HEIGHT, sizes)
        chosen = np.flatnonzero((amounts > 0) & (swept.ages > -lead) & (swept.ages + lead < lasts))
        some = swept[chosen]
        return some, {
            "keys": some.keys * 4 + kind,
            "ages": some.ages + lead,
            "amounts": amounts[chosen] * (0.4 + 1.2 * some.chance[0]),
            "spans": 1j * some.headings * some.spacings,
            "lasts": lasts[chosen],
            "carried": some.headings * some.speeds,
        }

    def _on_section(self, some: _Swept, spot: Any) -> dict[str, Any]:
        """`spot` is X + iZ in the breaker's section."""
        return {
            "roots": some.places + some.headings * some.sizes * spot.real,
            "heights": self._level + (spot.imag + waveforms().trough) * some.sizes,
        }

    def veil(self, wind: complex) -> Jets:
        swept = self._swept
        offshore = smoothstep(*_OFFSHORE_WINDS, -(swept.headings * wind.conjugate()).real)
        rearing = swept.plunging * smoothstep(-1.6, -0.3, swept.stages) * smoothstep(2.6, 1.4, swept.stages)
        spilling = _SPILLING_VEIL * (1 - swept.plunging) * swept.white
        some, common = self._launch(0, _VEIL * offshore * (rearing + spilling), swept.sizes, 3.6)
        return Jets(
            **common,
            **self._on_section(some, 0.2 + 1j * (0.6 + 0.38 * some.plunging)),
            throws=some.headings * some.speeds * 0.6,
            rises=some.fall_speeds * (0.75 + 0.55 * some.chance[2]),
            pour=0.45,
            scatter=0.1,
            mist=0.02 * some.spacings,
        )

    def fringe(self) -> Jets:
        swept = self._swept
        throwing = smoothstep(-0.6, 0.3, swept.stages) * smoothstep(2.0, 1.4, swept.stages)
        some, common = self._launch(1, _FRINGE * swept.plunging * throwing, swept.sizes, 1.5)
        tips = breaker.tips(some.stages)
        return Jets(
            **common,
            **self._on_section(some, tips.real * some.plunging + 1j * (tips.imag - 0.04)),
            throws=some.headings * (some.speeds * 1.35 + 1.05 * some.fall_speeds * some.plunging),
            rises=some.fall_speeds * (0.1 - 0.75 * some.stages + 0.4 * some.chance[2]),
            pour=0.2,
            scatter=0.05,
            fingers=8,
            fall=np.maximum(tips.imag, 0) * some.sizes,
        )

    def burst(self) -> Jets:
        def force(swept: _Swept) -> Array:
            since = swept.stages - breaker.LANDING_STAGE
            found: Array = swept.plunging * smoothstep(-0.6, -0.2, since) * smoothstep(2.8, 0.4, since)
            return found

        some, common = self._launch(2, _BURST * force(self._swept), self._swept.sizes, 4.5)
        _, ahead, upward, aside = some.chance
        return Jets(
            **common,
            **self._on_section(some, breaker.LANDING_PLACE + 0.1j),
            throws=some.headings * some.speeds * (1.15 + 0.8 * ahead + 0.5j * (aside - 0.5)),
            rises=some.fall_speeds * (1.15 + 1.1 * upward**3) * (0.6 + 0.4 * force(some)),
            pour=0.4,
            mist=0.015 * some.spacings,
            fingers=14,
        )

    def bore(self) -> Jets:
        swept = self._swept
        is_over = 1 - swept.plunging * smoothstep(2.0, 0.5, swept.stages - breaker.LANDING_STAGE)
        some, common = self._launch(3, _BORE * swept.white * is_over, swept.bore_heights, 2.6, _BORE_LEAD)
        return Jets(
            **common,
            roots=some.places + some.headings * some.bore_heights * 0.3,
            heights=self._level + 0.2 * some.bore_heights,
            throws=some.headings * some.speeds * (1.1 + 0.4 * some.chance[1]),
            rises=np.sqrt(GRAVITY * some.bore_heights) * (0.7 + 0.9 * some.chance[2] ** 3),
            pour=0.3,
            scatter=0.12,
            mist=0.003 * some.spacings,
            fingers=4,
        )


def from_breakers(sea: Sea, viewer: tuple[float, float]) -> list[Jets]:
    state = sea.state
    if not sea.shore or sea.shore.enclosed or state.significant_height < 2 * _LEAST_HEIGHT:
        return []
    spots = _spots(sea.shore, state, round(viewer[0] / _STRIDE), round(viewer[1] / _STRIDE))
    if not len(spots.keys):
        return []
    swell = spots.surf.swell
    passage = spots.surf.passage(
        sea.time, -_BORE_LEAD, longest := min(_SHARE_OF_PERIOD * swell.period, _LONGEST_SECONDS)
    )
    is_breaking = (passage.white > 0) | (passage.plunging > 0) & (passage.stages > -2)
    live = np.flatnonzero((passage.ages > -_BORE_LEAD) & (passage.ages < longest) & is_breaking)
    if not len(live):
        return []
    places, spacings = spots.places[live], spots.spacings[live]
    swept = _Swept(
        places,
        spacings,
        _areas(places, spacings, viewer) * sea.exposure(places.real, places.imag) ** 2,
        spots.keys[live],
        spots.chance.take(live, 1),
        swell.headings[0, live] + 1j * swell.headings[1, live],
        swell.frequency / swell.wavenumbers[live],
        *(values[live] for values in (passage.ages, passage.sizes, passage.stages, passage.plunging)),
        *(values[live] for values in (passage.white, passage.heights)),
    )
    thrower = _Thrower(swept, sea.level, longest)
    found = (
        thrower.veil(cmath.rect(state.wind_speed, state.wind_direction)),
        thrower.fringe(),
        thrower.burst(),
        thrower.bore(),
    )
    return [jets for jets in found if len(jets.keys)]
