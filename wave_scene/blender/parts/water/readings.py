"""What the ocean's outermost group reads, once for all the groups within: inputs, attributes and uniforms.

Each further read of a uniform would take EEVEE minutes longer to compile without a GPU.
"""

from ...lib.nodes import Graph, Socket
from ...world.sky_uniforms import LAMP, SUN
from ...world.wetness import bed_in_sight
from . import attributes, body, uniforms
from .detail import FOCUSING_LAYERS, ripples
from .foam import foam_cover, foam_texture
from .site import Site

# The repeat of the gusts, and how far their pattern bends the other textures, which hides theirs.
_GUST_TILE, _BEND = 1370.0, (19.0, 23.0, 0.0)
# The shallows still the ripples, down to this share at the water's edge.
_RIPPLES_AT_EDGE, _STILLING_DEPTH = 0.35, 0.6
# The film that the wash leaves is a mirror.
_RIPPLES_ON_FILM, _FILM_DEPTHS = 0.15, (0.015, 0.06)
# Over a bed this deep, water has the colour of the open sea.
_VEILING_DEPTH = 18.0
_SHARE = {"min_value": 0.0, "max_value": 1.0}


class Readings(Site):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._read_inputs()
        self._read_mesh()
        self._read_weather()
        self._read_light()

    def __getattr__(self, name: str) -> Socket:
        raise AttributeError(name)

    def _read_inputs(self) -> None:
        """In the order that saved files have them."""
        add = self.graph.input
        self.bed_color = add(
            "Bed Color", "Color", (0.4, 0.47, 0.42), description="The floor, and what EEVEE cannot trace"
        )
        self.glow_color = add(
            "Glow Color", "Color", (0.035, 0.42, 0.33), description="Crests lit from behind"
        )
        self._ripples = add(
            "Ripples", default=1.0, min_value=0.0, max_value=3.0, description="Strength of the smallest waves"
        )
        self.foam_color = add("Foam Color", "Color", (0.86, 0.88, 0.88))
        self.caustics = add("Caustics", default=1.0, description="Contrast of the net of light", **_SHARE)
        self.floor = add(
            "Floor", default=1.0, description="Sand at the water's depth, under any ground", **_SHARE
        )
        fade = "Metres at which the sea has faded into your own world; 0 for never"
        self.horizon_fade = add("Horizon Fade", default=0.0, min_value=0.0, description=fade)

    def _read_mesh(self) -> None:
        graph = self.graph
        rest, shallows, self.offset, curl = (
            graph.attribute(name)["Vector"]
            for name in (attributes.REST, attributes.SHALLOWS, attributes.CASING, attributes.CURL)
        )
        # The rim is stretched out over what has folded away.
        self.place = graph.mix(self.offset.dot(self.offset).above(0.0), rest + curl, self.position) * (
            1.0,
            1.0,
            0.0,
        )
        self.thinness = curl.z
        self.detail, self._gain = rest.z, shallows.y
        self.elevation = self.position.z - uniforms.SEA.read(graph).level
        self.depth = (shallows.x + self.elevation).math("MAXIMUM", 0.0)
        self.hull = graph.attribute(attributes.HULL)["Fac"]
        self.is_in_hull = self.hull.below(0.0)
        is_sunk = self.elevation.below(uniforms.SEA.read(graph).significant_height.scaled(-3.0, -0.05))
        faces_down = (self.geometry("True Normal").z * self.side).below(0.3)
        # EEVEE leaves the rim unfolded, as part of the surface.
        self.is_casing = self.offset.z.below(0.0) * faces_down.math("MAXIMUM", is_sunk)

    def _read_weather(self) -> None:
        sea, timing = uniforms.SEA.read(self.graph), uniforms.CLOCK.read(self.graph)
        self.wave_height, self.wind_speed = sea.significant_height, sea.wind_speed
        self.relative_height = self.elevation / self.wave_height
        self.clock = timing.sine.math("ARCTAN2", timing.cosine)
        patches = foam_texture(self.graph, self.place, _GUST_TILE).z
        self.bent, gusts = patches.scaled(_BEND, self.place), patches.scaled(0.9, -0.5)
        calm = self.depth.scaled((1 - _RIPPLES_AT_EDGE) / _STILLING_DEPTH, _RIPPLES_AT_EDGE).math(
            "MINIMUM", 1.0
        )
        calm = calm * self.depth.remap(*_FILM_DEPTHS, _RIPPLES_ON_FILM, 1.0)
        self._strength = gusts.scaled(self._ripples, self._ripples) * calm
        self._where = {"Place": self.bent, "Detail": self.detail, "Gain": self._gain}
        weather = {
            "Gusts": gusts,
            "Streak Direction": timing.streak_direction,
            "Streak Weight": timing.streak_weight,
            "Clock": self.clock,
            "Wind Speed": self.wind_speed,
            "Whitecap Rarity": sea.whitecap_rarity,
            "Relative Height": self.relative_height,
        }
        foam = self.graph.group(foam_cover(), self._where | weather)
        self.cover, self.relief = foam["Cover"], foam["Relief"]
        self.bubbles = self.glow_color.scaled(0.75, 0.1) * foam["Bubbles"]

    def _read_light(self) -> None:
        sun, lamp = (uniform.read(self.graph, of_world=True) for uniform in (SUN, LAMP))
        self.sun, self.cloud, self.sunlight, self.has_dome = (
            sun.direction,
            sun.cloud,
            lamp.light,
            lamp.has_dome,
        )
        water = uniforms.WATER_COLOR.read(self.graph)
        self.deep_color, self.clarity = water.deep, water.clarity
        self.extinction = body.absorption(self.clarity)
        self.bed_share = body.transmittance(self.extinction, self.depth * body.WAY_PER_DEPTH) * bed_in_sight(
            self.depth
        )
        self.veil = (self.depth / (self.clarity.math("MINIMUM", 1.0) * _VEILING_DEPTH)).math("MINIMUM", 1.0)

    def ripples(self, *words: str) -> dict[str, Socket]:
        """Values for `nested`."""
        node = self.graph.group(ripples(*words), self._where | {"Strength": self._strength})
        names = (
            "Slope",
            "Seen",
            "Unseen",
            "Heading",
            "Pixel Angle",
            *(f"Phasor {layer}" for layer in FOCUSING_LAYERS),
        )
        return {name.lower().replace(" ", "_"): node[name] for name in names}
