"""What a hull does to the water around it: rings, foam, and no water inside."""

import zlib

import numpy as np

from ..arrays import GRAVITY, Array, Bilinear, smoothstep
from ..cache import cached
from ..loops import looped_frequency
from ..water.layout import Layout
from ..water.sea import Sea, Sheet
from .body import OUTLINE_LAYERS, OUTLINE_PAD
from .wave_response import Fleet, FloaterBatch, Poses

# The distance to a hull that vertices far from any have.
FAR = 4.0
# A solid hull needs no cut, which begins at 0.
_TOUCHING = 0.02


@cached(8)
def _constants(bodies: Fleet) -> Array:
    """(2, 3, bodies): the steps and the shifts from a hull's axes to its outlines' cells and layers."""
    rows = []
    for body in bodies.bodies:
        low, high = body.layer_heights
        step = np.append(body.cell, (high - low) / (OUTLINE_LAYERS - 1))
        first = np.append(body.origin + (0.5 - OUTLINE_PAD) * body.cell, low)
        rows.append([step, (body.pivot - first) / step])
    return np.array(rows, np.float32).transpose(1, 2, 0)


def _distances(bodies: Fleet, turns: Array, owners: Array, offsets: Array) -> Array:
    """To the side of each point's owner, negative inside. `offsets` is (points, 3), from its pivot."""
    step, shift = _constants(bodies)
    to_cells = (turns.transpose(2, 1, 0) / step[:, None]).astype(np.float32)
    cells = np.einsum("ijp,pj->ip", to_cells.take(owners, axis=2), offsets.astype(np.float32))
    cells += shift.take(owners, axis=1)
    stack, first_layers = bodies.outlines
    beyond = (cells[:2] - np.clip(cells[:2], 0, stack.shape[-1] - 1)) * step[:2].take(owners, axis=1)
    layer = np.clip(cells[2], 0, OUTLINE_LAYERS - 1.001)
    sample, below = (
        Bilinear(cells[0], cells[1], stack.shape[1:]),
        layer.astype(np.intp) + first_layers[owners],
    )
    distance = sample(stack, below)
    distance += (sample(stack, below + 1) - distance) * (layer - np.floor(layer))
    return distance + np.sqrt(beyond[0] ** 2 + beyond[1] ** 2)


class _Surroundings:
    """The vertices near each body, found in still water: a floater and its rings drift with the waves."""

    def __init__(self, layout: Layout, batch: FloaterBatch, wetted: bytes) -> None:
        bodies = batch.bodies
        margin = np.clip(1.0 + 1.6 * bodies.radius, 1.2, 8.0)
        reach = (bodies.radius + margin) * np.frombuffer(wetted, bool)
        owners, vertices = layout.within(batch.places, np.stack([reach, reach], axis=1))
        offsets = layout.flat[vertices] - np.pad(batch.places, ((0, 0), (0, 1)))[owners]
        distance = _distances(bodies, batch.rest_turns, owners, offsets)
        is_near = (distance < 0.8 * margin[owners]) & (reach[owners] > 0)
        owners, vertices, distance = owners[is_near], vertices[is_near], distance[is_near]
        spacing, outside = layout.spacing(vertices), np.maximum(distance, 0)

        self.wavelengths = np.clip(2.4 * bodies.half_size.min(axis=1), 1.1, 5.0)
        length, strength = self.wavelengths[owners], batch.wakes[owners]
        height = (1 - outside / (0.8 * margin[owners])) ** 2 * np.clip(length / spacing - 2.5, 0, 1) * length
        is_ringed = height > 0
        self.ring_owners, self.ring_slots = owners[is_ringed], vertices[is_ringed].astype(np.intp) * 3 + 2
        self.ring_heights = (0.02 * height * strength)[is_ringed].astype(np.float32)
        self.ring_phases = (2 * np.pi * outside / length)[is_ringed].astype(np.float32)

        collar = (1 - outside / (0.3 * length + 0.15)) * np.minimum(length / spacing * 0.5, 1) * strength
        self.collar_vertices, self.collar = vertices[collar > 0], collar[collar > 0].astype(np.float32)
        self.distance = np.full(len(layout.rest), FAR, np.float32)
        np.minimum.at(self.distance, vertices, np.maximum(distance, _TOUCHING).astype(np.float32))
        is_hollow = np.array([body.hollow for body in bodies.bodies])[owners]
        self.hollow = owners[is_hollow], vertices[is_hollow], spacing[is_hollow]
        self.name = repr([zlib.crc32(values) for values in (vertices, distance, collar)])


_surroundings = cached(3)(_Surroundings)


def disturb(sheet: Sheet, layout: Layout, sea: Sea, batch: FloaterBatch, poses: Poses) -> None:
    bodies, height = batch.bodies, sea.state.significant_height
    is_wetted = ~bodies.sinks & (poses.is_afloat | (poses.pivots[:, 2] - bodies.draft < sea.level))
    near = _surroundings(layout, batch, is_wetted.tobytes())
    liveliness = 0.35 + 0.65 * min(height, 1.0)
    frequency = looped_frequency(np.sqrt(2 * np.pi * GRAVITY / near.wavelengths), sea.state.loop_seconds)
    phase = (frequency * sea.time % (2 * np.pi)).astype(np.float32)
    lift = np.cos(near.ring_phases - phase.take(near.ring_owners)) * near.ring_heights * liveliness
    np.add.at(sheet.positions.ravel(), near.ring_slots, lift)
    is_alone = sheet.churn is None
    sheet.add_churn(near.collar_vertices, near.collar * (0.7 * liveliness - 0.12))
    sheet.churn_source = f"{near.name} {liveliness}" if is_alone else ""

    owners, vertices, spacing = near.hollow
    sheet.hull_distance, sheet.hull_source = near.distance, "" if len(vertices) else near.name
    if len(vertices):
        # The shader cuts the water along the hull's side as it is now; further in, it goes under the floor.
        distance = _distances(bodies, poses.turns, owners, sheet.positions[vertices] - poses.pivots[owners])
        sheet.hull_distance = near.distance.copy()
        sheet.hull_distance[vertices] = FAR
        np.minimum.at(sheet.hull_distance, vertices, distance)
        dip = smoothstep(0.0, -1.5, distance / spacing + 0.5) * (1.2 * bodies.draft[owners] + 0.1)
        sheet.positions[vertices, 2] -= dip
