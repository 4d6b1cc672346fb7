"""The boundary between air and water, as both engines shade it: ripples, mirror, foam and glow."""

import math
from typing import NamedTuple

from ....core.water.optics import IOR
from ...lib import units
from ...lib.nodes import Node, Socket
from ...world.haze import sun_light
from .detail import ripples
from .foam import foam_texture
from .site import Site

UP = (0.0, 0.0, 1.0)
_RING_WAVELENGTH, _RING_SLOPE = 0.32, 0.07
# The shallows still the ripples, down to this share at the water's edge.
_RIPPLES_AT_EDGE, _STILLING_DEPTH = 0.35, 0.6
# Foam lets this share of its light through, to a camera below.
FOAM_TRANSLUCENCY = 0.55


class Facet(NamedTuple):
    slope: Socket
    normal: Socket
    roughness: Socket
    reflectance: Socket


def waves(site: Site, *words: str) -> Node:
    calm = site.depth.scaled((1 - _RIPPLES_AT_EDGE) / _STILLING_DEPTH, _RIPPLES_AT_EDGE).math("MINIMUM", 1.0)
    strength = site.gusts.scaled(site.ripples, site.ripples) * calm
    return site.graph.group(ripples(*words), site.where | {"Strength": strength})


def hull_rings(site: Site) -> Socket:
    """The slope of rings too fine for the mesh."""
    graph, hull = site.graph, site.hull
    phase = site.clock * 18.0 + foam_texture(graph, site.bent, 12.0).z * 14.0
    inwards = (units.bump(graph, hull, 0.05) - site.geometry["Normal"]) * (20.0, 20.0, 0.0)
    wave = (hull * (math.tau / _RING_WAVELENGTH) - phase).math("SINE")
    liveliness = site.sea.significant_height.remap(0.0, 0.15, 0.0, _RING_SLOPE)
    return inwards * (wave * hull.smooth(1.3, 0.0) * liveliness)


def facet(site: Site, ripple: Node, slope: Socket) -> Facet:
    """From a low angle, waves hide their far sides, so the visible ones lean towards the viewer.

    A normal map hides nothing, and is leant by hand (after Ross, Dion and Potvin 2005).
    """
    graph, view, smooth = site.graph, site.geometry["Incoming"], site.geometry["Normal"]
    slope = slope * site.side

    def lean(variance: Socket, facing: Socket) -> Socket:
        return variance * 0.5 / variance.math("SQRT").scaled(0.57, facing)

    towards = (view * (1.0, 1.0, 0.0)).math("NORMALIZE")
    tilted = towards.scaled(lean(ripple["Seen"], smooth.dot(view).math("MAXIMUM", 1e-4)), smooth - slope)
    normal = tilted.math("NORMALIZE")
    facing = normal.dot(view)
    # What still faces away is turned until it mirrors the sky, and not the sea below.
    least = view.z.math("ABSOLUTE").math("MINIMUM", 0.3).scaled(0.5, 0.02)
    kept = facing.math("SMOOTH_MAX", least, 0.08)
    normal = view.scaled(kept - facing, normal).math("NORMALIZE")
    unseen = ripple["Unseen"]
    fresnel = graph.node(
        "Fresnel", {"IOR": IOR, "Normal": view.scaled(lean(unseen, kept), normal).math("NORMALIZE")}
    )
    return Facet(slope, normal, unseen**0.25 * 0.8, fresnel.out)


def mirror(site: Site, facet: Facet) -> Socket:
    inputs = {"Color": facet.reflectance, "Roughness": facet.roughness, "Normal": facet.normal}
    return site.graph.node("BsdfAnisotropic", inputs, distribution="GGX").out


def upwelling(site: Site, facet: Facet, color: Socket) -> Socket:
    """Light that the water scatters back up, of whatever lights the scene."""
    return site.graph.node("BsdfDiffuse", {"Color": color, "Normal": facet.normal.scaled(0.5, UP)}).out


def bubbles(site: Site) -> Socket:
    return site.glow_color * (site.foam["Amount"] ** 2.0 * 0.2)


def glow(site: Site, facet: Facet) -> Socket:
    """Sunlight that passes through thin crests towards the viewer."""
    graph, view = site.graph, site.geometry["Incoming"]
    sun, sunlight = sun_light(graph)
    steep = ((site.geometry["Normal"] - facet.slope) * (1.0, 1.0, 0.0)).dot(view).scaled(2.7, 0.05)
    thin = site.relative_height.smooth(-0.1, 0.65) * steep.math("MINIMUM", 1.0) * (1.0 - site.is_below)
    backlit = view.dot(sun).scaled(-0.66, 0.34).math("MAXIMUM", 0.08) ** 2.0
    strength = backlit * site.sea.significant_height.remap(0.0, 1.2) * sun.z.remap(0.0, 0.3, 0.055, 0.3)
    sidelong = facet.normal.dot(view).remap(1.0, 0.5) * (1.0 - facet.reflectance)
    return graph.mix(
        thin,
        None,
        graph.node("Emission", {"Color": site.glow_color * sunlight, "Strength": strength * sidelong}).out,
    )


def froth(site: Site, facet: Facet) -> Socket:
    return site.graph.node(
        "BsdfDiffuse", {"Color": site.foam_color, "Normal": facet.normal.scaled(1.5, UP).math("NORMALIZE")}
    ).out


def into_horizon(site: Site, shader: Socket) -> Socket:
    """Far water turns into a flat mirror, which shows the world just above the horizon."""
    graph = site.graph
    fade = (site.distance / site.horizon_fade).smooth(0.05, 1.0) * (1.0 - site.is_below)
    flat = graph.node("BsdfAnisotropic", {"Color": 1.0, "Roughness": 0.0, "Normal": graph.vector(*UP)})
    return graph.mix(fade, shader, flat.out)


def sand(site: Site) -> Socket:
    """The floor of the casing."""
    graph = site.graph
    patches, grain = (foam_texture(graph, site.position, metres) for metres in (43.0, 1.9))
    shade = patches.z.scaled(0.5, grain.y.scaled(0.3, 0.6))
    return graph.node("BsdfDiffuse", {"Color": site.bed_color * shade}).out
