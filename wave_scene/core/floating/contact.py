"""What a hull does to the water around it: rings, foam, and no water inside."""

from functools import lru_cache

import numpy as np

from ..arrays import GRAVITY, Array, Bilinear, smoothstep
from ..loops import looped_frequency
from ..water.layout import Layout
from ..water.sea import Sea, Sheet
from .body import OUTLINE_LAYERS, OUTLINE_PAD
from .riding import Course, Fleet, Poses

# The distance to a hull that vertices far from any have.
FAR = 4.0


@lru_cache(maxsize=8)
def _constants(bodies: Fleet) -> Array:
    """(7, bodies): the steps and shifts from a hull's axes to its outlines' cells; whether it is hollow."""
    rows = []
    for body in bodies.bodies:
        low, high = body.layer_heights
        step = np.append(body.cell, (high - low) / (OUTLINE_LAYERS - 1))
        first = np.append(body.origin + (0.5 - OUTLINE_PAD) * body.cell, low)
        rows.append([*step, *((body.pivot - first) / step), body.hollow])
    return np.array(rows).T


@lru_cache(maxsize=4)
def _surroundings(layout: Layout, boxes: bytes) -> tuple[Array, Array, Array]:
    """For moored floaters and a still camera this is the same on every frame."""
    x, y, reach = np.frombuffer(boxes).reshape(3, -1)
    owners, vertices = layout.within(np.stack([x, y], axis=1), np.stack([reach, reach], axis=1))
    rest = layout.rest[vertices]
    is_near = np.hypot(rest[:, 0] - x[owners], rest[:, 1] - y[owners]) < reach[owners]
    return owners[is_near], vertices[is_near], layout.spacing(vertices[is_near])


def disturb(sheet: Sheet, layout: Layout, sea: Sea, course: Course, poses: Poses) -> None:
    bodies = course.bodies
    margin = np.clip(1.0 + 1.6 * bodies.radius, 1.2, 8.0)
    is_afloat = ~bodies.sinks & (
        poses.pivots[:, 2] - bodies.draft < sea.level + sea.state.significant_height + 0.1
    )
    reach = np.where(is_afloat, bodies.radius + margin, 0)
    owners, vertices, spacing = _surroundings(layout, np.vstack([course.places.T, reach]).tobytes())
    if not len(vertices):
        return
    counts = np.bincount(owners, minlength=len(reach))

    def each(values: Array) -> Array:
        return np.repeat(values.astype(np.float32), counts, axis=-1)

    constants = _constants(bodies)
    step, shift, hollow = constants[:3], constants[3:6], constants[6]
    offsets = sheet.positions.take(vertices, axis=0).T - each(poses.pivots.T)
    column, row, layer = (each(poses.turns.transpose(2, 1, 0) / step[:, None]) * offsets).sum(axis=1) + each(
        shift
    )
    stack, first_layers = bodies.outlines
    last = stack.shape[-1] - 1
    beyond = [
        (cells - np.clip(cells, 0, last)) * size
        for cells, size in zip((column, row), each(step[:2]), strict=True)
    ]
    layer = np.clip(layer, 0, OUTLINE_LAYERS - 1.001)
    below = layer.astype(np.intp)
    sample, index = Bilinear(column, row, stack.shape[1:]), below + np.repeat(first_layers, counts)
    distance = sample(stack, index)
    distance += (sample(stack, index + 1) - distance) * (layer - np.floor(layer))
    distance += np.sqrt(beyond[0] ** 2 + beyond[1] ** 2)

    liveliness = course.wakes * (0.35 + 0.65 * min(sea.state.significant_height, 1.0))
    wavelength = np.clip(2.4 * bodies.half_size.min(axis=1), 1.1, 5.0)
    frequency = looped_frequency(np.sqrt(2 * np.pi * GRAVITY / wavelength), sea.state.loop_seconds)
    length, phase, fading, lively, is_hollow, draft = each(
        np.stack(
            [
                wavelength,
                frequency * sea.time % (2 * np.pi),
                1 / (0.8 * margin),
                liveliness,
                hollow,
                bodies.draft,
            ]
        )
    )
    outside = np.maximum(distance, 0)
    near = np.maximum(1 - outside * fading, 0) ** 2 * lively
    ring = np.cos(outside * np.float32(2 * np.pi) / length - phase)
    lift = ring * near * np.clip(length / spacing - 2.5, 0, 1) * length * 0.02
    if hollow.any():
        # The shader cuts along the hull's side; further in, the water also goes under its floor.
        lift -= is_hollow * smoothstep(0.0, -1.5, distance / spacing + 0.5) * (1.2 * draft + 0.1)
    np.add.at(sheet.positions.ravel(), vertices * 3 + 2, lift)

    collar = np.maximum(1 - outside / (0.3 * length + 0.15), 0)
    sheet.add_churn(vertices, collar * lively * (0.55 + 0.12 * ring) * np.minimum(length / spacing * 0.5, 1))
    sheet.hull_distance = np.full(len(sheet.positions), FAR, np.float32)
    np.minimum.at(sheet.hull_distance, vertices, np.maximum(distance, 0.02 - FAR * is_hollow))
