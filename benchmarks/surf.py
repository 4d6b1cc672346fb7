"""The presets `surf` and `storm` beside the Ocean modifier: python -m benchmarks.surf"""

from collections.abc import Iterator

import bpy

from wave_scene.core.water.settings import WaterSettings

from .ocean import key
from .timing import frame_stepper, fresh_scene, interleaved, ocean_modifier, print_table, run, vertex_count

# Rings with about as many vertices as the modifier has.
_LIKE_THE_PEER = 92
_FRAMES = range(1, 241)
# So that the frames that prepare new surf or foam count too.
_AT_A_TIME = 16


def _steps() -> Iterator[list[object]]:
    usual = WaterSettings.viewport_resolution
    for preset in ("surf", "storm"):
        for cells, is_moving in ((usual, False), (_LIKE_THE_PEER, False), (usual, True)):
            scene = fresh_scene()
            bpy.ops.wave_scene.add_water_scene(preset=preset)
            water, place = scene.objects["Sea"], scene.camera.location.copy()
            water.wave_scene.water.viewport_resolution = cells
            if is_moving:
                key(scene.camera, "location", place, (place.x + 120, place.y, place.z))
            peer = frame_stepper(ocean_modifier(256).users_scene[0])
            step = frame_stepper(scene, _FRAMES)
            ours, theirs = interleaved(
                lambda step=step: [step() for _ in range(_AT_A_TIME)],
                peer,
                repeats=len(_FRAMES) // _AT_A_TIME,
                warm_up=1,
            )
            ours /= _AT_A_TIME
            camera = "Moving" if is_moving else "Still"
            yield [preset, vertex_count(water), camera, ours, theirs, f"{ours / theirs:.2f}×"]


def main() -> None:
    print_table(
        ["Preset", "Vertices", "Camera", "Ours (ms)", "Modifier (ms)", "Ours over the modifier"], _steps()
    )


if __name__ == "__main__":
    run(main)
