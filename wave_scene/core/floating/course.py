"""Where something under way has been, and how it moves now."""

import math
from functools import cached_property

import numpy as np

from ..arrays import GRAVITY, Array, smoothstep
from ..loops import recent_ticks

LEAST_SPEED, FULL_SPEED = 0.3, 1.5
# Faster than any boat: a cut to another place, which leaves no wake.
_MOST_SPEED = 90.0
# In beats. Older places are taken at fixed instants, so that they stay put from frame to frame.
_RECENT = np.array([0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3])
_HALF_BEAT, _WHOLE_BEAT, _EVEN_STEPS = 2, 4, 6
_HARDEST_TURN = 0.7 * GRAVITY
TRAIL_BEATS, _TICKS = 38.0, 56
_SHORTEST_BEAT, _LONGEST_BEAT = 0.6, 7.0


def beat_of(length: float) -> float:
    """The seconds in which water answers to a hull of this length. All its times scale with this."""
    return min(max(math.sqrt(length / GRAVITY), _SHORTEST_BEAT), _LONGEST_BEAT)


def ages_for(length: float, time: float, loop_seconds: float) -> Array:
    """How many seconds ago a `Course` needs its places."""
    beat = beat_of(length)
    interval = TRAIL_BEATS * beat / _TICKS
    # A loop that is shorter than one interval has no instant to offer.
    ticks = recent_ticks(time, interval, 2 * _TICKS, loop_seconds * (loop_seconds > interval))[1]
    is_wanted = (ticks > (_RECENT[-1] + 0.2) * beat) & (ticks < TRAIL_BEATS * beat + interval)
    return np.concatenate([_RECENT * beat, ticks[is_wanted]])


class Course:
    """`places` is the world (x, y) at each of `ages`.

    The speed and the turn are means over the last beat, so a corner in the keyframes gives no jump.
    """

    def __init__(self, length: float, ages: Array, places: Array) -> None:
        self.beat = beat_of(length)
        self.ages, self.places = ages, places
        self._steps = places[:-1] - places[1:]
        self._strides = np.hypot(*self._steps.T)
        is_cut = self._strides > _MOST_SPEED * np.diff(ages)
        if is_cut.any():
            cut = int(is_cut.argmax())
            self.places = places = np.vstack(
                [places[: cut + 1], np.tile(places[cut], (len(is_cut) - cut, 1))]
            )
            self._steps[cut:], self._strides[cut:] = 0, 0
        now, before, earlier = (complex(*places[index]) for index in (0, _HALF_BEAT, _WHOLE_BEAT))
        new, old, seconds = now - before, before - earlier, self.beat / 2
        bend = (new * old.conjugate()).imag / (abs(new) * abs(old) + (0.2 * LEAST_SPEED * seconds) ** 2)
        self.speed = abs(new) / seconds
        self.way: float = smoothstep(LEAST_SPEED, FULL_SPEED, self.speed)
        """From 0 at rest to 1 under way."""
        # One that has stopped still points the way that it came.
        gaps = now - (places[:, 0] + 1j * places[:, 1])
        came = complex(gaps[(np.abs(gaps) >= min(0.2 * length, np.abs(gaps).max())).argmax()]) or 1
        heading = new * complex(1, bend / 2) + came / abs(came) * LEAST_SPEED * seconds * (1 - self.way)
        heading = heading / abs(heading) if heading else 1
        self.direction = np.array([heading.real, heading.imag])
        steps = self._steps[:_EVEN_STEPS, 0] + 1j * self._steps[:_EVEN_STEPS, 1]
        swerves = (steps[:-1] * steps[1:].conjugate()).imag / (
            (np.abs(steps[1:]) + 1e-9) * (ages[1] - ages[0]) ** 2
        )
        self.turning = float(np.clip(swerves, -_HARDEST_TURN, _HARDEST_TURN).mean())
        """The acceleration to the left."""

    @cached_property
    def speeds(self) -> Array:
        """Over each step between two ages."""
        return self._strides / np.diff(self.ages)

    @property
    def has_moved(self) -> bool:
        return bool(self.speeds.max() > LEAST_SPEED)

    def mean_speeds(self, ages: Array) -> Array:
        """Over the way that it made around each age. The older, the longer that is."""
        halves = 0.5 * ages + 0.25 * self.beat
        ends = np.stack([ages - halves, ages + halves])
        way, weighted = (
            np.diff(np.interp(ends, self.ages, np.append(0, np.cumsum(values))), axis=0)[0]
            for values in (self._strides, self._strides * self.speeds)
        )
        return weighted / (way + 1e-9)

    def at(self, ages: Array) -> tuple[Array, Array]:
        """Places and velocities at recent `ages`, as complex numbers."""
        places = self.places[:, 0] + 1j * self.places[:, 1]
        velocities = (places[:-1] - places[1:]) / np.diff(self.ages)
        middles = (self.ages[:-1] + self.ages[1:]) / 2
        return (
            np.interp(ages, self.ages, places),
            np.interp(
                ages, np.append(0, middles), np.append(1.5 * velocities[0] - 0.5 * velocities[1], velocities)
            ),
        )
