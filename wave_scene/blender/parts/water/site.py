"""What the ocean's shaders know of the point that they shade. Each value is made once, when first asked for."""

from functools import cached_property

from ...lib import units
from ...lib.nodes import Graph, Node, Socket
from ...world.wetness import bed_in_sight
from . import attributes, body, object_color, uniforms
from .foam import foam_cover, foam_texture

# How far the pattern of gusts bends the other textures, which hides their repeat.
_GUST_TILE, _BEND = 1370.0, (19.0, 23.0, 0.0)
_VEILING_DEPTH = 18.0


class Site:
    """Its attributes are the inputs of the ocean's group, in the order that saved files have them."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.geometry, self.ray = graph.shared("NewGeometry"), graph.shared("LightPath")
        self.sea = uniforms.SEA.read(graph)
        self.water = object_color.read(graph)
        self.bed_color = graph.input(
            "Bed Color", "Color", (0.4, 0.47, 0.42), description="The floor, and what EEVEE cannot trace"
        )
        self.glow_color = graph.input(
            "Glow Color", "Color", (0.035, 0.42, 0.33), description="Crests lit from behind"
        )
        self.ripples = graph.input(
            "Ripples", default=1.0, min_value=0.0, max_value=3.0, description="Strength of the smallest waves"
        )
        self.foam_color = graph.input("Foam Color", "Color", (0.86, 0.88, 0.88))
        self.caustics = graph.input(
            "Caustics", default=1.0, min_value=0.0, max_value=1.0, description="Contrast of the net of light"
        )
        self.horizon_fade = graph.input(
            "Horizon Fade",
            default=0.0,
            min_value=0.0,
            description="Metres at which the sea has faded into your own world; 0 for never",
        )
        self.has_floor = graph.input(
            "Floor",
            default=1.0,
            min_value=0.0,
            max_value=1.0,
            description="Sand at the water's depth, where no ground is",
        )
        rest, shallows = (graph.attribute(name)["Vector"] for name in (attributes.REST, attributes.SHALLOWS))
        self.offset = graph.attribute(attributes.CASING)["Vector"]
        self.hull = graph.attribute(attributes.HULL)["Fac"]
        self.position = units.in_metres(graph, self.geometry["Position"])
        # The rim is stretched out over what has folded away.
        self.place = graph.mix(self.offset.dot(self.offset).above(0.0), rest, self.position) * (1.0, 1.0, 0.0)
        self.detail, self.gain = rest.z, shallows.y
        self.elevation = self.position.z - self.sea.level
        self.depth = (shallows.x + self.elevation).math("MAXIMUM", 0.0)
        self.is_below = self.geometry["Backfacing"]
        self.side = self.is_below.scaled(-2.0, 1.0)
        self.upwards = self.geometry["True Normal"].z * self.side
        self.is_casing = self.offset.z.below(0.0) * self.upwards.below(0.3)
        self.is_in_hull = self.hull.below(0.0)

    @cached_property
    def distance(self) -> Socket:
        return units.in_metres(self.graph, self.graph.shared("CameraData")["View Distance"])

    @cached_property
    def _patches(self) -> Socket:
        return foam_texture(self.graph, self.place, _GUST_TILE).z

    @cached_property
    def bent(self) -> Socket:
        return self._patches.scaled(_BEND, self.place)

    @cached_property
    def gusts(self) -> Socket:
        """They roughen the sea in patches."""
        return self._patches.scaled(0.9, -0.5)

    @cached_property
    def clock(self) -> Socket:
        timing = uniforms.CLOCK.read(self.graph)
        return timing.sine.math("ARCTAN2", timing.cosine)

    @cached_property
    def relative_height(self) -> Socket:
        return self.elevation / self.sea.significant_height

    @cached_property
    def where(self) -> dict[str, Socket]:
        return {"Place": self.bent, "Detail": self.detail, "Gain": self.gain}

    @cached_property
    def foam(self) -> Node:
        timing = uniforms.CLOCK.read(self.graph)
        weather = {
            "Streak Direction": timing.streak_direction,
            "Streak Weight": timing.streak_weight,
            "Wind Speed": self.sea.wind_speed,
            "Whitecap Rarity": self.sea.whitecap_rarity,
            "Relative Height": self.relative_height,
        }
        return self.graph.group(
            foam_cover(), self.where | weather | {"Gusts": self.gusts, "Clock": self.clock}
        )

    @cached_property
    def extinction(self) -> Socket:
        return body.extinction(self.water.clarity)

    @cached_property
    def bed_share(self) -> Socket:
        """What the known bed sends back through the water, in each colour."""
        return body.transmittance(self.extinction, self.depth * 2.2) * bed_in_sight(self.depth)

    @cached_property
    def veil(self) -> Socket:
        """The share of deep water's colour that the water over the known bed has."""
        return (
            (self.depth / self.water.clarity.math("MINIMUM", 1.0))
            .scaled(1 / _VEILING_DEPTH, 0.0)
            .math("MINIMUM", 1.0)
        )
