"""What a hull does to the water around it: rings, foam, and no water inside."""

import zlib

import numpy as np

from ..arrays import GRAVITY, Array, Bilinear, singles, smoothstep
from ..cache import cached
from ..loops import looped_frequency
from ..water.layout import Layout
from ..water.sea import FAR_FROM_HULLS, TOUCHING, Sea, Sheet
from .body import OUTLINE_LAYERS, OUTLINE_PAD, turned
from .vessel import Vessel
from .wave_response import Fleet, FloaterBatch, Poses

# How far the keel is below the lowest outline. Each metre under it counts as several to the side.
_KEEL_LAYERS, _CLEARANCE = 0.4, 6.0
# In a breaker: the metres of slip that take a vertex from a hull, and the width and the foam of its collar.
_SLIPPING, _BREAKER_COLLAR, _BREAKER_FOAM = (0.1, 0.6), 0.8, 0.6
# A vertex is never further from its rest than this many times the greatest slip.
_FURTHEST_SLIP = 1.6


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
    """To the side of each point's owner, or of one for all; negative inside. `offsets` are from its pivot."""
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
    under = np.minimum(cells[2] + _KEEL_LAYERS, 0) * (step[2] * _CLEARANCE).take(owners)
    return distance + np.sqrt(beyond[0] ** 2 + beyond[1] ** 2) - under


def pose(vessel: Vessel, batch: FloaterBatch, poses: Poses, index: int) -> None:
    """Tell a vessel where its hull is."""

    def distances(points: Array) -> Array:
        return _distances(batch.bodies, poses.turns, np.array([index]), points - singles(poses.pivots[index]))

    east, north, up = turned(poses.turns[index], batch.bodies.rest[index, 2]).tolist()
    vessel.distances, vessel.is_hollow = distances, bool(batch.bodies.hollow[index])
    vessel.deck = (float(poses.pivots[index, 2]), -east / up, -north / up) if up > 0.5 else None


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
        length, (waves, wash, _) = self.wavelengths[owners], batch.stirs[owners].T
        height = (1 - outside / (0.8 * margin[owners])) ** 2 * np.clip(length / spacing - 2.5, 0, 1) * length
        is_ringed = height > 0
        self.ring_owners, self.ring_vertices = owners[is_ringed], vertices[is_ringed].astype(np.intp)
        self.ring_heights = (0.02 * height * waves)[is_ringed].astype(np.float32)
        self.ring_phases = (2 * np.pi * outside / length)[is_ringed].astype(np.float32)

        collar = (1 - outside / (0.3 * length + 0.15)) * np.minimum(length / spacing * 0.5, 1) * wash
        self.collar_vertices, self.collar = vertices[collar > 0], collar[collar > 0].astype(np.float32)
        self.collar_owners = owners[collar > 0]
        self.distance = np.full(len(layout.rest), FAR_FROM_HULLS, np.float32)
        is_hollow = bodies.hollow[owners]
        np.minimum.at(
            self.distance, vertices[~is_hollow], singles(np.maximum(distance, TOUCHING)[~is_hollow])
        )
        self.hollow = owners[is_hollow], vertices[is_hollow], spacing[is_hollow]
        self.name = repr([zlib.crc32(values) for values in (vertices, distance, collar)])


_surroundings = cached(3)(_Surroundings)


def disturb(sheet: Sheet, layout: Layout, sea: Sea, batch: FloaterBatch, poses: Poses, ways: Array) -> None:
    """`ways` is each body's `Course.way`. One under way has a bow wave in place of rings and a collar."""
    bodies, height = batch.bodies, sea.state.significant_height
    is_wetted = ~bodies.sinks & (poses.is_afloat | (poses.pivots[:, 2] - bodies.draft < sea.level))
    if sheet.curl is not None:
        _meet_breakers(sheet, sheet.curl, layout, batch, poses, is_wetted)
    is_wetted &= ways < 1
    if not is_wetted.any():
        return
    near, is_still = _surroundings(layout, batch, is_wetted.tobytes()), not ways.any()
    liveliness = 0.35 + 0.65 * min(height, 1.0)
    frequency = looped_frequency(np.sqrt(2 * np.pi * GRAVITY / near.wavelengths), sea.state.loop_seconds)
    phase, stillness = singles(frequency * sea.time % (2 * np.pi)), singles(1 - ways)
    lift = np.cos(near.ring_phases - phase.take(near.ring_owners)) * near.ring_heights * liveliness
    sheet.lift(near.ring_vertices, lift if is_still else lift * stillness.take(near.ring_owners))
    is_alone = is_still and sheet.churn is None
    collar = near.collar * (0.7 * liveliness - 0.12) * stillness.take(near.collar_owners)
    if sheet.curl is not None:
        collar *= 1 - _slipped(sheet.curl[near.collar_vertices])
    sheet.add_churn(near.collar_vertices, collar)
    sheet.churn_source = f"{near.name} {liveliness}" if is_alone else ""

    if sheet.hull_distance is None:
        sheet.hull_distance, sheet.hull_source = near.distance, near.name
    else:
        sheet.hull_distance, sheet.hull_source = np.minimum(sheet.hull_distance, near.distance), ""
    owners, vertices, spacing = near.hollow
    if len(vertices):
        distance = _distances(bodies, poses.turns, owners, sheet.positions[vertices] - poses.pivots[owners])
        keep_out(sheet, vertices, distance, spacing, bodies.draft[owners])


def _slipped(curl: Array) -> Array:
    """1 where a breaker has drawn vertices away from the water that floaters drift with."""
    share: Array = smoothstep(*_SLIPPING, np.abs(curl[:, 0]) + np.abs(curl[:, 1]))
    return share


def _meet_breakers(
    sheet: Sheet, curl: Array, layout: Layout, batch: FloaterBatch, poses: Poses, is_wetted: Array
) -> None:
    """There a hull's vertices are found by where they are, and not by where they rest."""
    bodies, wetted = batch.bodies, np.flatnonzero(is_wetted)
    reaches = bodies.radius[wetted] + _BREAKER_COLLAR
    searched = reaches + _FURTHEST_SLIP * max(curl.max(), -curl.min())
    owners, vertices = layout.within(poses.pivots[wetted, :2], np.stack([searched, searched], axis=1))
    offsets, share = sheet.positions[vertices] - poses.pivots[wetted[owners]], _slipped(curl[vertices])
    is_near = (share > 0) & (np.abs(offsets[:, :2]).max(axis=1) < reaches[owners])
    if not is_near.any():
        return
    owners, vertices = wetted[owners[is_near]], vertices[is_near]
    distances = _distances(bodies, poses.turns, owners, offsets[is_near])
    collar = (1 - np.maximum(distances, 0) / _BREAKER_COLLAR) * batch.stirs[owners, 1] * share[is_near]
    sheet.add_churn(vertices, _BREAKER_FOAM * np.maximum(collar, 0))
    is_hollow = bodies.hollow[owners]
    sheet.add_hull(vertices[is_hollow], distances[is_hollow])


def keep_out(sheet: Sheet, vertices: Array, distances: Array, spacing: Array, drafts: Array | float) -> None:
    """The shader cuts the water along a hollow hull's side; further in, it goes under the floor."""
    sheet.add_hull(vertices, distances)
    sheet.lift(vertices, smoothstep(0.0, -1.5, distances / spacing + 0.5) * -(1.2 * drafts + 0.1))
