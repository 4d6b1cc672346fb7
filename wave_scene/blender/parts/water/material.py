"""The ocean's material, built from the same nodes for both engines."""

import math

from ...lib import stock, units
from ...lib.nodes import Graph, Socket
from ...lib.stock import node_group
from ...world.haze import sun_light, with_haze
from ...world.wetness import ABSORPTION
from . import attributes, uniforms
from .detail import ripples
from .foam import foam_cover, foam_texture

_UP = (0.0, 0.0, 1.0)
# For an index of refraction of 1.333.
_HEAD_ON_REFLECTANCE = 0.0204


def _hull_rings(graph: Graph, hull: Socket, phase: Socket) -> Socket:
    """The slope of rings too fine for the mesh."""
    tilted = units.bump(graph, hull, 0.05)
    inwards = (tilted - graph.node("NewGeometry")["Normal"]) * (20.0, 20.0, 0.0)
    return inwards * ((hull * (2 * math.pi / 0.32) - phase).math("SINE") * hull.smooth(1.3, 0.0) * 0.07)


def _facing_normal(graph: Graph, slope: Socket, seen: Socket) -> tuple[Socket, Socket]:
    """The shading normal, and the cosine of its angle to the view.

    From a low angle, waves hide their far sides, so the visible ones lean towards the viewer. A normal map
    hides nothing, and is leant by hand (after Ross, Dion and Potvin 2005).
    """
    geometry = graph.node("NewGeometry")
    view, smooth = geometry["Incoming"], geometry["Normal"]
    towards = (view * (1.0, 1.0, 0.0)).math("NORMALIZE")
    spread = (seen * 0.5).math("SQRT")
    lean = spread * spread / (smooth.math("DOT_PRODUCT", view).math("MAXIMUM", 0.0) + spread * 0.8 + 1e-4)
    normal = (smooth - slope + towards * lean).math("NORMALIZE")
    facing = normal.math("DOT_PRODUCT", view)
    # What still faces away is turned until it mirrors the sky, and not the sea below.
    least = view.z.math("ABSOLUTE").math("MINIMUM", 0.3) * 0.5 + 0.02
    kept = facing.math("SMOOTH_MAX", least, 0.08)
    return (normal + view * (kept - facing)).math("NORMALIZE"), kept


def _glow(graph: Graph, facing: Socket, slope: Socket) -> Socket:
    """Sunlight that passes through thin crests towards the viewer."""
    geometry = graph.node("NewGeometry")
    sea = uniforms.SEA.read(graph)
    sun, sunlight = sun_light(graph)
    backlit = (-geometry["Incoming"]).math("DOT_PRODUCT", sun).remap(-0.4, 1.0, 0.08, 1.0) ** 2.0
    crest = ((units.in_metres(graph, geometry["Position"].z) - sea.level) / sea.significant_height).smooth(
        -0.1, 0.65
    ) * sea.significant_height.remap(0.0, 1.2)
    steep = (
        ((geometry["Normal"] - slope) * (1.0, 1.0, 0.0))
        .math("DOT_PRODUCT", geometry["Incoming"])
        .remap(-0.02, 0.35)
    )
    return sunlight * (backlit * crest * steep * facing.remap(1.0, 0.5) * sun.z.remap(0.0, 0.3, 0.055, 0.3))


def _bed_pattern(
    graph: Graph, place: Socket, slope: Socket, depth: Socket, wind: Socket, fertility: Socket
) -> Socket:
    """Reefs on sand, under a net of sunlight, all swaying with the ripples that they are seen through."""
    refracted = place + slope * depth.math("MINIMUM", 3.0) * 0.45
    fine, heads, reefs = (foam_texture(graph, refracted, metres) for metres in (7.0, 37.0, 210.0))
    growth = reefs.z * 0.8 + reefs.y * 0.7 + heads.y * 0.75 + fine.y * 0.3 + fertility
    blur = depth.remap(2.5, 9.0, 0.0, 0.22)
    is_reef = growth.smooth(1.31 - blur, 1.46 + blur) * depth.remap(0.7, 1.8)
    reef = graph.mix(heads.x * fine.y.remap(0.3, 0.7), (0.1, 0.11, 0.08), (0.75, 0.5, 0.25))
    warped = refracted + (graph.vector(fine.z, heads.y) - 0.5) * (0.7, 0.7, 0.0)
    cells = graph.node(
        "TexVoronoi", {"Vector": warped, "Scale": 2.6}, voronoi_dimensions="2D", feature="F1"
    ).out
    focus = (
        depth.smooth(0.0, 0.8)
        * depth.smooth(6.0, 2.5)
        * sun_light(graph)[1].y.remap(0.2, 1.2)
        * wind.remap(0.2, 2.0)
    )
    net = graph.mix(focus, 1.0, cells.remap(0.2, 0.8) ** 4.0 * heads.z.remap(0.3, 0.7, 0.5, 1.7) + 0.8)
    return graph.mix(is_reef, (1.0, 1.0, 1.0), reef) * (net * (heads.z * 0.4 + 0.72))


@node_group("Wave Scene Ocean", version=2)
def _ocean(graph: Graph) -> None:
    water_color = uniforms.WATER_COLOR.read(graph)
    deep, clarity = water_color.deep, water_color.clarity
    sand = graph.input("Bed Color", "Color", (0.4, 0.47, 0.42), description="What tints the shallows")
    glow_color = graph.input("Glow Color", "Color", (0.035, 0.42, 0.33), description="Crests lit from behind")
    strength = graph.input(
        "Ripples", default=1.0, min_value=0.0, max_value=3.0, description="Strength of the smallest waves"
    )
    foam_color = graph.input("Foam Color", "Color", (0.86, 0.88, 0.88))

    rest, shallows = (
        graph.attribute(attributes.REST)["Vector"],
        graph.attribute(attributes.SHALLOWS)["Vector"],
    )
    place, detail, gain = rest * (1.0, 1.0, 0.0), rest.z, shallows.y
    hull = graph.attribute(attributes.HULL)["Fac"]
    sea, timing = uniforms.SEA.read(graph), uniforms.CLOCK.read(graph)
    clock = timing.sine.math("ARCTAN2", timing.cosine)
    depth = (shallows.x + units.in_metres(graph, graph.node("NewGeometry")["Position"].z) - sea.level).math(
        "MAXIMUM", 0.0
    )

    # Gusts roughen the sea in patches, and the same noise bends the textures, which hides their repeat.
    noise = graph.node(
        "TexNoise", {"Vector": place, "Scale": 0.011, "Detail": 2.0, "Roughness": 0.4}, noise_dimensions="2D"
    )["Color"]
    bent = place + (noise - 0.5) * (22.0, 22.0, 0.0)
    gusts = noise.z.remap(0.3, 0.7, -0.35, 0.25)
    rippling = strength * (1.0 + gusts) * depth.remap(0.0, 0.6, 0.35, 1.0)
    where = {"Place": bent, "Detail": detail, "Gain": gain}
    waves = graph.group(ripples(), where | {"Strength": rippling})
    elevation = units.in_metres(graph, graph.node("NewGeometry")["Position"].z) - sea.level
    weather = {
        "Streak Direction": timing.streak_direction,
        "Streak Weight": timing.streak_weight,
        "Wind Speed": sea.wind_speed,
        "Whitecap Rarity": sea.whitecap_rarity,
        "Relative Height": elevation / sea.significant_height,
    }
    foam = graph.group(foam_cover(), where | weather | {"Gusts": gusts, "Clock": clock})

    rings = _hull_rings(graph, hull, clock * 18.0 + foam_texture(graph, bent, 12.0).z * 14.0)
    normal, facing = _facing_normal(graph, waves["Slope"] + rings, waves["Seen"])
    unseen = waves["Unseen"].math("MAXIMUM", 1e-6)
    rough_facing = (facing + unseen * 0.5 / (facing + (unseen * 0.5).math("SQRT") * 0.8)).clamp()
    fresnel = (1.0 - rough_facing) ** 5.0 * (1 - _HEAD_ON_REFLECTANCE) + _HEAD_ON_REFLECTANCE
    mirror = graph.node(
        "BsdfAnisotropic", {"Color": 1.0, "Roughness": unseen**0.25 * 0.8, "Normal": normal}
    ).out

    # The bed is partly seen and partly painted: EEVEE has no tinted transparency that keeps reflections.
    path = depth * 2.0 / clarity
    clear = graph.vector(*((path * -rate).math("EXPONENT") for rate in ABSORPTION))
    bed = sand * _bed_pattern(graph, bent, waves["Slope"], depth, sea.wind_speed, (noise.x - 0.52) * 0.9)
    bubbles = glow_color * (foam["Amount"] ** 2.0 * 0.2)
    color = deep * (1.0 - clear) + bed * clear + bubbles
    body = graph.node(
        "BsdfDiffuse", {"Color": color, "Normal": graph.mix(0.35, _UP, normal).math("NORMALIZE")}
    ).out
    glow = graph.node("Emission", {"Color": glow_color * _glow(graph, facing, waves["Slope"])}).out
    body = graph.node("AddShader", {0: body, 1: glow}).out
    transparent = graph.node("BsdfTransparent").out
    # Ripples break up what is seen of a hull under water.
    glimpse = (
        waves["Slope"].math("DOT_PRODUCT", graph.node("NewGeometry")["Incoming"]).remap(-0.1, 0.1, 0.4, 0.85)
    )
    near_hull = hull.smooth(1.6, 0.1) * glimpse * clarity.remap(0.0, 1.0, 0.3, 1.0)
    seen_through = (path * -0.42).math("EXPONENT").math("MAXIMUM", near_hull)
    water = graph.mix(fresnel, graph.mix(seen_through, body, transparent), mirror)

    froth = graph.node(
        "BsdfDiffuse", {"Color": foam_color, "Normal": graph.mix(0.6, _UP, normal).math("NORMALIZE")}
    ).out
    surface = with_haze(graph, graph.mix(foam["Cover"], water, froth))
    graph.output("Shader", graph.mix(hull.math("LESS_THAN", 0.0), surface, transparent), "Shader")


@stock.material("Wave Scene Ocean", diffuse_color=(0.02, 0.14, 0.25, 1.0), roughness=0.15)
def ocean_material(graph: Graph) -> Socket:
    return graph.group(_ocean()).out
