"""Rain that is fixed in the world and fills nested boxes around a viewer."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Vector3, smoothstep
from ..cache import cached
from ..settings import seed_setting, setting
from .engine import Instant, uniforms

# Each box holds as many drops, so that a far streak stands for many.
_BOXES = (6.0, 16.0, 44.0)
# A box is centred this share of its size ahead of the viewer, where more of its drops are seen.
_LEAD = 0.4
_FIRST_RAIN = 0.45
_WIDTH = 0.0028
# As an angle: anything much finer than a pixel would only flicker.
_LEAST_WIDTH = 0.0011
_MOST_SLANT = 1.5
# Drops near the surface move with about this share of the wind at 10 m.
_WIND_SHARE = 0.4


@dataclass(frozen=True)
class RainSettings:
    amount: float = setting(0.5, "From dry to a downpour. The sky's weather raises it", unit="factor")
    count: int = setting(
        30_000, "Number of streaks in a downpour", min=1, max=1_000_000, soft_max=100_000, rebuilds=True
    )
    seed: int = seed_setting("Picks another set of drops")
    fall_speed: float = setting(8.0, "How fast drops fall", unit="m/s", min=0.5, max=50.0, static=True)
    streak: float = setting(
        0.01, "A streak is as long as a drop falls in this time", unit="s", min=0.001, max=0.5, soft_max=0.1
    )
    color: tuple[float, float, float] = setting(
        (1.0, 1.0, 1.0), "Tints the light that drops take from the sky", unit="color"
    )
    opacity: float = setting(0.09, "How much a streak covers what is behind it", unit="factor")


def amount(settings: RainSettings, weather: float) -> float:
    return settings.amount + (1 - settings.amount) * float(smoothstep(_FIRST_RAIN, 1.0, weather))


@dataclass(frozen=True)
class View:
    eye: Vector3
    ahead: Vector3 = (0.0, 0.0, 0.0)


@cached(4)
def _drops(seed: int, count: int) -> tuple[Array, ...]:
    """The box size, phase, relative speed and strength of each."""
    index = np.arange(count)
    phases, speeds, strengths = uniforms(seed, index, -1, 3)
    return (
        np.array(_BOXES, np.float32)[index % len(_BOXES)],
        phases,
        0.85 + 0.3 * speeds,
        0.3 + 0.7 * strengths**2,
    )


def streaks(
    settings: RainSettings, share: float, instant: Instant, view: View, wind: tuple[float, float]
) -> tuple[Array, Array]:
    """World corners (count, 3, 3) of a thin triangle for each drop, facing the eye, and their opacities.

    Only `share` of the drops fall; the others are points at the eye.
    """
    falling = int(np.ceil(share * settings.count))
    box, phases, speeds, strengths = (values[:falling] for values in _drops(settings.seed, settings.count))
    center = [
        box.astype(float) * (_LEAD * ahead) + eye for eye, ahead in zip(view.eye, view.ahead, strict=True)
    ]
    slant = np.array(wind) * _WIND_SHARE / settings.fall_speed
    slant *= _MOST_SLANT / max(np.hypot(*slant), _MOST_SLANT)

    # Drops repeat every box height up the world; the one within the box is the one shown.
    periods = box.astype(float) / (speeds * settings.fall_speed)
    lives, fallen = instant.cycles(periods, phases + center[2] / box + 0.5)
    within = np.empty((3, falling), np.float32)
    within[2] = 0.5 - fallen
    height = center[2] + within[2] * box
    for axis, place in enumerate(uniforms(settings.seed, np.arange(falling), lives, 2)):
        turns = place - (height * slant[axis] + center[axis]) / box
        within[axis] = turns - np.rint(turns)

    direction = np.array([*slant, -1.0], np.float32)[:, None]
    flown = (instant.shutter * box / instant.fitted(periods)).astype(np.float32)
    head = (within + _LEAD * np.array(view.ahead, np.float32)[:, None]) * box + direction * flown
    distance = np.sqrt((head * head).sum(axis=0))
    side = np.cross(head, direction, axis=0)
    width = np.maximum(distance * _LEAST_WIDTH, _WIDTH)
    side *= width / np.maximum(2 * np.sqrt((side * side).sum(axis=0)), 1e-9)
    tail = head - direction * (speeds * (settings.fall_speed * settings.streak) * np.sqrt(box / _BOXES[0]))

    corners = np.zeros((settings.count, 3, 3), np.float32)
    corners[:falling] = np.stack([head - side, head + side, tail]).transpose(2, 0, 1)
    opacities = np.zeros(settings.count, np.float32)
    is_clear_of_the_lens = smoothstep(0.4, 1.2, distance)
    opacities[:falling] = strengths * smoothstep(0.5, 0.42, np.abs(within).max(axis=0)) * is_clear_of_the_lens
    return corners + np.array(view.eye, np.float32), opacities * settings.opacity
