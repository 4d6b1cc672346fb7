"""Runs the parts for one frame: what must be written before Blender evaluates it, and then each phase."""

import bpy

from . import linking, pose_offset, problems, registry
from .frame import Frame
from .part import Input, Part, Phase, check_format
from .quiet import quietly


def prepare(frame: Frame) -> None:
    """A handler's writes reach what depends on them one evaluation late, so these come before it."""
    with quietly():
        followers = [Input(obj) for obj in frame.all_objects if pose_offset.may_follow_others(obj)]
        pose_offset.expose_rest_poses([*followers, *frame.other_inputs], frame.scene)
        prepare_parts(frame)


def prepare_parts(frame: Frame) -> None:
    for part in registry.parts:
        if type(part).prepare is not Part.prepare:
            for obj in frame.live(part):
                with problems.contained(obj, "state", part.name):
                    part.prepare(obj, frame)


def animate(frame: Frame) -> None:
    """Give every live part its values for `frame`. If that has a depsgraph, `prepare` came before it."""
    frame.is_prepared = frame.depsgraph is not None
    with quietly():
        for obj, entry in frame.listed:
            if not entry.parts:
                with problems.contained(obj, "upkeep", ""):
                    check_format(obj)
            elif bpy.data.libraries and entry.parts[0].writes_mesh:
                with problems.contained(obj, "link", ""):
                    linking.check(obj)
        steps = [part.steps() for part in registry.parts]
        for phase in Phase:
            for by_phase in steps:
                if phase in by_phase:
                    by_phase[phase](frame)
    frame.release()
