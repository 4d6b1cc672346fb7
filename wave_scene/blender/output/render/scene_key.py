"""A key that two scenes share only if they render the same frames."""

import glob
import hashlib
import re
from pathlib import Path

import bpy
from bpy.types import ID, Scene

from ....core.settings import BLEND_FORMAT
from ...engine import registry, watch
from ...engine.frame import Frame
from ...lib.contents import content_key

_NOT_RENDERED = (
    "screens",
    "workspaces",
    "window_managers",
    "brushes",
    "palettes",
    "paint_curves",
    "libraries",
)


def scene_key(scene: Scene) -> str:
    """It moves every scene to one frame, so that it does not matter where the playhead stood."""
    for other in sorted(bpy.data.scenes, key=lambda other: other == scene):
        other.frame_set(1)
    # The frames of the last render are still in these.
    twins = {
        twin.data
        for obj in bpy.data.objects
        if (part := registry.part_of(obj)) and (twin := part.render_twin(obj))
    }
    for other in bpy.data.scenes:
        watch.remove(other)
    kinds = [item.identifier for item in bpy.data.bl_rna.properties if item.type == "COLLECTION"]
    blocks: list[ID] = [
        block
        for kind in kinds
        if kind not in _NOT_RENDERED and not kind.startswith("all_")
        for block in getattr(bpy.data, kind)
        if block not in twins and getattr(block, "source", "") != "VIEWER" and (block.users or block == scene)
    ]
    key = content_key(blocks)
    for other in bpy.data.scenes:
        watch.update(other, Frame(other).inputs)
    return hashlib.sha256(
        repr([bpy.app.version_string, BLEND_FORMAT, scene.name, key, _files()]).encode()
    ).hexdigest()


def _files() -> list[tuple[str, int, int]]:
    """Textures, caches and libraries; and for an image that is many files, all that are named like it."""
    paths = set(map(Path, bpy.utils.blend_paths(absolute=True, packed=False)))
    for image in bpy.data.images:
        if image.source in ("SEQUENCE", "TILED") and not image.packed_file:
            path = Path(bpy.path.abspath(image.filepath, library=image.library))
            paths.update(
                path.parent.glob(re.sub(r"<\w+>|\d+", "*", glob.escape(path.name)).replace("**", "*"))
            )
    return [
        (str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(paths) if path.is_file()
    ]
