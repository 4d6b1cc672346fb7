"""The ocean's surface in EEVEE, whose refraction finds what is on the screen but not how deep that lies.

So the depth of the known bed gives the tint and the caustics. It needs no volume, and works in Cycles too.
"""

from ....core.water.optics import IOR
from ...lib import units
from ...lib.nodes import Node, Socket
from ...world.haze import with_haze
from ...world.sky_uniforms import LAMP, SUN
from ...world.wetness import DEEPEST_BED, camera_height
from . import body, caustics, interface
from .site import Site

# A ray that is bent in full leaves the screen, or goes behind something, and finds nothing.
_BEND, _WOBBLE, _EDGE_OF_SCREEN = 0.06, 0.55, 0.12
# The share of the bed that is painted, for where a ray still finds nothing.
_PAINTED, _UNDERSIDE_PAINTED = 0.3, 0.6
# The water's own light in the mirror from below, over its colour from above, and how that falls downwards.
_UPWELLING, _DARKENING = 14.0, 7.0
# Things in the open sea are taken to lie this deep.
_ASSUMED_DEPTH = 2.5
_CAUSTIC_CONTRAST = 0.45
_EDGE, _FUNNEL_DEPTH = 0.996, 60_000.0
_SHAFT_CONTRAST, _SHAFT_SCALE = 0.9, 0.45


def _through(site: Site, facet: interface.Facet, color: Socket) -> Socket:
    """Ripples bend the view much, the level surface a little, and neither at the edge of the screen."""
    graph, view = site.graph, site.geometry["Incoming"]
    from_middle = (graph.node("TexCoord")["Window"] - 0.5).math("ABSOLUTE")
    inside = from_middle.x.math("MAXIMUM", from_middle.y).remap(0.5, 0.5 - _EDGE_OF_SCREEN)
    bend = (facet.normal - interface.UP).scaled(_WOBBLE, (interface.UP - view) * _BEND)
    normal = graph.mix(site.is_below, bend.scaled(inside, view), facet.normal)
    inputs = {
        "Color": color,
        "IOR": IOR,
        "Roughness": facet.roughness * 0.3,
        "Normal": normal.math("NORMALIZE"),
    }
    return graph.node("BsdfRefraction", inputs, distribution="GGX").out


def _from_below(site: Site, facet: interface.Facet) -> tuple[interface.Facet, Socket]:
    """The mirror finds no volume on its way down. So it is tinted here, and the water's own light is added."""
    graph = site.graph
    dip = site.geometry["Incoming"].math("REFLECT", facet.normal).z.math("ABSOLUTE")
    way = site.depth / dip.math("MAXIMUM", 0.02) + site.depth
    kept = body.transmittance(site.extinction + site.water.color, way)
    lost = (
        site.water.color * (_UPWELLING / dip.scaled(_DARKENING, 1.0))
        + site.bed_color * kept * _UNDERSIDE_PAINTED
    )
    tint = graph.mix(site.is_below, (1.0, 1.0, 1.0), kept * (1 - _UNDERSIDE_PAINTED))
    light = graph.mix(
        site.foam["Cover"],
        lost * facet.reflectance.remap(0.6, 1.0),
        site.foam_color * interface.FOAM_TRANSLUCENCY,
    )
    # This also gives the diffuse light a layer of its own in EEVEE, which would else pick it at random.
    translucent = graph.node("BsdfTranslucent", {"Color": light * site.is_below}).out
    return facet._replace(reflectance=tint * facet.reflectance), translucent


def _net_on_bed(site: Site, ripple: Node, facet: interface.Facet) -> Socket:
    graph = site.graph
    ray = caustics.bent_ray(site.geometry["Incoming"]) + facet.slope * (1 - 1 / IOR)
    on_bed = site.place - ray * (site.depth / ray.z) * (1.0, 1.0, 0.0)
    contrast = site.caustics * SUN.read(graph, of_world=True).cloud.scaled(
        -_CAUSTIC_CONTRAST, _CAUSTIC_CONTRAST
    )
    return caustics.net(
        ripple,
        on_bed,
        site.depth * 1.15,
        contrast * site.distance.remap(120.0, 40.0),
        (2, 3),
        interpolation="Closest",
    )


def surface(site: Site, ripple: Node) -> Socket:
    graph = site.graph
    facet = interface.facet(site, ripple, ripple["Slope"] + interface.hull_rings(site))
    passed, is_open = 1.0 - facet.reflectance, 1.0 - site.is_below

    # Where nothing is, a ray finds the world. Only the sky's own has the sea's colour there.
    unseen_bed = site.depth.remap(DEEPEST_BED, DEEPEST_BED * 2)
    steep = site.geometry["Incoming"].z.remap(0.07, 0.2)
    glimpse = (
        LAMP.read(graph, of_world=True).has_dome.math("MAXIMUM", site.hull.smooth(1.6, 0.1, 0.0, 0.5))
        * unseen_bed
        * steep
    )
    tint = body.transmittance(site.extinction, graph.mix(unseen_bed, site.depth, _ASSUMED_DEPTH) * 2.2)
    net = _net_on_bed(site, ripple, facet)
    lit = tint * (site.depth.remap(DEEPEST_BED, DEEPEST_BED * 0.7) * net + glimpse)
    color = site.water.color * (site.veil * glimpse.scaled(-0.6, 1.0)) + interface.bubbles(site)
    color = color + site.bed_color * site.bed_share * (net * _PAINTED)
    tinted, underside = _from_below(site, facet)
    water = graph.add_shaders(
        interface.mirror(site, tinted),
        _through(site, facet, graph.mix(site.is_below, lit * (1 - _PAINTED), (1.0, 1.0, 1.0)) * passed),
        interface.upwelling(site, facet, color * (passed * is_open)),
        interface.glow(site, facet),
    )
    froth = graph.mix(site.is_below, interface.froth(site, facet), None)
    seen = with_haze(graph, graph.add_shaders(graph.mix(site.foam["Cover"], water, froth), underside))
    is_clear = (site.is_casing + site.is_in_hull + site.ray["Is Shadow Ray"]).above(0.0)
    return graph.mix(is_clear, seen, graph.node("BsdfTransparent").out)


def _is_immersed(site: Site) -> Socket:
    """Whether a wave can reach the camera."""
    return camera_height(site.graph, site.water.level).below(site.water.crest)


def folding(site: Site) -> Socket:
    """For a camera in the water, the edge folds into a deep funnel. A volume's vertices can read no attribute."""
    graph = site.graph
    to_object = {"vector_type": "POINT", "convert_from": "WORLD", "convert_to": "OBJECT"}
    own = graph.node("VectorTransform", {0: site.geometry["Position"]}, **to_object).out
    share = (own / site.water.half_size).math("ABSOLUTE")
    is_edge = share.x.math("MAXIMUM", share.y).above(_EDGE) * _is_immersed(site)
    outwards = site.geometry["Position"] - graph.shared("ObjectInfo")["Location"]
    return (outwards + graph.vector(0.0, 0.0, units.in_metres(graph, 1.0) ** -1.0 * _FUNNEL_DEPTH)) * -is_edge


def volume(site: Site, ripple: Node) -> Socket:
    graph, sun = site.graph, SUN.read(site.graph, of_world=True)
    to_sun = caustics.bent_ray(sun.direction)
    entry = (site.position - to_sun * (site.elevation / to_sun.z)) * _SHAFT_SCALE
    contrast = site.caustics * sun.cloud.scaled(-_SHAFT_CONTRAST, _SHAFT_CONTRAST)
    shafts = caustics.net(
        ripple, entry, site.elevation.scaled(-0.6, 6.0), contrast, (3,), interpolation="Closest"
    )
    return body.eevee_volume(site.water, _is_immersed(site), -site.elevation, shafts)
