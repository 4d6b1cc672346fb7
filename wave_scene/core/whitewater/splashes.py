"""An impact's splash: a crown from its rim, and a jet as the hole closes (Worthington 1908)."""

import math

import numpy as np

from ..arrays import GRAVITY
from ..floating.impacts import Impact
from ..particles.engine import uniforms
from ..water.sea import Sea
from .jets import Jets

_CROWN, _JET = 110, 26
# In beats: when the hole closes.
_CLOSING = 3.6
# Drops fly no higher than this many radii.
_HIGHEST = 22.0


def from_impact(impact: Impact, sea: Sea) -> list[Jets]:
    radius, half_length, beat = impact.radius, abs(impact.core), impact.beat
    fastest = math.sqrt(2 * GRAVITY * _HIGHEST * radius)
    speed = fastest * math.tanh(abs(impact.speed) * (1.35 if impact.speed > 0 else 0.6) / fastest)
    lasts = 2.4 * speed / GRAVITY + 3 * beat
    if impact.age > lasts + _CLOSING * beat * 1.5 or not impact.stir.spray:
        return []
    count = _CROWN + _JET
    keys = np.arange(count) + (impact.key * 31 + int(1000 * abs(impact.speed))) * count
    delay, upward, outward, around, _ = uniforms(4, keys, 0, 5)
    is_crown, axis = np.arange(count) < _CROWN, impact.core / half_length if half_length else 1 + 0j

    # Round the outline: along one side, round an end, and back.
    half_way = 2 * half_length + math.pi * radius
    turn, way = np.divmod((np.arange(count) + around) * (2 * half_way / _CROWN), half_way)
    sign = 1 - 2 * (turn % 2)
    normals = np.exp(1j * (np.maximum(way - 2 * half_length, 0) / radius - math.pi / 2)) * sign * axis
    cores = (np.minimum(way, 2 * half_length) - half_length) * sign * axis
    # The first water is thin and fast, and the last is thick and slow.
    pace = speed * (1.0 - 0.6 * delay) * (0.6 + 0.4 * upward)
    rebound = speed * impact.force * (0.45 + 0.55 * upward) * (radius / (radius + half_length)) ** 0.2
    roots = impact.centre + np.where(
        is_crown, cores + normals * radius * (0.6 + 0.5 * delay), impact.core * (2 * around - 1)
    )
    place = np.array([[impact.centre.real], [impact.centre.imag]])
    jets = Jets(
        keys,
        impact.age - beat * np.where(is_crown, 0.9 * delay, _CLOSING * (1 + 0.3 * delay)),
        roots=roots,
        heights=sea.parcels(*place)[0, 2],
        throws=normals * np.where(is_crown, pace * (0.22 + 0.3 * outward), rebound * 0.08 * outward),
        rises=np.where(is_crown, pace, rebound),
        amounts=impact.stir.spray
        * impact.force
        * radius
        * half_way
        * np.where(is_crown, 9.0 / _CROWN, 2.0 / _JET),
        spans=1j * normals * np.where(is_crown, 2 * half_way / _CROWN, 0.25 * radius),
        pour=1.6 * beat,
        lasts=lasts,
        scatter=0.09,
        mist=0.1 * min(speed / 8, 1) ** 2,
        fingers=8,
    )
    return [jets]
