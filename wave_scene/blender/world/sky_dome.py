"""The colour of the cloudless sky, which the world and the haze share."""

from ...core.sky.light import LEVEL_KNEE, TERMS
from ..lib.nodes import Graph, Socket
from ..lib.stock import node_group
from ..lib.uniforms import Uniform
from . import sky_uniforms
from .sky_uniforms import driven


def _dome(graph: Graph, direction: Socket, terms: int) -> Socket:
    """At the horizon only the first term of each polynomial counts."""
    level = direction.z * (1 + LEVEL_KNEE) / (direction.z + LEVEL_KNEE) if terms > 1 else None

    def polynomial(coefficients: tuple[Uniform, ...]) -> Socket:
        total = driven(graph, coefficients[terms - 1]).root
        for coefficient in reversed(coefficients[: terms - 1]):
            total = total.math("MULTIPLY_ADD", level, driven(graph, coefficient).root)
        return total

    def fourth_power(root: Socket) -> Socket:
        square = root * root
        return square * square

    sunward, far_side, glow = map(polynomial, sky_uniforms.DOME)
    sun = driven(graph, sky_uniforms.SUN).direction
    facing = direction.math("DOT_PRODUCT", (sun * (1.0, 1.0, 0.0)).math("NORMALIZE"))
    sky = graph.mix(facing.remap(-1.0, 1.0) ** 4.0, far_side, sunward)
    # The broad forward lobe of haze, and the tight aureole within it.
    away = 1.0 - direction.math("DOT_PRODUCT", sun)
    lobes = (0.06 / (away + 0.06)) ** 1.5 + 0.003 / (away + 0.0012)
    return fourth_power(glow).math("MULTIPLY_ADD", lobes, fourth_power(sky))


@node_group("Wave Scene Clear Sky")
def clear_sky(graph: Graph) -> None:
    """For a unit View that does not point down."""
    graph.output("Color", _dome(graph, graph.input("View", "Vector"), TERMS), "Color")


@node_group("Wave Scene Horizon")
def horizon(graph: Graph) -> None:
    """The sky at the horizon, above or below View."""
    level = (graph.input("View", "Vector") * (1.0, 1.0, 0.0)).math("NORMALIZE")
    graph.output("Color", _dome(graph, level, 1), "Color")
