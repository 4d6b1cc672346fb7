"""The world that shows a sky, and how it comes and goes without costing the user theirs."""

import math

import bpy
from bpy.types import Scene, World

from ...lib import startup_file, versions
from ...lib.datablocks import key_of, stamp
from ...lib.nodes import Graph, Node, Socket
from ...lib.stock import node_group
from ...world import sky_dome, sky_uniforms
from ...world.sky_uniforms import driven
from . import clouds

_KEY = "Wave Scene Sky"
_PREVIOUS = "wave_scene_previous_world"
# Both are drawn larger than life, as they seem to the eye and in a lens's glare.
_SUN_RADIUS = math.radians(0.5)
_MOON_RADIUS = math.radians(0.75)
_STAR_CELLS = 260.0


def is_sky_world(world: World | None) -> bool:
    return key_of(world) == _KEY


def is_free(scene: Scene) -> bool:
    """Whether the scene has no world that anybody made, or chose in place of a sky's."""
    world = scene.world
    if world is None:
        return True
    return startup_file.is_startup_world(world) and all(
        other.get(_PREVIOUS) != world for other in bpy.data.worlds
    )


def install(scene: Scene) -> None:
    """Give the scene a sky's world. The one that it had stays in the file."""
    world = stamp(bpy.data.worlds.new(_KEY), _KEY)
    graph = Graph(versions.empty_node_tree(world))
    sky = graph.group(_sky())
    sky_uniforms.drive(world, sky)
    graph.node("OutputWorld", {"Surface": sky.out})
    graph.arrange()
    # The sun is a lamp. What is left is smooth, so neither engine need search it for light on each frame.
    world.sun_threshold = 0.0
    world.probe_resolution = "512"
    if hasattr(world, "cycles"):
        world.cycles.sampling_method = "NONE"
    if previous := scene.world:
        world[_PREVIOUS] = previous
        if not previous.library:
            sky_uniforms.remove(previous)
            previous.use_fake_user |= not startup_file.is_startup_world(previous)
    scene.world = world


def release(scene: Scene) -> None:
    """The scene's sky is gone: bring back the world from before it."""
    world = scene.world
    if not is_sky_world(world):
        sky_uniforms.remove(world)
        return
    scene.world = world.get(_PREVIOUS)
    if not world.users:
        world.pop(_PREVIOUS, None)


def _heavenly_bodies(graph: Graph, direction: Socket) -> Socket:
    sun = driven(graph, sky_uniforms.SUN).direction
    color, night = driven(graph, sky_uniforms.DISC).color, driven(graph, sky_uniforms.AIR).night
    is_moon = night.math("GREATER_THAN", 0.0)
    offset = (direction - sun) / graph.mix(is_moon, _SUN_RADIUS, _MOON_RADIUS)
    radius = offset.math("LENGTH")
    seas = graph.node("TexNoise", {"Vector": offset, "Scale": 1.1, "Detail": 1.0}).out.smooth(
        0.42, 0.6, 1.0, 0.35
    )
    glare = 0.05 / (radius * radius + 1.0) ** 1.5
    disc = radius.smooth(0.85, 1.05, 1.0, 0.0) * graph.mix(is_moon, 1.0, seas) + glare

    grid = direction * _STAR_CELLS
    star = graph.node("TexWhiteNoise", {"Vector": grid.math("FLOOR")})
    spot = grid.math("FRACTION").math("DISTANCE", (0.5, 0.5, 0.5)).smooth(0.05, 0.3, 1.0, 0.0)
    magnitude = star["Value"].remap(0.93, 1.0) ** 7.0 * direction.z.smooth(0.02, 0.3)
    return color * (disc + spot * magnitude * night * 0.2)


@node_group(_KEY)
def _sky(graph: Graph) -> None:
    view = graph.node("TexCoord")["Generated"].math("NORMALIZE")
    direction = view.math("MAXIMUM", (-1.0, -1.0, 0.0)).math("NORMALIZE")
    clear = sky_uniforms.nested(graph, sky_dome.clear_sky(), {"View": direction}).out
    rays = graph.node("LightPath")
    sheet = sky_uniforms.nested(graph, clouds.cloud_sheet(), {"View": direction})
    far, near = (
        sky_uniforms.nested(graph, rings(), {"View": direction, "Sky": clear})
        for rings in (clouds.far_cumulus, clouds.near_cumulus)
    )

    def over(layer: Node, behind: Socket) -> Socket:
        return graph.mix(layer["Opacity"], behind, layer["Color"])

    def shown(color: Socket) -> Socket:
        return graph.node("Background", {"Color": color}).out

    # Only the camera sees the disc: the lamp already gives its light and its glitter.
    high = over(sheet, _heavenly_bodies(graph, direction).math("MULTIPLY_ADD", rays["Is Camera Ray"], clear))
    # Cycles skips the idle side of a mix of shaders, so each ray pays only for the layers that it meets.
    low = graph.mix(
        view.z.math("LESS_THAN", clouds.FAR_TOP), shown(over(near, high)), shown(over(near, over(far, high)))
    )
    cloudy = graph.mix(view.z.math("LESS_THAN", clouds.NEAR_TOP), shown(high), low)
    clearness = (
        (-driven(graph, sky_uniforms.AIR).veil / (direction.z + 1e-7)).math("EXPONENT").remap(0.0, 0.98)
    )
    above = graph.mix(
        clearness, shown(sky_uniforms.nested(graph, sky_dome.horizon(), {"View": view}).out), cloudy
    )
    depth = view.z.smooth(-math.sin(math.radians(3.0)), -math.sin(math.radians(0.6)), 1.0, 0.0)
    graph.output(
        "Background", graph.mix(depth, above, shown(driven(graph, sky_uniforms.DEEP_WATER).color)), "Shader"
    )
