"""How a hull under way rides the sea: it meets each wave at the frequency ω − k · v."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..water.components import components
from ..water.sea import Sea
from .vessel import Vessel
from .wave_response import FloaterBatch, Motion, near_land, on_open_sea

# The water that a bow meets is taken this far towards the stem.
_SHOULDER = 0.8


def on_ocean(batch: FloaterBatch, sea: Sea, vessels: Mapping[int, Vessel]) -> Motion:
    """`vessels` are those that move, by index. They gain their `bow_motion`."""
    count = len(batch.places)
    if sum(vessel.course.way == 1 for vessel in vessels.values()) == count:
        motion = Motion(np.zeros((count, 2)), np.zeros((3, count)))
    else:
        motion = on_open_sea(batch, sea)
    for index, vessel in vessels.items():
        swing, vessel.bow_motion = _ride(batch, index, vessel, sea)
        motion.swing[:, index] += (swing - motion.swing[:, index]) * vessel.course.way
        motion.drift[index] *= 1 - vessel.course.way
    return near_land(batch, sea, motion)


def _ride(batch: FloaterBatch, index: int, vessel: Vessel, sea: Sea) -> tuple[Array, Array]:
    """The hull's heave and its own two slopes in the open sea, and `Vessel.bow_motion`."""
    waves, bodies, course = components(sea.state), batch.bodies, vessel.course
    (cosine, sine), (east, north) = batch.headings[index].tolist(), course.direction.tolist()
    along_x, along_y = waves.wave_vectors
    own = np.stack([along_x * cosine + along_y * sine, along_y * cosine - along_x * sine])
    ahead = along_x * east + along_y * north
    met = waves.frequencies - ahead * course.speed
    length, beam = bodies.half_size[index].tolist()
    felt = np.exp(((own[0] * length) ** 2 + (own[1] * beam) ** 2) * np.float32(-1 / 6))
    # Here phases fall as time passes, so a lag has the other sign.
    response = bodies.response(-waves.frequencies, np.hypot(*own), -met, index)[:, 0] * felt
    response[1:] *= 1j * own

    x, y = batch.places[index, :, None]
    angles = waves.angles(x, y, np.array([sea.time]))[0]
    swing = ((response.real * np.cos(angles) - response.imag * np.sin(angles)) * waves.amplitudes).sum(axis=1)
    reach = _SHOULDER * vessel.lines.ahead
    pitch = response[1] * (east * cosine + north * sine) + response[2] * (north * cosine - east * sine)
    lead = ahead * reach
    return swing, (np.cos(lead) + 1j * np.sin(lead) - response[0] - pitch * reach) * (-1j * met)
