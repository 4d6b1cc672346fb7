"""The shader's waves: normals for what the mesh lacks, and roughness for what a pixel cannot show."""

import math

from ....core.water.ripples import TEXTURE_RANGE, WAVELENGTHS, WAVES_PER_TEXTURE
from ...lib import units
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from . import uniforms

# Ripples this short go on where the shore has stilled longer waves.
_LONGEST_IN_SHALLOWS = 6.0


def _turned(graph: Graph, vector: Socket, angle: Socket) -> Socket:
    return graph.node("VectorRotate", {"Vector": vector, "Angle": angle}, rotation_type="Z_AXIS").out


@node_group("Wave Scene Ripple Layer")
def _layer(graph: Graph) -> None:
    place, wavelength = graph.input("Place", "Vector"), graph.input("Wavelength")
    phasor, needed = graph.input("Phasor", "Vector"), graph.input("Needed")
    footprint = graph.input("Footprint")
    at = place / (wavelength * WAVES_PER_TEXTURE)
    sample = graph.sharp_image(texture("ripples.png", is_data=True), at, graph.input("Scatter", "Vector"))
    # Red and green are the real part of the slope along X and Y; blue and alpha are the imaginary part.
    real = (sample["Color"] - 0.5) * (1.0, 1.0, 0.0)
    imaginary = graph.vector(sample["Color"].z, sample["Alpha"], 0.5) - 0.5
    seen = (wavelength / footprint).remap(1.5, 4.0)
    slope = (real * phasor.x + imaginary * phasor.y) * (seen * needed * TEXTURE_RANGE)
    variance = phasor.math("DOT_PRODUCT", phasor) * needed * needed
    graph.output("Slope", slope, "Vector")
    graph.output("Variance", graph.vector(variance, variance * seen * seen), "Vector")


@node_group("Wave Scene Ripples", version=2)
def ripples(graph: Graph) -> None:
    """Outputs: the slope, and the mean square slope that is in it and that is too fine to be in it."""
    place, detail = graph.input("Place", "Vector"), graph.input("Detail")
    gain, strength = graph.input("Gain"), graph.input("Strength")
    view = uniforms.VIEW.read(graph)
    grazing = graph.node("NewGeometry")["Incoming"].z.math("ABSOLUTE").math("MAXIMUM", 0.02)
    distance = units.in_metres(graph, graph.node("CameraData")["View Distance"])
    footprint = distance * view.pixel_angle / grazing**0.25

    scatter = graph.node("TexWhiteNoise", {"Vector": place}, noise_dimensions="2D")["Color"]
    pairs = [uniform.read(graph) for uniform in uniforms.LAYERS]
    slopes, variances = [], []
    for parity, heading in enumerate((view.even_heading, view.odd_heading)):
        downwind, own_slopes = _turned(graph, place, -heading), []
        for pair, wavelength in zip(pairs, WAVELENGTHS[parity::2].tolist(), strict=True):
            is_ripple = wavelength < _LONGEST_IN_SHALLOWS
            # The mesh shows the waves longer than about 1.3 m times two to the power of its detail.
            octave = math.log2(wavelength / 1.3)
            missing = detail.remap(octave - 0.8, octave + 0.8)
            if wavelength < 0.7:
                needed = strength
            elif is_ripple:
                needed = missing.math("MAXIMUM", (1.0 - gain) * 0.45) * strength
            else:
                needed = missing * gain
            phasor = pair.odd if parity else pair.even
            inputs = {"Place": downwind, "Wavelength": wavelength, "Phasor": phasor, "Needed": needed}
            layer = graph.group(_layer(), inputs | {"Footprint": footprint, "Scatter": scatter})
            own_slopes.append(layer["Slope"])
            variances.append(layer["Variance"])
        slopes.append(_turned(graph, sum(own_slopes[1:], own_slopes[0]), heading))
    variance = sum(variances[1:], variances[0])
    graph.output("Slope", slopes[0] + slopes[1], "Vector")
    graph.output("Seen", variance.y)
    graph.output("Unseen", variance.x - variance.y + view.finest_variance * strength * strength * 0.3)
