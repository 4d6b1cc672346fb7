"""Measures an obstacle's shape and stores it on the object, so that a frame never has to."""

from typing import Any

from bpy.types import Object

from ....core.cache import Recent
from ....core.obstacles.solid import Solid
from ...engine import caches, revisions
from ...engine.frame import Frame
from . import measuring, rigs
from .members import members

_SIGNATURE, _SOLID = "_wave_solid_signature", "_wave_solid"

_solids: Recent[Solid] = Recent(1024)
_measured: dict[int, tuple[Any, ...]] = caches.table()


def update(obj: Object, frame: Frame) -> None:
    group, is_known = members(obj, frame), _SIGNATURE in obj
    if is_known and any(member.mode == "EDIT" for member in group):
        return
    state = measuring.state_of(group, frame)
    if is_known and _measured.get(obj.session_uid) == state:
        return
    points, triangles, carrier, _ = measuring.faces_of(group, frame, measuring.measured_pose(obj, frame))
    signature = measuring.signature_of(points, triangles)
    if obj.get(_SIGNATURE) != signature:
        obj[_SOLID] = _solids.get(signature, lambda: Solid.simplified(points, triangles)).pack()
        obj[_SIGNATURE] = signature
        revisions.next_epoch()
    rigs.store(obj, carrier)
    _measured[obj.session_uid] = state


def stored(obj: Object) -> Solid | None:
    signature = obj.get(_SIGNATURE)
    return _solids.get(signature, lambda: Solid.unpack(obj[_SOLID].to_dict())) if signature else None


def discard(obj: Object) -> None:
    if not obj.wave_scene.floater.enabled:
        rigs.store(obj, None)
    for name in (_SIGNATURE, _SOLID):
        obj.pop(name, None)
