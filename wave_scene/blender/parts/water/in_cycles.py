"""The ocean's surface in Cycles, which interprets every node for every ray.

It skips the idle side of a mix of shaders, so each kind of ray, and each kind of place, has a branch of its own.
A BSDF node that two branches shared would bring the cost of both, so each branch makes new ones.
"""

from ....core.water.optics import IOR
from ...lib import units
from ...lib.nodes import Node, Socket
from ...world.haze import with_haze
from ...world.sky_uniforms import SUN
from ...world.wetness import DEEPEST_BED, bed_in_sight, camera_height
from . import attributes, body, caustics, interface
from .foam import may_have_foam
from .site import Site

# Of light from the whole sky.
_DIFFUSE_REFLECTANCE = 0.066
_FOAM_SHADE = 0.6
# Nothing can be made out in deep water that is this far and this sidelong, so all rays go to the mirror.
_FARTHEST_LOOK, _LOWEST_LOOK = 60.0, 0.2
# A low sun's shadow ray has lost so much red that it cannot all be given back.
_MOST_RESTORED = 16.0


def _clear(site: Site, color: Socket | float = 1.0) -> Socket:
    return site.graph.node("BsdfTransparent", {"Color": color}).out


def _water(site: Site, facet: interface.Facet, bubbles: Socket | None = None) -> Socket:
    graph, passed = site.graph, 1.0 - facet.reflectance
    sidelong = site.geometry["Incoming"].z.scaled(-1 / _LOWEST_LOOK, 1.5)
    unlit = sidelong.math("MINIMUM", site.distance.scaled(1 / _FARTHEST_LOOK, -0.5))
    is_open = 1.0 - site.is_below
    opaque = unlit.math("MINIMUM", site.depth - DEEPEST_BED).clamp() * is_open
    color = site.water.color.scaled(site.veil, bubbles or 0.0) * (passed * is_open)
    bent = {
        "Color": passed.scaled(-opaque, passed),
        "IOR": IOR,
        "Roughness": facet.roughness,
        "Normal": facet.normal,
    }
    return graph.add_shaders(
        interface.mirror(site, facet),
        graph.node("BsdfRefraction", bent, distribution="GGX").out,
        interface.upwelling(site, facet, color),
        interface.glow(site, facet),
    )


def _seen(site: Site, ripple: Node) -> Socket:
    graph = site.graph
    plain = _water(site, interface.facet(site, ripple, ripple["Slope"]))
    facet = interface.facet(site, ripple, ripple["Slope"] + interface.hull_rings(site))
    underside = graph.node("BsdfTranslucent", {"Color": site.foam_color * interface.FOAM_TRANSLUCENCY}).out
    froth = graph.mix(site.is_below, interface.froth(site, facet), underside)
    foamy = graph.mix(site.foam["Cover"], _water(site, facet, interface.bubbles(site)), froth)
    is_stirred = may_have_foam(graph, site.detail, site.sea.wind_speed).math("MAXIMUM", site.hull.below(1.3))
    return with_haze(graph, interface.into_horizon(site, graph.mix(is_stirred, plain, foamy)))


def _lighting(site: Site) -> Socket:
    """What lights other things: the sky from below, and the sea's mean colour from above."""
    graph = site.graph
    color = site.bed_share.scaled(site.bed_color - site.water.color, site.water.color) + _DIFFUSE_REFLECTANCE
    color = graph.mix(graph.attribute(attributes.FOAM)["Fac"], color, site.foam_color)
    above = graph.node("BsdfDiffuse", {"Color": color}).out
    return graph.mix(site.is_below, above, _clear(site, 1 - _DIFFUSE_REFLECTANCE))


def _sunlight(site: Site, ripple: Node) -> Socket:
    """For a shadow ray, which cannot bend: it gets the caustics, and the shorter way, of one that did."""
    graph, to_light = site.graph, -site.geometry["Incoming"]
    length = units.in_metres(graph, site.ray["Ray Length"])
    rise = to_light.z.math("ABSOLUTE")
    bent_length = length * rise / caustics.bent_ray(to_light).z
    # The net blurs by itself under a clouded sun, but only with many samples.
    net = caustics.net(
        ripple, site.place, bent_length, site.caustics * (1.0 - SUN.read(graph, of_world=True).cloud)
    )
    spared = ((length - bent_length) * body.is_wet(graph, site.sea.level)).math("MAXIMUM", 0.0)
    restored = body.transmittance(site.extinction, -spared).math("MINIMUM", _MOST_RESTORED)
    passed = ((1.0 - rise) ** 5.0).scaled(-0.98, 0.98)
    shade = graph.attribute(attributes.FOAM)["Fac"].scaled(-_FOAM_SHADE, 1.0)
    return graph.mix(site.is_below, _clear(site), _clear(site, restored * (net * passed * shade)))


def _casing(site: Site) -> Socket:
    """The walls only bound the volume. So does a pool's floor, as it has a basin; a sea's is sand."""
    graph = site.graph
    is_floor = site.upwards.below(-0.5) * site.is_below * site.has_floor
    is_sand = is_floor * (1.0 - site.ray["Is Shadow Ray"]) * body.is_wet(graph, site.sea.level)
    depth = -site.offset.z
    sand = graph.mix(bed_in_sight(depth, camera_height(graph, site.sea.level)), None, interface.sand(site))
    return graph.mix(is_sand, _clear(site), sand)


def surface(site: Site) -> Socket:
    graph, ripple = site.graph, interface.waves(site, "Cycles")
    lit = graph.mix(body.is_direct(graph), _lighting(site), _seen(site, ripple))
    water = graph.mix(site.ray["Is Shadow Ray"], lit, _sunlight(site, ripple))
    return graph.mix(site.is_casing, graph.mix(site.is_in_hull, water, _clear(site)), _casing(site))


def folding(site: Site) -> Socket:
    """The floor takes no part in the waves."""
    graph = site.graph
    stilled = site.offset - graph.vector(0.0, 0.0, site.elevation * site.offset.z.below(0.0))
    return stilled / units.in_metres(graph, 1.0)
