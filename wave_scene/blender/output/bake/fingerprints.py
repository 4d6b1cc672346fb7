"""Keys that change with whatever a bake was made from, and not with the frame or with names."""

import zlib
from typing import Any

from bpy.types import ID, FCurve, Object, Scene

from ....core.cache import Recent
from ....core.settings import declarations
from ...engine import revisions
from ...engine.motion_history.records import Sources
from ...engine.part import Part
from ...lib import meshes
from ...parts.floating.floaters import FLOATER
from ...scenes.registry import PARTS
from . import curves, playback

_RENDER_INPUTS = (
    *("use_motion_blur", "frame_map_old", "frame_map_new"),
    *("resolution_x", "resolution_y", "resolution_percentage"),
)
_BLUR_INPUTS = ("motion_blur_shutter", "motion_blur_position")

_checksums: Recent[int] = Recent(4096)


class _Inputs(Sources):
    """The sources of `block`'s motion and the values at `paths`, without the bake's own playback."""

    def __init__(self, block: ID, scene: Scene, paths: list[str]) -> None:
        self._own_paths = [(block, path) for path in paths]
        super().__init__(block, scene)

    def _note_block(self, block: ID) -> None:
        super()._note_block(block)
        self._read_paths += self._own_paths
        self._own_paths = []
        if isinstance(block, Object) and block.type == "CAMERA":
            self._note_link(block.data)
            self._read_paths += [(block.data, name) for name in ("type", "lens", "sensor_width")]

    def _note_curve(self, curve: FCurve) -> None:
        if not curves.is_ours(curve):
            super()._note_curve(curve)

    def _note_struct(self, struct: Any, prefix: str = "", skip: tuple[str, ...] = ()) -> None:
        if getattr(struct, "name", "") != playback.NAME:
            super()._note_struct(struct, prefix, skip)

    def _note_value(self, block: ID, path: str, value: Any) -> None:
        if not (isinstance(value, str) and (path, 0) in self._animated.get(block, ())):
            super()._note_value(block, path, value)


def parts_of(obj: Object) -> list[Part[Any]]:
    return [*(part for part in PARTS if part.role == obj.wave_scene.role), FLOATER]


def of_object(obj: Object, scene: Scene) -> str:
    paths = [
        f"wave_scene.{part.name}.{name}"
        for part in parts_of(obj)
        for name in declarations(part.settings_type)
    ]
    shape = 0
    if obj.type == "MESH" and (obj.wave_scene.role == "TERRAIN" or obj.wave_scene.floater.enabled):
        shape = _checksums.get(revisions.revision(obj), lambda: zlib.crc32(meshes.read(obj.data).tobytes()))
    return f"{_Inputs(obj, scene, paths).key} {shape}"


def of_render(scene: Scene) -> str:
    names = (*_RENDER_INPUTS, *(_BLUR_INPUTS if scene.render.use_motion_blur else ()))
    return _Inputs(scene, scene, [f"render.{name}" for name in names]).key


def of_cameras(scene: Scene) -> str:
    cuts = sorted((item for item in scene.timeline_markers if item.camera), key=lambda item: item.frame)
    shots = [(item.frame, item.camera) for item in cuts] or [(0, scene.camera)]
    return repr([(number, camera and _Inputs(camera, scene, []).key) for number, camera in shots])
