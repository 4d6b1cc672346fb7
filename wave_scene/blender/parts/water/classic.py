"""Classic water as a mesh, with its scrolling, additive material."""

from bpy.types import Object

from ....core.water import classic
from ....core.water.classic import ClassicWaterSettings
from ...engine.frame import Frame
from ...lib import material_slots, meshes, stock
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...lib.uniforms import Uniform
from ...world.haze import with_haze

_LOOK = Uniform("wave_classic", scroll=1, is_dark=1, facets=1, gloss=1)
_TEXTURE = Uniform("wave_tint", tint=3, repeats=1)
_CLARITY = Uniform("wave_clarity", transmittance=3)
_MOSTLY_HIDDEN = 0.75
# Whole numbers, so that they loop with the scroll.
_RIPPLE_REPEATS = (1.0, 3.0)
# Red is lost first.
_MURK_POWERS = (1.8, 1.0, 0.9)


def build(obj: Object, settings: ClassicWaterSettings) -> None:
    meshes.mark_deforming(obj)
    # Light passes through; this spares EEVEE drawing it into every shadow map.
    obj.visible_shadow = False
    # Only a blended surface can add to all that is behind it, but EEVEE mirrors no object in one.
    # Murky water hides most of what is behind, so it can be dithered.
    material_slots.assign(obj.data, _MURKY if settings.murk >= _MOSTLY_HIDDEN else _CLEAR)


def animate(obj: Object, settings: ClassicWaterSettings, frame: Frame) -> None:
    meshes.write(obj.data, "position", classic.positions(settings, frame.time))
    obj.data.update()
    scroll = classic.scroll(settings, frame.time)
    _LOOK.write(
        obj, scroll=scroll, is_dark=settings.blend == "DARK", facets=settings.facets, gloss=settings.gloss
    )
    _TEXTURE.write(obj, tint=settings.tint, repeats=settings.repeats)
    _CLARITY.write(obj, transmittance=[(1 - settings.murk) ** power for power in _MURK_POWERS])


def _surface(graph: Graph) -> Socket:
    look, pattern = _LOOK.read(graph), _TEXTURE.read(graph)
    at = (graph.node("TexCoord")["UV"] + graph.vector(look.scroll, 0.0)) * pattern.repeats
    chance = graph.node("TexWhiteNoise", {"Vector": at})["Color"]
    color = graph.sharp_image(texture("water.png"), at, chance)["Color"] * pattern.tint
    color = graph.mix(look.is_dark, color, color * color)
    # A level face adds exactly the colour.
    slope = graph.node("NewGeometry")["Normal"].math("DOT_PRODUCT", (-3.0, -2.0, 0.0))
    shade = (slope * look.facets + 1.0).math("MAXIMUM", 0.3)
    # It adds to the picture, and lights nothing.
    glow = graph.node(
        "Emission", {"Color": color, "Strength": shade * (1.0 - graph.node("LightPath")["Is Diffuse Ray"])}
    )
    # Flat faces alone would mirror their surroundings in bands.
    tilts = [
        graph.sharp_image(texture("ripples.png", is_data=True), at * repeat, chance)["Color"] - 0.5
        for repeat in _RIPPLE_REPEATS
    ]
    normal = (graph.node("NewGeometry")["Normal"] + (tilts[0] + tilts[1]) * (0.3, 0.3, 0.0)).math("NORMALIZE")
    fresnel = graph.node("LayerWeight", {"Blend": 0.5, "Normal": normal})["Facing"] ** 5.0 * 0.98 + 0.02
    mirror = graph.node(
        "BsdfAnisotropic", {"Color": fresnel * look.gloss, "Roughness": 0.12, "Normal": normal}
    )
    added = graph.node("AddShader", {0: glow.out, 1: mirror.out}).out
    behind = graph.node("BsdfTransparent", {"Color": _CLARITY.read(graph).transmittance}).out
    return with_haze(graph, graph.node("AddShader", {0: added, 1: behind}).out)


_CLEAR, _MURKY = (
    stock.material(key, surface_render_method=method, diffuse_color=(0.05, 0.3, 0.5, 0.8))(_surface)
    for key, method in (
        ("Wave Scene Classic Water", "BLENDED"),
        ("Wave Scene Murky Classic Water", "DITHERED"),
    )
)
