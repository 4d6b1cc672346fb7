"""The net of light that ripples focus. Each of three ripple layers throws its own, in step with it."""

import math
from typing import Any

from ....core.water.optics import CAUSTIC_PEAK, CAUSTIC_STEPS, CAUSTIC_WAVES, IOR
from ....core.water.ripples import WAVELENGTHS
from ...lib.datablocks import texture
from ...lib.nodes import Node, Socket
from .detail import FOCUSING_LAYERS

# Contrast by the length of the way down, over the ripples' focal length: it builds up, and then washes out.
_CONTRASTS = ((0.0, 0.0), (0.35, 0.2), (0.9, 0.95), (1.5, 0.85), (3.0, 0.3), (6.0, 0.0))
# Light focuses where it has strayed by this share of a wavelength.
_FOCAL_STRAY = 0.075
# Each layer lies at its own angle to the wind, so that their repeats never line up.
_TURNS = {1: 0.7, 2: -0.3, 3: 0.15}


def net(
    ripple: Node,
    place: Socket,
    metres: Socket,
    contrast: Any,
    layers: tuple[int, ...] = FOCUSING_LAYERS,
    **lookup: str,
) -> Socket:
    """Brightness over the mean, `metres` along the light from where it entered the water at `place`."""
    graph, image, heading = ripple.graph, texture("caustics.png", is_data=True), ripple["Heading"]
    farthest = _CONTRASTS[-1][0]
    by_focus = [(focus / farthest, [value] * 4) for focus, value in _CONTRASTS]
    total: Any = 1.0
    for layer in layers:
        phasor, wavelength = ripple[f"Phasor {layer}"], float(WAVELENGTHS[layer])
        step = (phasor.y.math("ARCTAN2", phasor.x) * (CAUSTIC_STEPS / math.tau)).math("ROUND")
        tile = wavelength * CAUSTIC_WAVES
        mapping = {
            "Vector": place,
            "Rotation": graph.vector(0.0, 0.0, _TURNS[layer] - heading),
        }
        at = graph.node("Mapping", mapping, vector_type="VECTOR").out
        at = at.scaled((1 / tile, 1 / tile / CAUSTIC_STEPS, 0.0), step * (0.0, 1 / CAUSTIC_STEPS, 0.0))
        root = graph.image(image, at, **lookup)["Color"].x
        focus = metres * phasor.math("LENGTH") * ((1 - 1 / IOR) / (_FOCAL_STRAY * wavelength) / farthest)
        strength = graph.table(focus, by_focus)["Alpha"] * contrast
        light = (root * root).scaled(CAUSTIC_PEAK, -1.0).scaled(strength, 1.0)
        total = light * total if layer != layers[0] else light
    return total


def bent_ray(direction: Socket) -> Socket:
    """The unit vector under flat water, and upwards, of one above it."""
    graph, level = direction.graph, direction * (1 / IOR, 1 / IOR, 0.0)
    return level + graph.vector(0.0, 0.0, (1.0 - level.dot(level)).math("SQRT"))
