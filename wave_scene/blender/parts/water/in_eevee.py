"""The water in EEVEE, whose refraction finds what is on the screen but not how deep that lies.

So the depth of the known bed gives the tint and the caustics. The surface also works in Cycles.
"""

from ....core.water.optics import IOR
from ...lib import units
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from ...world.haze import with_haze
from ...world.wetness import DEEPEST_BED, camera_height
from . import attributes, body, caustics, interface
from .site import Site

# A ray that is bent in full leaves the screen, or goes behind something, and finds nothing.
_WOBBLE, _MOST_WOBBLE, _EDGE_OF_SCREEN = 0.8, 0.07, 0.1
# The share of the bed that is painted, for where a ray still finds nothing: with no floor, and with one.
_PAINTED, _UNDERSIDE_PAINTED = (0.05, 0.25), (0.25, 0.6)
# The water's own light in the mirror from below, over its colour from above, and how that falls downwards.
_UPWELLING, _DARKENING = 14.0, 7.0
# Things in the open sea are taken to lie this deep.
_ASSUMED_DEPTH = 2.5
# The net is painted on all that is seen, shadows too. It is in focus early, as it lacks the finest layer.
_CAUSTIC_CONTRAST, _EARLY_FOCUS = 0.65, 0.9
# Shafts are wider than life, to show in EEVEE's coarse volume, and always in focus.
_SHAFT_SCALE, _SHAFT_STRAY, _DEEPEST_SHAFT = 0.45, 0.55, 30.0
# Sunlight's way for each metre of depth.
_SLANT, _FILTER_END = 1.1, 1.5
_BARREL_SHADE = 0.62
_EDGE, _FUNNEL_DEPTH = 0.996, 60_000.0


def _wobbling_index(site: Site) -> Socket:
    """From above, only the waves bend the view, and not beside a hull or the edge of the screen.

    So the index of refraction swings about 1. The normal cannot do this, as EEVEE culls all lamps by it.
    """
    from_middle = (site.graph.node("TexCoord")["Window"] - 0.5).math("ABSOLUTE")
    inside = from_middle.x.math("MAXIMUM", from_middle.y).remap(0.5, 0.5 - _EDGE_OF_SCREEN)
    inside = inside * site.hull.remap(0.3, 2.5, 0.3, 1.0)
    tilt = site.slope.dot((_WOBBLE, _WOBBLE, 0.0))
    angle = tilt / tilt.math("ABSOLUTE").scaled(1 / _MOST_WOBBLE, 1.0)
    cosine = site.normal.dot(site.view)
    sine = (1.0 - cosine * cosine).math("SQRT")
    swing = (angle * cosine / sine.math("MAXIMUM", 0.3)).math("MAXIMUM", (sine - 1.0) * 0.5)
    # Straight down the level surface bends nothing, and the true index will do.
    swing = swing + site.view.z.smooth(0.9, 1.0, 0.0, IOR - 1)
    return site.graph.mix(site.is_below, swing.scaled(inside, 1.0), IOR)


def _net_on_bed(site: Site) -> Socket:
    ray = site.slope.scaled(1 - 1 / IOR, caustics.bent_ray(site.view))
    on_bed = site.place - ray * (site.depth / ray.z) * (1.0, 1.0, 0.0)
    contrast = site.caustics * site.cloud.scaled(-_CAUSTIC_CONTRAST, _CAUSTIC_CONTRAST)
    # Bubbles and sand blur the net in the surf.
    contrast = contrast * site.graph.attribute(attributes.CHURN)["Fac"].remap(0.0, 0.2, 1.0, 0.3)
    return caustics.net(
        site, on_bed, site.depth.scaled(_SLANT, site.depth.math("MINIMUM", _EARLY_FOCUS)), contrast, (2, 3)
    )


@node_group("Wave Scene EEVEE Depths", version=2)
def _depths(graph: Graph) -> None:
    """What is seen through the surface. Where nothing is, a ray finds the world."""
    site = Site(graph)
    unseen_bed = site.depth.remap(DEEPEST_BED, DEEPEST_BED * 2)
    # Only the sky's own world and the backdrop suit the sea, and only well under the horizon.
    is_backed = site.has_dome.math("MAXIMUM", graph.attribute(attributes.BACKED)["Fac"])
    glimpse = is_backed.math("MAXIMUM", site.hull.smooth(1.6, 0.1, 0.0, 0.5))
    glimpse = glimpse * unseen_bed * site.view.z.remap(0.07, 0.2)
    net, painted = _net_on_bed(site), graph.mix(site.floor, *_PAINTED)
    tint = body.transmittance(
        site.extinction, graph.mix(unseen_bed, site.depth, _ASSUMED_DEPTH) * body.WAY_PER_DEPTH
    )
    lit = tint * (site.depth.remap(DEEPEST_BED, DEEPEST_BED * 0.7).scaled(net, glimpse) * (1.0 - painted))
    traced = graph.mix(site.is_below, lit * interface.clearness(site), (1.0, 1.0, 1.0)) * site.passed
    color = site.deep_color.scaled(site.veil * glimpse.scaled(-0.6, 1.0), site.bubbles)
    color = (site.bed_color * site.bed_share).scaled(net * painted, color)
    depths = graph.add_shaders(
        site.bsdf(
            "Refraction",
            traced,
            ior=_wobbling_index(site),
            roughness=site.roughness * 0.3,
            normal=site.normal,
        ),
        interface.upwelling(site, site.normal, color * (site.passed * site.is_above)),
    )
    graph.output("Shader", depths, "Shader")


def _from_below(site: Site, normal: Socket, reflectance: Socket) -> tuple[Socket, Socket]:
    """The mirror finds no volume on its way down. So it gets a tint, and the water's own light is added."""
    graph, painted = site.graph, site.graph.mix(site.floor, *_UNDERSIDE_PAINTED)
    dip = site.view.math("REFLECT", normal).z.math("ABSOLUTE")
    kept = body.transmittance(
        site.extinction + site.deep_color, site.depth / dip.math("MAXIMUM", 0.02) + site.depth
    )
    own = site.deep_color * (_UPWELLING / dip.scaled(_DARKENING, 1.0)) * site.veil.scaled(0.6, 0.4)
    own = (site.bed_color * kept).scaled(painted, own) * reflectance.remap(0.6, 1.0)
    light = graph.mix(site.cover, own, site.foam_color * interface.FOAM_TRANSLUCENCY)
    tint = graph.mix(site.is_below, (1.0, 1.0, 1.0), kept * (1.0 - painted))
    # This also gives the diffuse light a layer of its own in EEVEE, which would else pick it at random.
    return tint, site.bsdf("Translucent", light * site.is_below)


def _under_lip(site: Site) -> Socket:
    """The sea casts no shadow here, so the hollow of a breaker is shaded by its shape."""
    is_wall = site.thinness.remap(0.0, 0.25) * site.thinness.remap(0.8, 0.5)
    return is_wall * site.geometry("Normal").z.smooth(0.7, -0.1) * site.is_above


def _surface(site: Site) -> Socket:
    graph, far = site.graph, interface.horizon_share(site)
    slope = interface.stirred_slope(site)
    facet = site.nested(interface.facet, slope=slope)
    normal = graph.mix(far, facet["Normal"], interface.UP).math("NORMALIZE")
    reflectance, roughness = graph.mix(far, facet["Reflectance"], 1.0), facet["Roughness"] * (1.0 - far)
    own = {"slope": slope, "normal": normal, "roughness": roughness, "passed": 1.0 - reflectance}
    tint, underside = _from_below(site, normal, reflectance)
    water = graph.add_shaders(
        site.bsdf("Anisotropic", tint * reflectance, roughness=roughness, normal=normal),
        site.nested(_depths, **own).out,
        site.nested(interface.glow, **own).out,
        site.nested(interface.breaker_glow, **own).out,
    )
    water = graph.mix(_under_lip(site) * _BARREL_SHADE, water, None)
    froth = graph.mix(site.is_below, interface.froth(site, normal), None)
    seen = with_haze(graph, graph.add_shaders(graph.mix(site.cover * (1.0 - far), water, froth), underside))
    is_clear = (site.is_casing + site.is_in_hull + site.ray("Is Shadow Ray")).above(0.0)
    return graph.mix(is_clear, seen, site.bsdf("Transparent", 1.0))


def _folding(site: Site, is_immersed: Socket) -> Socket:
    """The edge folds into a deep funnel, which closes the volume. Its vertices can read no attribute."""
    graph, position = site.graph, site.geometry("Position")
    to_object = {"vector_type": "POINT", "convert_from": "WORLD", "convert_to": "OBJECT"}
    share = (graph.node("VectorTransform", {0: position}, **to_object).out / site.water.half_size).math(
        "ABSOLUTE"
    )
    is_edge = share.x.math("MAXIMUM", share.y).above(_EDGE) * is_immersed
    tip = graph.shared("ObjectInfo")["Location"] - graph.vector(
        0.0, 0.0, _FUNNEL_DEPTH / units.in_metres(graph, 1.0)
    )
    return (tip - position) * is_edge


@node_group("Wave Scene EEVEE Volume")
def _volume(graph: Graph) -> None:
    """It is there only while a wave can reach the camera.

    EEVEE's light loses nothing on its way down. So shafts are drawn in, and a filter just before the camera
    takes what the water above the camera would.
    """
    site = Site(graph)
    height = camera_height(graph, site.water.level)
    is_immersed, filtered = height.below(site.water.crest), (height * -_SLANT).math("MAXIMUM", 0.0)
    tint = site.distance.below(_FILTER_END).scaled(filtered / _FILTER_END, 1.0)
    depth, to_sun = (site.water.level - site.position.z).math("MAXIMUM", 0.0), caustics.bent_ray(site.sun)
    entry = to_sun.scaled(depth / to_sun.z, site.position) * _SHAFT_SCALE
    contrast = site.caustics * (1.0 - site.cloud) * depth.remap(_DEEPEST_SHAFT, 0.0)
    shafts = caustics.net(site, entry, _SHAFT_STRAY / (site.phasor_3.math("LENGTH") + 0.005), contrast, (3,))
    sunlight = body.transmittance(site.extinction, (depth * _SLANT - filtered).math("MAXIMUM", 0.0)) * shafts
    medium = site.nested(body.medium, density=is_immersed, haziness=1.0, tint=tint, sunlight=sunlight)
    graph.output("Volume", medium.out, "Shader")
    graph.output("Displacement", _folding(site, is_immersed), "Vector")


@node_group("Wave Scene EEVEE Ocean", version=2)
def ocean(graph: Graph) -> None:
    site = Site(graph)
    graph.output("Shader", _surface(site), "Shader")
    volume = site.nested(_volume)
    graph.output("Volume", volume["Volume"], "Shader")
    graph.output("Displacement", volume["Displacement"], "Vector")
