"""The fountain's steady spray at any instant.

Particles fly in small bursts. All flights of one burst last the same number of frames, so its age needs no
history, and each life takes fresh launches from those that last that long. Bursts are shared out in
proportion to the time that such flights fill, as in a running fountain. As a burst has one age, the work
for each particle is a copy, a product and a sum.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array
from ..cache import cached
from .engine import Instant, flight, uniforms
from .fountain_settings import FountainSettings

_LAUNCHES = 32_768
_LEAST_BURSTS = 1024
_LARGEST_BURST = 192
_MOST_STEPS = 400
# Work on this many particles at a time stays in the processor's cache.
_BLOCK = 16_384
_GOLDEN_RATIO = (5**0.5 - 1) / 2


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
    is_keyed: bool = False


def plan_for(settings: FountainSettings, keyed: Mapping[str, list[float]]) -> Plan:
    """Of the values that `keyed` settings take, the plan has those that give the longest flights.

    It then stays the same on every frame, and so does each particle's rhythm.
    """
    names = Plan.__annotations__.keys() - {"is_keyed"}
    plan = Plan(**{name: getattr(settings, name) for name in names})
    most = ("lift", "bounds", "shortest_life", "extra_life")
    longest: dict = {name: max(keyed[name]) for name in most if name in keyed}
    longest |= {name: min(keyed[name]) for name in ("spread", "gravity", "drag") if name in keyed}
    if "wind" in keyed:
        longest["wind"] = (0.0, 0.0)
    return replace(plan, **longest, is_keyed=True) if longest else plan


@dataclass(frozen=True)
class History:
    """What launches were like on each whole frame from `first`.

    `values` may hold "lift", "spread" and the start point's "x", "y" and "z"; the rest is as it is now.
    """

    first: int = 0
    values: Mapping[str, Array] = field(default_factory=dict)

    def at(self, numbers: Array) -> dict[str, Array]:
        """Each value, as a column, for launches at frame `numbers`."""
        return {
            name: np.interp(numbers - self.first, np.arange(len(table)), table).astype(np.float32)[:, None]
            for name, table in self.values.items()
        }


def _is_out(plan: Plan | FountainSettings, x: Array, y: Array, z: Array) -> Array:
    return (z < 0) | (x * x + y * y > plan.bounds**2)


@cached(32)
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


@dataclass(frozen=True, eq=False)
class _Schedule:
    periods: Array
    """For each burst, in seconds, as are `phases`, `firsts` and `choices`."""
    phases: Array
    firsts: Array
    """A life takes a run of `launches` that begins at one of the `choices` rows from this one."""
    choices: Array
    launches: Array
    """Rows of x and y over spread, z over lift, and the life's random number."""
    sizes: Array
    """For each particle of a burst."""


@cached(16)
def _schedule(plan: Plan, count: int, fps: float) -> _Schedule:
    size = min(-(-count // _LEAST_BURSTS), _LARGEST_BURST)
    bursts = np.arange(-(-count // size))
    launches, frames = _launches(plan, fps)
    filled = np.cumsum(frames)
    lengths = frames[np.searchsorted(filled, (bursts + 0.5) / len(bursts) * filled[-1])]
    kinds, kind_of = np.unique(lengths, return_inverse=True)
    starts: Array = np.searchsorted(frames, np.asarray(kinds), "left")
    ends: Array = np.searchsorted(frames, np.asarray(kinds), "right")
    # Each length's launches wrap round, so that a run may begin at any of them.
    runs = [
        np.resize(np.arange(start, end), end - start + size) for start, end in zip(starts, ends, strict=True)
    ]
    return _Schedule(
        lengths / fps,
        # Evenly spread phases keep the flow steady.
        (bursts * _GOLDEN_RATIO + uniforms(plan.seed, 0, -1, 1)[0]) % 1,
        np.cumsum([0, *map(len, runs)])[kind_of],
        (ends - starts)[kind_of],
        launches.T[np.concatenate(runs)],
        # Real spray has many small drops and a few large ones.
        (0.55 + 1.8 * ((np.arange(size) + 0.5) / size) ** 3).astype(np.float32),
    )


@cached(16)
def _velocities(schedule: _Schedule, spread: float, lift: float) -> Array:
    """Row i holds the velocities, flattened, of the run that begins at launch i."""
    velocities = schedule.launches[:, :3] * np.array([spread, spread, lift], np.float32)
    return sliding_window_view(velocities.ravel(), 3 * len(schedule.sizes))[::3]


def longest_flight(settings: FountainSettings, plan: Plan, instant: Instant, fps: float) -> float:
    """In frames: how far back a `History` must reach."""
    return float(instant.fitted(_schedule(plan, settings.count, fps).periods).max()) * fps


def spray(
    settings: FountainSettings,
    plan: Plan,
    instant: Instant,
    fps: float,
    history: History | None = None,
    memory: Array | None = None,
) -> tuple[Array, Array, Array]:
    """Positions (count, 3), radii, and ages as shares of each flight, in `memory` if that is given.

    Where settings are keyframed, a particle whose flight ends sooner than planned waits with no radius.
    """
    schedule, history = _schedule(plan, settings.count, fps), history or History()
    periods, fitted = schedule.periods, instant.fitted(schedule.periods)
    lives, shares = instant.cycles(periods, schedule.phases)
    draws = uniforms(settings.seed, np.arange(len(periods)), lives + 1, 1)[0]
    runs = schedule.firsts + (draws * schedule.choices).astype(np.intp)
    # A step-by-step loop shows a flight of n frames at ages 0 to n − 1.
    ages = np.minimum(np.maximum(shares * periods - 0.5 / fps, 0), periods - 1 / fps)
    if instant.shutter:
        ages = np.maximum(ages + instant.shutter * periods / fitted, 0)
    carried, fallen = (item.astype(np.float32)[:, None] for item in flight(ages, settings.drag, 1 / fps))
    at_launch = history.at(instant.held * fps - np.maximum(shares * fitted * fps - 0.5, 0))
    scales = [at_launch.get(name) for name in ("spread", "spread", "lift")]
    shifts = [fallen * pull if pull else None for pull in (*settings.wind, -settings.gravity)]
    velocities = _velocities(
        schedule, *(1.0 if name in at_launch else getattr(settings, name) for name in ("spread", "lift"))
    )

    shape = len(periods), len(schedule.sizes)
    total = shape[0] * shape[1]
    memory = new_memory(settings.count) if memory is None else memory
    positions = memory[: 3 * total].reshape(*shape, 3)
    radii, all_shares = memory[3 * total : 5 * total].reshape(2, *shape)
    shares = np.minimum(shares, 1 - 1e-7).astype(np.float32)[:, None]
    all_shares[:] = shares
    sizes = settings.size * (schedule.sizes if settings.look == "WATER" else np.ones(shape[1], np.float32))
    if has_steady_radii(settings, plan):
        radii = _steady_radii(sizes.tobytes(), shape[0])
    else:
        np.multiply(shares * (settings.end_size - 1) + 1, sizes, out=radii)

    for low in range(0, shape[0], _BLOCK // shape[1]):
        block = slice(low, low + _BLOCK // shape[1])
        points = positions[block]
        np.multiply(velocities[runs[block]], carried[block], out=points.reshape(len(points), -1))
        _update_axes(np.multiply, points, scales, block)
        _update_axes(np.add, points, shifts, block)
        if plan.is_keyed:
            spans = sliding_window_view(schedule.launches[:, 3], shape[1])[runs[block]]
            is_alive = ages[block, None] <= settings.shortest_life + settings.extra_life * spans
            radii[block] *= is_alive & ~_is_out(settings, *points.transpose(2, 0, 1))
            np.maximum(points[..., 2], 0, out=points[..., 2])
        _update_axes(np.add, points, [at_launch.get(name) for name in "xyz"], block)
    count = settings.count
    return positions.reshape(-1, 3)[:count], radii.ravel()[:count], all_shares.ravel()[:count]


def has_steady_radii(settings: FountainSettings, plan: Plan) -> bool:
    return settings.end_size == 1 and not plan.is_keyed


@cached(2)
def _steady_radii(sizes: bytes, bursts: int) -> Array:
    return np.tile(np.frombuffer(sizes, np.float32), bursts)


def new_memory(count: int) -> Array:
    """Room for `spray`. Using it again saves the cost of fresh pages, which exceeds that of the sums."""
    return np.empty(5 * (count + _LARGEST_BURST), np.float32)


def _update_axes(operation: np.ufunc, points: Array, operands: list[Array | None], block: slice) -> None:
    for axis, operand in enumerate(operands):
        if operand is not None:
            operation(points[..., axis], operand[block], out=points[..., axis])
