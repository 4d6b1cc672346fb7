"""Renders a saved file as a farm does: in chunks, each by a Blender of its own."""

import subprocess
from pathlib import Path

import bpy
import numpy as np
from helpers import read_picture

from wave_scene.blender.output.render.job import blender_command

SCRIPTS = Path(__file__).with_name("scripts")


def read_frames(folder):
    """(frames, height, width, 3), in the order of their numbers."""
    return np.stack([read_picture(path) for path in sorted(Path(folder).glob("*.png"))])


def render_straight(folder):
    """The open scene's whole range, in this process."""
    bpy.context.scene.render.filepath = f"{folder}/"
    bpy.ops.render.render(animation=True)
    return read_frames(folder)


def render_chunks(blend, chunks, folder, *, with_add_on=True):
    """`chunks` are (first, last) pairs, rendered in the order given. Scripts in the file are off."""
    for first, last in chunks:
        arguments = [blend, first, last, folder, "live" if with_add_on else "bare"]
        command = [*blender_command(SCRIPTS / "render_chunk.py"), *map(str, arguments)]
        subprocess.run(command, check=True, timeout=300)
    return read_frames(folder)


def assert_same_frames(frames, expected, share=0.02):
    """The error in each frame is a small share of what moves from one frame to the next."""
    assert frames.shape == expected.shape
    motion = np.abs(np.diff(expected, axis=0)).mean(axis=(1, 2, 3))
    assert motion.min() > 1e-4, "A frame that is stale would not show in this scene"
    assert np.abs(frames - expected).mean(axis=(1, 2, 3)).max() < share * motion.min()
