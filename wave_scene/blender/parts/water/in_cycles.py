"""The water in Cycles, which interprets every node for every ray.

It skips the idle side of a mix of shaders, so each kind of ray, and each kind of place, has its own branch.
A BSDF node that two branches shared would bring the cost of both, so each branch makes new ones.
"""

from ....core.water.optics import IOR, MURK
from ...lib import units
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from ...world.haze import with_haze
from ...world.wetness import DEEPEST_BED, bed_in_sight, camera_height
from . import attributes, body, caustics, interface, uniforms
from .detail import FOCUSING_LAYERS
from .foam import foam_texture, may_have_foam
from .site import Site

# Of light from the whole sky.
_DIFFUSE_REFLECTANCE = 0.066
_FOAM_SHADE, _REFLECTED_ROUGHNESS = 0.6, 0.35
# Nothing can be made out in deep water that is this far and this sidelong.
_FARTHEST_LOOK, _LOWEST_LOOK = 60.0, 0.2
# A low sun's shadow ray has lost so much red that it cannot all be given back.
_MOST_RESTORED = 16.0


def _clear(site: Site, color: Socket | float = 1.0) -> Socket:
    return site.bsdf("Transparent", color)


@node_group("Wave Scene Cycles Water", version=2)
def _water(graph: Graph) -> None:
    site = Site(graph)
    facet = site.nested(interface.facet)
    normal, passed = facet["Normal"], 1.0 - facet["Reflectance"]
    # A sharp glint in a blurred reflection would be a firefly.
    blur = (site.ray("Is Reflection Ray") - site.ray("Is Singular Ray")) * _REFLECTED_ROUGHNESS
    rough = {"roughness": facet["Roughness"].math("MAXIMUM", blur), "normal": normal}
    water = graph.add_shaders(
        site.bsdf("Anisotropic", facet["Reflectance"], **rough),
        graph.mix(site.opacity, site.bsdf("Refraction", passed * site.clearness, ior=IOR, **rough), None),
        interface.upwelling(
            site, normal, site.deep_color.scaled(site.veil, site.bubbles) * (passed * site.is_above)
        ),
        site.nested(interface.glow, normal=normal, passed=passed).out,
    )
    graph.output("Passed", passed)
    graph.output("Shader", water, "Shader")
    graph.output("Normal", normal, "Vector")


def _opacity(site: Site) -> Socket:
    """1 where nothing is to be seen in the water, so that all rays go to the mirror."""
    submerged = uniforms.SUBMERGED.read(site.graph)
    outside = ((site.position - submerged.centre) / submerged.reach).math("ABSOLUTE")
    sidelong = site.view.z.scaled(-1 / _LOWEST_LOOK, 1.5).math(
        "MINIMUM", site.distance.scaled(1 / _FARTHEST_LOOK, -0.5)
    )
    # In a collection instance the volume does not know the clarity, so murk hides the known bed here.
    murk = (site.water.clarity / site.clarity).scaled(MURK[1], -MURK[1]) * site.depth
    is_empty = outside.x.math("MAXIMUM", outside.y).above(1.0)
    is_hidden = sidelong.math("MAXIMUM", is_empty).math("MINIMUM", site.depth - DEEPEST_BED)
    return is_hidden.math("MAXIMUM", murk).math("MINIMUM", site.is_above)


def _seen(site: Site) -> Socket:
    graph, opacity = site.graph, _opacity(site)
    plain = site.nested(_water, opacity=opacity, bubbles=0.0, clearness=1.0)["Shader"]
    stirred = site.nested(
        _water, opacity=opacity, slope=interface.stirred_slope(site), clearness=interface.clearness(site)
    )
    glow = site.nested(interface.breaker_glow, normal=stirred["Normal"], passed=stirred["Passed"]).out
    underside = site.bsdf("Translucent", site.foam_color * interface.FOAM_TRANSLUCENCY)
    foamy = graph.mix(
        site.cover,
        graph.add_shaders(stirred["Shader"], glow),
        graph.mix(
            site.is_below * site.thinness.below(0.01), interface.froth(site, stirred["Normal"]), underside
        ),
    )
    is_stirred = may_have_foam(graph, site.detail, site.wind_speed).math(
        "MAXIMUM", site.hull.below(interface.RING_REACH)
    )
    is_stirred = is_stirred.math(
        "MAXIMUM", (graph.attribute(attributes.RING_STRENGTH)["Fac"] + site.thinness).above(0.0)
    )
    flat = site.bsdf("Anisotropic", 1.0, roughness=0.0, normal=graph.vector(*interface.UP))
    return with_haze(
        graph, graph.mix(interface.horizon_share(site), graph.mix(is_stirred, plain, foamy), flat)
    )


def _lighting(site: Site) -> Socket:
    """What lights other things: the sky from below, and the sea's mean colour from above."""
    graph = site.graph
    color = site.bed_share.scaled(site.bed_color - site.deep_color, site.deep_color) + _DIFFUSE_REFLECTANCE
    color = graph.mix(graph.attribute(attributes.FOAM)["Fac"], color, site.foam_color)
    return graph.mix(site.is_below, site.bsdf("Diffuse", color), _clear(site, 1 - _DIFFUSE_REFLECTANCE))


@node_group("Wave Scene Cycles Sunlight")
def _sunlight(graph: Graph) -> None:
    """For a shadow ray, which cannot bend: it gets the caustics, and the shorter way, of one that did."""
    site = Site(graph)
    length, rise = units.in_metres(graph, site.ray("Ray Length")), site.view.z.math("ABSOLUTE")
    way = length * rise / caustics.bent_ray(site.view).z
    # The net blurs by itself under a clouded sun, but only with many samples.
    net = caustics.net(site, site.place, way, site.caustics * (1.0 - site.cloud), FOCUSING_LAYERS, "Cycles")
    spared = (length - way) * body.is_wet(site)
    restored = body.transmittance(site.extinction, -spared).math("MINIMUM", _MOST_RESTORED)
    # The node inverts the index for a face that is met from behind.
    passed = 1.0 - graph.node("Fresnel", {"IOR": 1 / IOR, "Normal": graph.vector(0.0, 0.0, -1.0)}).out
    shade = graph.attribute(attributes.FOAM)["Fac"].scaled(-_FOAM_SHADE, 1.0)
    graph.output(
        "Shader",
        graph.mix(site.is_below, _clear(site), _clear(site, restored * (net * passed * shade))),
        "Shader",
    )


@node_group("Wave Scene Cycles Casing")
def _casing(graph: Graph) -> None:
    """The walls only bound the volume. So does a pool's floor, as it has a basin; a sea's is sand."""
    site = Site(graph)
    is_floor = site.geometry("True Normal").z.above(0.5) * site.is_below * site.floor
    is_sand = is_floor * (1.0 - site.ray("Is Shadow Ray")) * body.is_wet(site)
    patches, grain = (foam_texture(graph, site.position, metres) for metres in (43.0, 1.9))
    sand = site.bsdf("Diffuse", site.bed_color * patches.z.scaled(0.5, grain.y.scaled(0.3, 0.6)))
    in_sight = bed_in_sight(-site.offset.z, camera_height(graph, site.water.level))
    graph.output("Shader", graph.mix(is_sand, _clear(site), graph.mix(in_sight, None, sand)), "Shader")


def _volume(site: Site) -> Socket:
    """From above, the surface stands in for the scattering, with no noise.

    Glass in the water is crossed twice, so a ray that was bent an even number of times began under water.
    """
    began_below = site.ray("Transmission Depth").math("MODULO", 2.0).below(0.5)
    return site.nested(
        body.medium,
        density=body.is_wet(site),
        haziness=body.is_direct(site) * began_below,
        sunlight=1.0,
        tint=1.0,
    ).out


def _folding(site: Site) -> Socket:
    """The floor takes no part in the waves."""
    stilled = site.offset - site.graph.vector(0.0, 0.0, site.elevation * site.offset.z.below(0.0))
    return stilled / units.in_metres(site.graph, 1.0)


@node_group("Wave Scene Cycles Ocean", version=2)
def ocean(graph: Graph) -> None:
    site = Site(graph)
    lit = graph.mix(body.is_direct(site), _lighting(site), _seen(site))
    water = graph.mix(site.ray("Is Shadow Ray"), lit, site.nested(_sunlight).out)
    cut = graph.mix(site.is_in_hull, water, _clear(site))
    graph.output("Shader", graph.mix(site.is_casing, cut, site.nested(_casing).out), "Shader")
    graph.output("Volume", _volume(site), "Shader")
    graph.output("Displacement", _folding(site), "Vector")
