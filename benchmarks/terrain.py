"""Terrain beside A.N.T. Landscape, which is fetched from Debian 12's blender-data package into the cache."""

import functools
import importlib.util
import itertools
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import bpy

from .timing import Work, fresh_scene, interleaved, median_time, peak_memory, print_table, run

PACKAGE = "pool/main/b/blender/blender-data_3.4.1+dfsg-2_all.deb"
CACHE = Path.home() / ".cache/wave-scene/ant_landscape"

# No seed comes twice, so no cache helps.
_seeds = itertools.count(1)


@functools.cache
def enable_ant() -> None:
    if not CACHE.is_dir():
        CACHE.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE.parent) as folder:
            query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
            mirror = subprocess.check_output(query, text=True).split()[0]
            urllib.request.urlretrieve(mirror + PACKAGE, f"{folder}/data.deb")
            subprocess.run(["dpkg-deb", "-x", f"{folder}/data.deb", folder], check=True)
            Path(folder, "usr/share/blender/scripts/addons/ant_landscape").rename(CACHE)
    spec = importlib.util.spec_from_file_location(CACHE.name, CACHE / "__init__.py")
    assert spec and spec.loader
    module = sys.modules[CACHE.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.register()


def add_ant(side: int = 512) -> None:
    """A bare A.N.T. landscape in the current scene, through to its evaluated mesh."""
    enable_ant()
    bpy.ops.mesh.landscape_add(refresh=True, subdivision_x=side, subdivision_y=side)
    bpy.context.view_layer.update()


def add_ours(side: int = 512) -> None:
    bpy.ops.wave_scene.add_terrain(resolution=side, seed=next(_seeds), erosion=1.0)
    bpy.context.view_layer.update()


def time_in_new_file(work: Work, repeats: int = 3) -> float:
    """The median, with no material or texture left from the last time."""
    enable_ant()
    times = []
    for _ in range(repeats):
        fresh_scene()
        times.append(median_time(work, repeats=1, warm_up=0))
    return sorted(times)[repeats // 2]


def erode_ant() -> None:
    add_ant(256)
    bpy.ops.mesh.eroder()


def slider_times(name: str, ant_name: str, step: float) -> list[float]:
    fresh_scene()
    add_ours()
    ours = bpy.context.object.wave_scene.terrain
    add_ant()
    theirs = bpy.context.object.ant_landscape

    def change_ours() -> None:
        setattr(ours, name, next(_seeds) if name == "seed" else getattr(ours, name) + step)
        bpy.context.view_layer.update()

    def change_theirs() -> None:
        setattr(theirs, ant_name, getattr(theirs, ant_name) + step)
        bpy.ops.mesh.ant_landscape_refresh()
        bpy.context.view_layer.update()

    return interleaved(change_ours, change_theirs, repeats=3, warm_up=0)


def comparisons() -> Iterator[list[object]]:
    def row(case: str, target: int, ours: float, theirs: float) -> list[object]:
        return [case, ours, theirs, f"{theirs / ours:.1f}×", f"{target}×"]

    yield row(
        "New 512², ours eroded and textured", 4, time_in_new_file(add_ours, 5), time_in_new_file(add_ant)
    )
    yield row("Another seed at 512², ours eroded", 10, *slider_times("seed", "random_seed", 1))
    yield row("Another height at 512²", 10, *slider_times("height", "height", 0.1))
    yield row("Eroded 256²", 10, time_in_new_file(lambda: add_ours(256), 5), time_in_new_file(erode_ant))


def sizes() -> Iterator[list[object]]:
    for side in (256, 512, 1024, 2048):
        time = time_in_new_file(functools.partial(add_ours, side), 1 if side > 512 else 3)
        yield [f"{side}²", time, 1000 * time / side**2, peak_memory()]


def main() -> None:
    print_table(["Eroded terrain", "Time (ms)", "Per vertex (µs)", "Peak of the process (MB)"], sizes())
    print_table(["Case", "Ours (ms)", "A.N.T. (ms)", "Faster", "Target"], comparisons())


if __name__ == "__main__":
    run(main)
