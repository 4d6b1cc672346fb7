"""The net of light that ripples focus. Each of three ripple layers throws its own, in step with it."""

import math
from functools import partial, reduce
from operator import mul

from ....core.water.optics import CAUSTIC_PEAK, CAUSTIC_STEPS, CAUSTIC_WAVES, IOR
from ....core.water.ripples import WAVELENGTHS
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from .site import Site

# Contrast by the length of the way down, over the ripples' focal length: it builds up, and then washes out.
_CONTRASTS = ((0.0, 0.0), (0.35, 0.2), (0.9, 0.95), (1.5, 0.85), (3.0, 0.3), (6.0, 0.0))
# Light focuses where it has strayed by this share of a wavelength.
_FOCAL_STRAY = 0.075
# Each layer lies at its own angle to the wind, so that their repeats never line up.
_TURNS = {1: 0.7, 2: -0.3, 3: 0.15}
# The sun's disc blurs the finest net.
_SHARPNESS = {1: 0.55, 2: 1.0, 3: 1.0}
# A net too fine for the picture would only be noise.
_PIXELS_PER_WAVE = (2.0, 7.0)
# A slow swirl keeps one layer's repeats apart: its waves to a tile, and its reach in tiles.
_SWIRL, _SWIRL_REACH = (0.37, 0.29), 0.11


@node_group("Wave Scene Caustic Layer")
def _layer(graph: Graph, *words: str) -> None:
    """With the word "Cycles" it filters the texture. EEVEE's mipmaps would hatch it."""
    site = Site(graph)
    step = (site.phasor.y.math("ARCTAN2", site.phasor.x) * (CAUSTIC_STEPS / math.tau)).math("ROUND")
    turned = {"Vector": site.place / (site.wavelength * CAUSTIC_WAVES), "Angle": site.turn - site.heading}
    at = graph.node("VectorRotate", turned, rotation_type="Z_AXIS").out
    at = (
        (graph.vector(at.y, at.x) * (math.tau * _SWIRL[0], math.tau * _SWIRL[1], 0.0))
        .math("SINE")
        .scaled(_SWIRL_REACH, at)
    )
    at = step.scaled((0.0, 1.0, 0.0), at) * (1.0, 1 / CAUSTIC_STEPS, 0.0)
    root = graph.image(
        texture("caustics.png", is_data=True), at, interpolation="Linear" if words else "Closest"
    )["Color"].x
    farthest = _CONTRASTS[-1][0]
    focus = (
        site.way * site.phasor.math("LENGTH") * ((1 - 1 / IOR) / _FOCAL_STRAY / farthest / site.wavelength)
    )
    strength = graph.table(focus, [(place / farthest, [value] * 4) for place, value in _CONTRASTS])["Alpha"]
    shown = (site.wavelength / site.footprint).remap(*_PIXELS_PER_WAVE)
    graph.output(
        "Light", (root * root).scaled(CAUSTIC_PEAK, -1.0).scaled(strength * site.contrast * shown, 1.0)
    )


def net(
    site: Site, place: Socket, way: Socket, contrast: Socket, layers: tuple[int, ...], *words: str
) -> Socket:
    """Brightness over the mean, `way` metres along the light from where it entered the water at `place`."""
    shared = {"place": place, "way": way, "footprint": site.distance * site.pixel_angle}
    nets = (
        site.nested(
            partial(_layer, *words),
            phasor=getattr(site, f"phasor_{layer}"),
            wavelength=WAVELENGTHS[layer],
            turn=_TURNS[layer],
            contrast=contrast * _SHARPNESS[layer],
            **shared,
        ).out
        for layer in layers
    )
    return reduce(mul, nets)


def bent_ray(direction: Socket) -> Socket:
    """The unit vector under flat water, and upwards, of one above it."""
    graph, level = direction.graph, direction * (1 / IOR, 1 / IOR, 0.0)
    return level + graph.vector(0.0, 0.0, (1.0 - level.dot(level)).math("SQRT"))
