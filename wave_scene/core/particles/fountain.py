"""The fountain's steady spray at any instant.

Particles stand in rows. All flights of one row last the same number of frames, so ages need no history,
and each life takes a fresh launch from those that last that long. Rows are shared out in proportion to the
time that such flights fill, as in a running fountain.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ..arrays import Array
from .engine import Instant, flight, uniforms
from .fountain_settings import FountainSettings

_LAUNCHES = 32_768
_MOST_ROWS = 256
# One byte picks a launch within a row.
_LAUNCHES_PER_ROW = 256
_MOST_STEPS = 400
# Work on this many particles at a time stays in the processor's cache.
_BLOCK = 32_768


@dataclass(frozen=True)
class Plan:
    """The settings that decide how long flights last."""

    seed: int
    shape: str
    lift: float
    spread: float
    gravity: float
    wind: tuple[float, float]
    drag: float
    bounds: float
    shortest_life: float
    extra_life: float


def plan_for(settings: FountainSettings, keyed: Mapping[str, list[float]]) -> Plan:
    """Of the values that `keyed` settings take, the plan has those that give the longest flights.

    It then stays the same on every frame, and so does each particle's rhythm.
    """
    plan = Plan(**{name: getattr(settings, name) for name in Plan.__annotations__})
    most = ("lift", "bounds", "shortest_life", "extra_life")
    longest: dict = {name: max(keyed[name]) for name in most if name in keyed}
    longest |= {name: min(keyed[name]) for name in ("spread", "gravity", "drag") if name in keyed}
    if "wind" in keyed:
        longest["wind"] = (0.0, 0.0)
    return replace(plan, **longest) if longest else plan


@dataclass(frozen=True)
class History:
    """What launches were like on each whole frame from `first`.

    `values` may hold "lift", "spread" and the start point's "x", "y" and "z"; the rest is as it is now.
    """

    first: int = 0
    values: Mapping[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class _Schedule:
    frames: Array
    """(rows,) length of each row's flights."""
    row_phases: Array
    launches: Array
    """(4, rows × launches): x and y over spread, z over lift, and the life's random number."""
    phases: Array
    """(columns,), as are `picks` and `sizes`."""
    picks: Array
    sizes: Array


def _is_out(plan: Plan | FountainSettings, x: Array, y: Array, z: Array) -> Array:
    return (z < 0) | (x * x + y * y > plan.bounds**2)


@lru_cache(maxsize=32)
def _launches(plan: Plan, fps: float) -> tuple[Array, Array]:
    """Launches, and the number of frames after which each is relaunched; shortest first."""
    side, up, life, turn = uniforms(plan.seed, np.arange(_LAUNCHES), 0, 4)
    turn = turn * np.float32(2 * np.pi if plan.shape == "ROUND" else 0)
    launches = np.stack([(side - 0.5) * np.cos(turn), (side - 0.5) * np.sin(turn), up, life])
    frames = np.maximum(np.ceil((plan.shortest_life + plan.extra_life * life) * fps), 1)
    flying = np.arange(_LAUNCHES)
    longest = int(frames.max())
    for step in range(1, longest, -(-longest // _MOST_STEPS)):
        carried, fallen = map(float, flight(np.array(step / fps), plan.drag, 1 / fps))
        x, y = (launches[k, flying] * (plan.spread * carried) + plan.wind[k] * fallen for k in (0, 1))
        has_ended = _is_out(plan, x, y, up[flying] * (plan.lift * carried) - plan.gravity * fallen)
        frames[flying[has_ended]] = step
        flying = flying[~has_ended & (frames[flying] > step)]
        if not len(flying):
            break
    order = np.argsort(frames, kind="stable")
    return launches[:, order], frames[order].astype(float)


@lru_cache(maxsize=32)
def _schedule(plan: Plan, count: int, fps: float) -> _Schedule:
    columns = -(-count // _MOST_ROWS)
    rows = -(-count // columns)
    launches, frames = _launches(plan, fps)
    filled = np.cumsum(frames)
    lengths = frames[np.searchsorted(filled, (np.arange(rows) + 0.5) / rows * filled[-1])]
    first, last = (np.searchsorted(frames, lengths, side)[:, None] for side in ("left", "right"))
    draws = uniforms(plan.seed, np.arange(rows)[:, None], -1 - np.arange(_LAUNCHES_PER_ROW), 1)[0]
    chosen = first + (draws * (last - first)).astype(np.intp)
    jitter, picks, sizes = uniforms(plan.seed, np.arange(columns), 1, 3)
    return _Schedule(
        lengths,
        uniforms(plan.seed, np.arange(rows), 2, 1)[0].astype(float),
        np.ascontiguousarray(launches[:, chosen.ravel()]),
        ((np.arange(columns) + jitter) / columns).astype(np.float32),
        (picks * _LAUNCHES_PER_ROW).astype(np.uint8),
        # Real spray has many small drops and a few large ones.
        0.55 + 1.8 * sizes**3,
    )


def longest_flight(plan: Plan, fps: float, instant: Instant) -> float:
    """In frames: how far back a `History` must reach."""
    return float(np.max(instant.fitted(np.unique(_launches(plan, fps)[1]) / fps))) * fps


def spray(
    settings: FountainSettings, plan: Plan, instant: Instant, fps: float, history: History | None = None
) -> tuple[Array, Array, Array]:
    """Positions (count, 3), radii, and ages as shares of each flight.

    With a `history`, a particle whose flight ends sooner than planned waits with no radius.
    """
    schedule = _schedule(plan, settings.count, fps)
    rows, columns = len(schedule.frames), len(schedule.phases)
    periods = schedule.frames / fps
    lives, passed = instant.cycles(periods, schedule.row_phases)
    both_lives = np.stack([lives, instant.wrapped(lives + 1, periods)])
    this_life, next_life = uniforms(settings.seed, np.arange(rows), both_lives + 3, 1)[0] * _LAUNCHES_PER_ROW
    salt, next_salt = this_life.astype(np.uint8)[:, None], next_life.astype(np.uint8)[:, None]
    row_values = np.stack([passed, periods, instant.fitted(periods)]).astype(np.float32)[..., None]
    starts = np.arange(rows)[:, None] * _LAUNCHES_PER_ROW
    sizes = schedule.sizes if settings.look == "WATER" else np.ones(columns, np.float32)
    sizes = sizes * np.float32(settings.size)

    positions = np.empty((rows, columns, 3), np.float32)
    radii, shares = np.empty((2, rows, columns), np.float32)
    rows_at_once = max(_BLOCK // columns, 1)
    for low in range(0, rows, rows_at_once):
        block = slice(low, low + rows_at_once)
        row_share, period, fitted = row_values[:, block]
        share = np.add(row_share, schedule.phases, out=shares[block])
        is_next = share >= 1
        share -= is_next
        picks = is_next.view(np.uint8) * (next_salt[block] - salt[block]) + salt[block] + schedule.picks
        # A step-by-step loop shows a flight of n frames at ages 0 to n − 1.
        age = share * period
        age -= 0.5 / fps
        np.clip(age, np.float32(0), period - 1 / fps, out=age)
        if instant.shutter:
            age = np.maximum(age + instant.shutter * period / fitted, 0)
        radii[block] = sizes
        if settings.end_size != 1:
            radii[block] *= share * (settings.end_size - 1) + 1
        index = picks + starts[block]
        if history is None:
            _fly(settings, schedule.launches, index, age, fps, {}, positions[block])
        else:
            born = (instant.held * fps - history.first) - np.maximum(share * fitted * fps - 0.5, 0)
            radii[block] *= _fly_from(
                history, born, settings, schedule.launches, index, age, fps, positions[block]
            )
    count = settings.count
    return positions.reshape(-1, 3)[:count], radii.ravel()[:count], shares.ravel()[:count]


def _fly(
    settings: FountainSettings,
    launches: Array,
    index: Array,
    age: Array,
    fps: float,
    at_launch: Mapping[str, Array],
    out: Array,
) -> None:
    carried, fallen = flight(age, settings.drag, 1 / fps)
    sideways = carried * at_launch.get("spread", settings.spread)
    upward = carried * at_launch.get("lift", settings.lift)
    pulls = (*settings.wind, -settings.gravity)
    for axis, reach in enumerate((sideways, sideways, upward)):
        launch = launches[axis].take(index, mode="wrap")
        if pulls[axis]:
            launch *= reach
            np.add(launch, fallen * pulls[axis], out=out[..., axis])
        else:
            np.multiply(launch, reach, out=out[..., axis])


def _fly_from(
    history: History,
    born: Array,
    settings: FountainSettings,
    launches: Array,
    index: Array,
    age: Array,
    fps: float,
    out: Array,
) -> Array:
    """As `_fly`, with each launch as it was when `born`. Returns which particles are still in flight."""
    whole = born.astype(np.intp)
    part = born - whole.astype(np.float32)
    at_launch = {
        name: table.take(whole, mode="clip") + np.diff(table).take(whole, mode="clip") * part
        for name, table in history.values.items()
    }
    _fly(settings, launches, index, age, fps, at_launch, out)
    life = settings.shortest_life + settings.extra_life * launches[3].take(index)
    is_flying = ~_is_out(settings, out[..., 0], out[..., 1], out[..., 2]) & (age <= life)
    np.maximum(out[..., 2], 0, out=out[..., 2])
    for axis, name in enumerate("xyz"):
        if name in at_launch:
            out[..., axis] += at_launch[name]
    return is_flying
