"""A frame of the fountain, through to the evaluated object, beside Blender's particle system."""

import bpy
from bpy.types import Scene

from .timing import (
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


def step_row(count: int, label: str, is_moving: bool = False, **settings: object) -> list[object]:
    scene = fresh_scene()
    bpy.ops.wave_scene.add_fountain(count=count, **settings)
    for frame in (1, 100) if is_moving else ():
        bpy.context.object.location.x = frame / 10
        bpy.context.object.keyframe_insert("location", frame=frame)
    peer = particle_system(count)
    # Only an active scene simulates its particles.
    with bpy.context.temp_override(scene=peer, view_layer=peer.view_layers[0]):
        bpy.context.evaluated_depsgraph_get()
    ours, theirs = interleaved(frame_stepper(scene), frame_stepper(peer), repeats=15)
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
        ("Defaults", {}),
        ("Water, drag, wind, size over life", {"look": "WATER", "drag": 0.5, "wind": (1, 1), "end_size": 2}),
        ("Moving start point", {"is_moving": True}),
    )
    print_table(
        ["Particles", "Fountain", "Ours (ms)", "Particle system (ms)", "Times faster"],
        (step_row(count, label, **settings) for count in (100_000, 1_000_000) for label, settings in cases),
    )
    print_table(["Case", "Ours (ms)"], other_rows())


if __name__ == "__main__":
    run(main)
