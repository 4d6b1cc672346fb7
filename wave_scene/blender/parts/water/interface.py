"""The boundary between air and water, as both engines shade it: its facets, glow and foam."""

import math

from ....core.floating import impacts
from ....core.water.optics import IOR
from ...lib import units
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from . import attributes
from .foam import foam_texture
from .site import Site

UP = (0.0, 0.0, 1.0)
# Foam lets this share of its light through, to a camera below.
FOAM_TRANSLUCENCY = 0.55
RING_REACH = 1.3
_RING_WAVELENGTH, _RING_SLOPE = 0.32, 0.07
# Rings come in between these heights of the waves, so that dead calm water is a mirror.
_LIVELY_HEIGHTS = (0.001, 0.004)
# The shortness from which an impact's rings are left to the shader.
_SHADED_RINGS = (0.3, 1.2)
# Over the colour of a crest's glow: that of a breaker's wall, and of its lip.
_THICK_TINT, _THIN_TINT = (0.12, 0.62, 0.55), (1.3, 1.25, 1.1)
# What a breaker scatters of the sun from behind and from any side, and of all light on its face.
_BACKLIGHT, _SIDELIGHT, _SKYLIGHT = 0.24, 0.02, 0.3
_BREAKER_CLEARNESS = 0.2
# Of the sun, what heaped foam hands on to its shaded side.
_HANDED_ON = 0.11


@node_group("Wave Scene Hull Rings")
def hull_rings(graph: Graph) -> None:
    """The slope of rings too fine for the mesh."""
    site = Site(graph)
    phase = site.clock * 18.0 + foam_texture(graph, site.bent, 12.0).z * 14.0
    inwards = (units.bump(graph, site.hull, 0.05) - site.geometry("Normal")) * (20.0, 20.0, 0.0)
    wave = (site.hull * (math.tau / _RING_WAVELENGTH) - phase).math("SINE")
    liveliness = site.wave_height.remap(*_LIVELY_HEIGHTS, 0.0, _RING_SLOPE)
    graph.output("Slope", inwards * (wave * site.hull.smooth(RING_REACH, 0.0) * liveliness), "Vector")


@node_group("Wave Scene Impact Rings")
def impact_rings(graph: Graph) -> None:
    """The slope of the rings of `impacts.add_rings`, most of which are too fine for the mesh."""
    rings = graph.attribute(attributes.RINGS)["Vector"]
    way = rings * (1.0, 1.0, 0.0)
    distance = way.math("LENGTH").math("MAXIMUM", 1.0)
    phase = rings.z / distance
    shortness = phase / distance
    height = shortness * (shortness * (-1 / impacts.SHORTEST)).math("EXPONENT") * distance**-impacts.FALLOFF
    height = height * shortness.smooth(*_SHADED_RINGS) * graph.attribute(attributes.RING_STRENGTH)["Fac"]
    graph.output("Slope", way * (height * shortness * phase.math("SINE") / -distance), "Vector")


def stirred_slope(site: Site) -> Socket:
    return site.slope + site.nested(hull_rings).out + site.nested(impact_rings).out


@node_group("Wave Scene Water Facet")
def facet(graph: Graph) -> None:
    """From a low angle, waves hide their far sides, so the visible ones lean towards the viewer.

    A normal map hides nothing, and is leant by hand (after Ross, Dion and Potvin 2005).
    """
    site = Site(graph)
    view, smooth = site.view, site.geometry("Normal")

    def lean(variance: Socket, facing: Socket) -> Socket:
        return variance / variance.math("SQRT").scaled(1.14, facing * 2.0)

    towards = (view * (1.0, 1.0, 0.0)).math("NORMALIZE")
    rippled = smooth - site.slope * site.side
    normal = towards.scaled(lean(site.seen, smooth.dot(view).math("MAXIMUM", 1e-4)), rippled).math(
        "NORMALIZE"
    )
    facing = normal.dot(view)
    # What still faces away is turned until it mirrors the sky, and not the sea below.
    least = view.z.math("ABSOLUTE").math("MINIMUM", 0.3).scaled(0.5, 0.02)
    kept = facing.math("SMOOTH_MAX", least, 0.08)
    normal = view.scaled(kept - facing, normal).math("NORMALIZE")
    mean_normal = view.scaled(lean(site.unseen, kept), normal).math("NORMALIZE")
    graph.output("Normal", normal, "Vector")
    graph.output("Roughness", site.unseen.math("SQRT").math("SQRT") * 0.8)
    graph.output("Reflectance", graph.node("Fresnel", {"IOR": IOR, "Normal": mean_normal}).out)


@node_group("Wave Scene Crest Glow")
def glow(graph: Graph) -> None:
    """Sunlight that passes through thin crests towards the viewer."""
    site = Site(graph)
    steep = ((site.geometry("Normal") - site.slope) * (1.0, 1.0, 0.0)).dot(site.view).scaled(2.7, 0.05)
    thin = site.relative_height.smooth(-0.1, 0.65) * steep.math("MINIMUM", site.is_above)
    backlit = site.view.dot(site.sun).scaled(-0.66, 0.34).math("MAXIMUM", 0.08)
    strength = backlit * backlit * site.wave_height.remap(0.0, 1.2) * site.sun.z.remap(0.0, 0.3, 0.055, 0.3)
    sidelong = site.normal.dot(site.view).remap(1.0, 0.5) * site.passed
    light = graph.node(
        "Emission", {"Color": site.glow_color * site.sunlight, "Strength": strength * sidelong}
    )
    graph.output("Shader", graph.mix(thin, None, light.out), "Shader")


@node_group("Wave Scene Breaker Glow")
def breaker_glow(graph: Graph) -> None:
    """Light that enters a breaker's back and is scattered out of its face. The thinner, the paler."""
    site = Site(graph)
    color = site.glow_color * graph.mix(site.thinness.smooth(0.45, 1.0), _THICK_TINT, _THIN_TINT)
    backlit = site.view.dot(site.sun).scaled(-0.5, 0.5)
    sunlit = (backlit**3.0).scaled(_BACKLIGHT, _SIDELIGHT) * site.thinness
    light = graph.add_shaders(
        graph.node("Emission", {"Color": color * site.sunlight, "Strength": sunlit}).out,
        site.bsdf("Diffuse", color * _SKYLIGHT, normal=site.normal.scaled(0.7, UP).math("NORMALIZE")),
    )
    graph.output("Shader", graph.mix(site.thinness * site.passed * site.is_above, None, light), "Shader")


def clearness(site: Site) -> Socket:
    """A breaker is full of fine bubbles and sand, and hides what is behind it."""
    return site.thinness.remap(0.0, 0.3, 1.0, _BREAKER_CLEARNESS)


def upwelling(site: Site, normal: Socket, color: Socket) -> Socket:
    """Light that the water scatters back up, of whatever lights the scene."""
    return site.bsdf("Diffuse", color, normal=normal.scaled(0.5, UP).math("NORMALIZE"))


def froth(site: Site, normal: Socket) -> Socket:
    """Light goes far through foam, so that a wall of it is not dark on the side away from the sun."""
    facing, smooth = (normal + site.relief).math("NORMALIZE"), site.geometry("Normal")
    shaded = (site.sun.z - smooth.dot(site.sun)).math("MAXIMUM", 0.0).math("MINIMUM", 0.7)
    handed_on = {
        "Color": site.foam_color * site.sunlight,
        "Strength": shaded * facing.z.scaled(0.5, 0.9) * _HANDED_ON,
    }
    return site.graph.add_shaders(
        site.bsdf("Diffuse", site.foam_color, normal=facing), site.graph.node("Emission", handed_on).out
    )


def horizon_share(site: Site) -> Socket:
    """Far water can turn into a flat mirror, which shows the world just above the horizon."""
    return (
        (site.distance / site.horizon_fade).math("MINIMUM", 1.0)
        * site.is_above
        * site.horizon_fade.above(0.0)
    )
