"""A frame of the fountain, through to the evaluated object, beside Blender's particle system."""

from collections.abc import Callable

import bpy
from bpy.types import Object, Scene

from wave_scene.blender.lib import meshes

from .timing import (
    Work,
    frame_stepper,
    frame_time,
    fresh_scene,
    interleaved,
    median_time,
    peer_scene,
    print_table,
    run,
)


def particle_system(count: int) -> Scene:
    """As many particles in flight under gravity, with Blender's defaults."""
    scene, mesh = peer_scene(), bpy.data.meshes.new("Emitter")
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
    obj = bpy.data.objects.new("Emitter", mesh)
    scene.collection.objects.link(obj)
    settings = obj.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_end, settings.lifetime, settings.normal_factor = count, 1, 250, 8
    return scene


def _playing(obj: Object) -> Work:
    return frame_stepper(obj.users_scene[0])


def _moving(obj: Object) -> Work:
    for frame in (1, 100):
        obj.location.x = frame / 10
        obj.keyframe_insert("location", frame=frame)
    return _playing(obj)


def _handing_over(obj: Object) -> Work:
    """The least that a frame can cost: ready values go into the mesh, and Blender evaluates it."""
    values = {name: meshes.read(obj.data, name) for name in ("position", "age")}
    obj.wave_scene.role, play = "NONE", _playing(obj)

    def step() -> None:
        for name, array in values.items():
            meshes.write(obj.data, name, array)
        obj.data.update()
        play()

    return step


def step_row(count: int, label: str, stepper: Callable[[Object], Work], **settings: object) -> list[object]:
    fresh_scene()
    bpy.ops.wave_scene.add_fountain(count=count, **settings)
    step = stepper(bpy.context.object)
    peer = particle_system(count)
    # Only an active scene simulates its particles.
    with bpy.context.temp_override(scene=peer, view_layer=peer.view_layers[0]):
        bpy.context.evaluated_depsgraph_get()
    ours, theirs = interleaved(step, frame_stepper(peer), repeats=15)
    return [count, label, ours, theirs, theirs / ours]


def other_rows() -> list[list[object]]:
    scene = fresh_scene()
    bpy.ops.wave_scene.add_rain(amount=0)
    rows: list[list[object]] = [["Frame of no rain", frame_time(scene)]]
    bpy.context.object.wave_scene.rain.amount = 1
    rows.append(["Frame of a downpour", frame_time(scene)])
    fresh_scene()
    bpy.ops.wave_scene.add_fountain(count=100_000)
    fountain = bpy.context.object.wave_scene.fountain
    slide = median_time(lambda: setattr(fountain, "lift", fountain.lift + 0.01))
    return [*rows, ["Lift slider, 100,000 particles", slide]]


def main() -> None:
    cases = (
        ("Defaults", _playing, {}),
        (
            "Water, drag, wind, size over life",
            _playing,
            {"look": "WATER", "drag": 0.5, "wind": (1, 1), "end_size": 2},
        ),
        ("Moving start point", _moving, {}),
        ("No arithmetic: Blender's share", _handing_over, {}),
    )
    print_table(
        ["Particles", "Fountain", "Ours (ms)", "Particle system (ms)", "Times faster"],
        (step_row(count, *case, **settings) for count in (100_000, 1_000_000) for *case, settings in cases),
    )
    print_table(["Case", "Ours (ms)"], other_rows())


if __name__ == "__main__":
    run(main)
