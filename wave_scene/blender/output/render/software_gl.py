"""Keeps EEVEE usable on Linux machines with no GPU, as on a farm or in a container."""

import sys
from pathlib import Path

import bpy
from bpy.types import Scene

from ...lib import versions

_GPU_DEVICES = ("/dev/dri", "/dev/nvidiactl", "/dev/dxg")


def prepare_render(scene: Scene) -> None:
    """Mesa's anisotropic filter, run on the CPU, takes minutes over ground seen at a grazing angle."""
    has_no_gpu = sys.platform == "linux" and not any(Path(device).exists() for device in _GPU_DEVICES)
    if bpy.app.background and has_no_gpu and scene.render.engine == versions.EEVEE:
        versions.turn_off_anisotropic_filter(scene)
