"""The devices that Cycles renders on."""

from collections.abc import Collection
from functools import cache
from typing import Any

import bpy
from bpy.types import Scene

# Fastest first, where a card has more than one.
_BACKENDS = {"OPTIX": "OptiX", "CUDA": "CUDA", "HIP": "HIP", "METAL": "Metal", "ONEAPI": "oneAPI"}


def _preferences() -> Any:
    return bpy.context.preferences.addons["cycles"].preferences


def _gpus(backend: str) -> list[Any]:
    devices = _preferences().get_devices_for_type(backend) if backend in _BACKENDS else []
    return [device for device in devices if device.type == backend]


@cache
def best_backend() -> str:
    """Empty without a GPU. Cached, because asking starts the drivers."""
    built_in = [item[0] for item in _preferences().get_device_types(bpy.context)]
    return next((backend for backend in _BACKENDS if backend in built_in and _gpus(backend)), "")


def known_gpus() -> list[Any]:
    """As the preferences remember them. Asking the drivers can crash, so a panel must use only this."""
    return [device for device in _preferences().devices if device.type in _BACKENDS]


def gpus_in_use(scene: Scene) -> list[Any]:
    if scene.render.engine != "CYCLES" or scene.cycles.device != "GPU":
        return []
    return [gpu for gpu in known_gpus() if gpu.use and gpu.type == _preferences().compute_device_type]


def choose(backend: str, identifiers: Collection[str]) -> None:
    _preferences().compute_device_type = backend
    for device in _gpus(backend):
        device.use = device.id in identifiers
    # A script's change is otherwise not saved.
    bpy.context.preferences.is_dirty = True


def use_gpu(scene: Scene) -> None:
    """Keep the user's choice of GPUs if there is one; otherwise take all, or the CPU if there is none."""
    scene.cycles.device = "GPU" if best_backend() else "CPU"
    if best_backend() and not gpus_in_use(scene):
        choose(best_backend(), [device.id for device in _gpus(best_backend())])


def describe(scene: Scene) -> str:
    """The engine, and for Cycles the device."""
    if scene.render.engine != "CYCLES":
        return scene.render.engine.removeprefix("BLENDER_").removesuffix("_NEXT")
    names = [f"{device.name} ({_BACKENDS[device.type]})" for device in gpus_in_use(scene)]
    return f"Cycles on {', '.join(names) or 'the CPU'}"


def lacks_denoiser(scene: Scene) -> bool:
    """Some distributions build Blender without one, and a render that asks for it fails."""
    if scene.render.engine != "CYCLES" or not scene.cycles.use_denoising:
        return False
    import _cycles  # type: ignore[import-not-found]

    return not _cycles.with_openimagedenoise and not any(gpu.type == "OPTIX" for gpu in gpus_in_use(scene))
