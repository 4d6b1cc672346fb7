"""What the benchmarks share. Times are in milliseconds and memory in megabytes.

def main():
    ours = fresh_scene()
    bpy.ops.wave_scene.add_water()
    peer = ocean_modifier(256).users_scene[0]
    times = interleaved(frame_stepper(ours), frame_stepper(peer))
    print_table(["Case", "Ours (ms)", "Peer (ms)"], [["Playback", *times]])

if __name__ == "__main__":
    run(main)
"""

import itertools
import math
import os
import resource
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NoReturn

import bpy
from bpy.types import Object, Scene

import wave_scene

Work = Callable[[], object]


def interleaved(*works: Work, repeats: int = 30, warm_up: int = 2) -> list[float]:
    """The median time of each. They take turns, so that noise on the machine hits all alike."""
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(warm_up + repeats):
        for work, times in zip(works, samples, strict=True):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return [1000 * statistics.median(times[warm_up:]) for times in samples]


def median_time(work: Work, repeats: int = 30, warm_up: int = 2) -> float:
    return interleaved(work, repeats=repeats, warm_up=warm_up)[0]


def frame_stepper(scene: Scene, frames: Iterable[int] | None = None) -> Work:
    """Each call plays the next frame of `scene`, through to its evaluated meshes and objects."""
    numbers = itertools.count(1) if frames is None else itertools.cycle(frames)

    def step() -> None:
        scene.frame_set(next(numbers))
        scene.view_layers[0].depsgraph.update()

    return step


def frame_time(scene: Scene, repeats: int = 30, warm_up: int = 2) -> float:
    return median_time(frame_stepper(scene), repeats, warm_up)


def fresh_scene() -> Scene:
    """The only scene of an empty file, with the add-on on."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    wave_scene.register()
    return bpy.context.scene


def peer_scene() -> Scene:
    """A second scene, so that playing one does not evaluate the other."""
    return bpy.data.scenes.new("Peer")


def ocean_modifier(cells: int, scene: Scene | None = None) -> Object:
    """Blender's own moving sea with foam, about `cells` a side, in a scene of its own unless one is given."""
    obj = bpy.data.objects.new("Ocean modifier", bpy.data.meshes.new("Ocean modifier"))
    (scene or peer_scene()).collection.objects.link(obj)
    ocean = obj.modifiers.new("Ocean", "OCEAN")
    ocean.geometry_mode = "GENERATE"
    # The modifier's grid has the square of its resolution a side.
    ocean.resolution = ocean.viewport_resolution = round(math.sqrt(cells))
    ocean.use_foam = True
    ocean.foam_layer_name = "foam"
    for frame in (0, 2400):
        ocean.time = frame / 24
        ocean.keyframe_insert("time", frame=frame)
    return obj


def vertex_count(obj: Object) -> int:
    """The vertices of the evaluated mesh, once its scene has played a frame."""
    return len(obj.evaluated_get(obj.users_scene[0].view_layers[0].depsgraph).data.vertices)


def current_memory() -> float:
    """Linux only, as is `peak_memory`."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def peak_memory() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    print()
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def run(main: Work) -> NoReturn:
    """Call `main` and leave at once, as the 4.5 wheel can hang while Python shuts down."""
    print(f"Blender {bpy.app.version_string}, {os.cpu_count()} cores")
    status = 0
    try:
        main()
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)
