"""The shader's waves: normals for what the mesh lacks, and roughness for what a pixel cannot show.

No place needs more than four of the eight layers. So each of four slots shows a short layer near the camera,
and further out the one that is four steps longer. The way out is in octaves, as the mesh's detail is.
"""

import math

import numpy as np

from ....core.water.ripples import RATIO, TEXTURE_RANGE, WAVELENGTHS, WAVES_PER_TEXTURE
from ....core.water.spectrum import SeaState
from ...lib import units
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Node, Socket
from ...lib.stock import node_group
from . import uniforms

FOCUSING_LAYERS = (1, 2, 3)
_SLOTS = 4
# The mesh shows the waves longer than about 1.3 m times two to the power of its detail.
_OCTAVES = np.log2(WAVELENGTHS / 1.3)
_HALF_FADE = 0.8
_SWITCHES = _OCTAVES[_SLOTS:] - _HALF_FADE
# A slot is empty on both sides of its switch, as a table has only 256 entries.
_GAP, _FADE_OUT = 0.06, 0.9
_FIRST, _SPAN = -1.0, 10.0
# The finest layer is gone where its waves are this many pixels long, and by this many metres from the camera.
_LEAST_PIXELS, _FINEST_REACH = 1.6, 36.0
# The mean square slope of a layer over that of the ripples finer than any, and the share of those that shows.
_LAYER_VARIANCE = sum(SeaState.ripple_shares[:3]) / 3 / SeaState.ripple_shares[3]
_FINEST_SHARE = 0.3
_SEEN_LAYERS = 2.5


def _turned(graph: Graph, vector: Socket, angle: Socket) -> Socket:
    return graph.node("VectorRotate", {"Vector": vector, "Angle": angle}, rotation_type="Z_AXIS").out


def _weights(graph: Graph, at: Socket, pair: int, corners: list[tuple[list[float], list[float]]]) -> Node:
    """For the cosine and the sine of two slots, each going straight through (octaves, weights)."""
    own = corners[2 * pair : 2 * pair + 2]
    places = sorted({octave for octaves, _ in own for octave in octaves})
    rows = [[float(np.interp(place, *slot)) for slot in own for _ in range(2)] for place in places]
    return graph.table(at, [((place - _FIRST) / _SPAN, row) for place, row in zip(places, rows, strict=True)])


def _window(graph: Graph, detail: Socket) -> Socket:
    """How far out the slots are. A long lens sees fine rings from afar, and a lake is coarse nearby."""
    grazing = graph.shared("NewGeometry")["Incoming"].z.math("ABSOLUTE").math("MAXIMUM", 0.02)
    distance = units.in_metres(graph, graph.shared("CameraData")["View Distance"])
    pixel = uniforms.VIEW.read(graph).pixel_angle * grazing**-0.25
    by_pixel = pixel * (_LEAST_PIXELS / WAVELENGTHS[0] * 2 ** _SWITCHES[0])
    by_mesh = graph.math("POWER", 2.0, detail).math("MINIMUM", distance * (2 ** _SWITCHES[0] / _FINEST_REACH))
    return (distance * by_pixel).math("MAXIMUM", by_mesh).math("LOGARITHM", 2.0)


def _phasors(
    graph: Graph, window: Socket, mesh: Socket, strength: Socket, gain: Socket
) -> list[tuple[Socket, Socket]]:
    """Each slot's slope times the cosine, and the sine, of its phase."""
    short = [([switch - _FADE_OUT, switch - _GAP], [1.0, 0.0]) for switch in _SWITCHES]
    # Nearby, the mesh has most of the last of them.
    short[-1] = ([_OCTAVES[3] - _HALF_FADE, _OCTAVES[3] + _HALF_FADE, *short[-1][0]], [0.0, 1.0, 1.0, 0.0])
    long = [([switch + _GAP, switch + 2 * _HALF_FADE], [0.0, 1.0]) for switch in _SWITCHES]
    found = []
    for pair in range(2):
        near, far = (graph.uniform(uniforms.LAYERS[index].name) for index in (pair, pair + 2))
        fading, coming = _weights(graph, window, pair, short), _weights(graph, mesh, pair, long)
        three, fourth = (
            (near[value] * fading[weight]).scaled(strength, far[value] * coming[weight] * gain)
            for value, weight in (("Vector", "Color"), ("Alpha", "Alpha"))
        )
        found += [(three.x, three.y), (three.z, fourth)]
    return found


def _scales(graph: Graph, window: Socket) -> list[Socket]:
    tiles = 1 / (WAVELENGTHS * WAVES_PER_TEXTURE)
    rows = [
        ((start - _FIRST) / _SPAN, [tiles[slot + _SLOTS * (slot < switched)] for slot in range(_SLOTS)])
        for switched, start in enumerate([_FIRST, *_SWITCHES])
    ]
    table = graph.table(window, rows, steps=True)
    three = table["Color"]
    return [three.x, three.y, three.z, table["Alpha"]]


@node_group("Wave Scene Ripple Layer", version=2)
def _layer(graph: Graph, *words: str) -> None:
    """With the word "Cycles" it filters the texture, which in EEVEE would blur it."""
    image, at = texture("ripples.png", is_data=True), graph.input("Place", "Vector")
    sample = (
        graph.image(image, at) if words else graph.sharp_image(image, at, graph.input("Scatter", "Vector"))
    )
    # Red and green are the real part of the slope along X and Y; blue and alpha are the imaginary part.
    real = sample["Color"] - 0.5
    imaginary = graph.vector(real.z, sample["Alpha"] - 0.5)
    graph.output("Slope", real.scaled(graph.input("Cosine"), imaginary * graph.input("Sine")), "Vector")


@node_group("Wave Scene Ripples", version=3)
def ripples(graph: Graph, *words: str) -> None:
    """Outputs: the slope, and the mean square slope that is in it and that is too fine to be in it."""
    place, detail = graph.input("Place", "Vector"), graph.input("Detail")
    gain, strength = graph.input("Gain"), graph.input("Strength")
    view = uniforms.VIEW.read(graph)
    octave = _window(graph, detail)
    window, mesh = (at.scaled(1 / _SPAN, -_FIRST / _SPAN) for at in (octave, octave.math("MINIMUM", detail)))
    slots = list(zip(_scales(graph, window), _phasors(graph, window, mesh, strength, gain), strict=True))
    layer = _layer(*words)
    noise = (
        {}
        if words
        else {"Scatter": graph.node("TexWhiteNoise", {"Vector": place}, noise_dimensions="2D")["Color"]}
    )

    slopes = []
    for parity, heading in enumerate((view.even_heading, view.odd_heading)):
        downwind = _turned(graph, place, -heading)
        first, second = (
            graph.group(layer, {"Place": downwind * scale, "Cosine": cosine, "Sine": sine} | noise).out
            for scale, (cosine, sine) in slots[parity::2]
        )
        slopes.append(_turned(graph, first + second, heading))
    graph.output("Slope", (slopes[0] + slopes[1]) * (TEXTURE_RANGE, TEXTURE_RANGE, 0.0), "Vector")

    finest = view.finest_variance * strength * strength
    graph.output("Seen", finest * (_SEEN_LAYERS * _LAYER_VARIANCE))
    per_octave = _LAYER_VARIANCE / math.log2(RATIO)
    lost = octave.scaled(per_octave, _FINEST_SHARE - (_SWITCHES[0] - 1.0) * per_octave)
    graph.output(
        "Unseen", finest * lost.math("MAXIMUM", _FINEST_SHARE).math("MINIMUM", _SLOTS * _LAYER_VARIANCE)
    )
    # For the caustics, which must not read these uniforms again.
    graph.output("Heading", view.even_heading)
    graph.output("Pixel Angle", view.pixel_angle)
    for layer in FOCUSING_LAYERS:
        pair = uniforms.LAYERS[layer // 2].read(graph)
        graph.output(f"Phasor {layer}", pair.odd if layer % 2 else pair.even, "Vector")
