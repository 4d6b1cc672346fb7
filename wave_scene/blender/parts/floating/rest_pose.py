"""How the user has placed and weighted each floater, before the water moves it."""

import math
from dataclasses import dataclass

import bpy
from bpy.types import Object
from mathutils import Matrix

from ....core.floating.body import Body, body
from ....core.floating.settings import FloaterSettings
from ....core.floating.vessel import Stir
from ....core.floating.wave_response import RestPose
from ...engine import caches, pose_offset, revisions
from ...engine.frame import Frame
from ...engine.part import read_settings
from ...engine.sources import is_ours
from ...lib import units
from ...lib.keyframes import is_animated
from . import hulls
from .rigs import Carrier

_SCALE_STEPS = 2**13
_UPRIGHTS = [Matrix(rows).transposed() for rows in hulls.UPRIGHTS.tolist()]


@dataclass(frozen=True)
class _Moored:
    epoch: int
    pose: Matrix
    resting: RestPose | None


_moored: dict[int, _Moored] = caches.table()


def is_turned_by_animation(obj: Object, carrier: Carrier | None) -> bool:
    while obj:
        if not all(map(is_ours, obj.constraints)) or is_animated(obj, ("rotation", "delta_rotation")):
            return True
        obj = obj.parent
    return carrier is not None and carrier.is_turned_by_animation


def _rounded(scale: float) -> float:
    """Turning an object changes the last digits of its scale, which must not make a new body."""
    mantissa, exponent = math.frexp(scale)
    return math.ldexp(round(mantissa * _SCALE_STEPS) / _SCALE_STEPS, exponent)


def _body(obj: Object, pose: Matrix) -> tuple[Body, Matrix] | None:
    """The hull with its weight, and the rotation of its upright axes. None until it has been measured."""
    known = hulls.stored(obj.original)
    if not known:
        return None
    hull, upright = known
    settings = read_settings(FloaterSettings, obj.wave_scene.floater)
    axes = pose.to_3x3() @ _UPRIGHTS[upright]
    scale, turn = [column.length for column in axes.col], axes.normalized()
    if pose.is_negative:
        scale[0], turn.col[0] = -scale[0], -turn.col[0]
    return body(
        hull, tuple(map(_rounded, scale)), settings.density, settings.mass, settings.ballast, settings.level
    ), turn


def body_of(obj: Object) -> Body | None:
    """As it was last shown. This changes nothing, so a panel may call it."""
    found = _body(obj, Matrix.Scale(units.metres(bpy.context.scene), 4) @ obj.matrix_world)
    return found[0] if found else None


def _rest_pose(obj: Object, pose: Matrix, is_driven: bool, keeps_tilt: bool) -> RestPose | None:
    if not (found := _body(obj, pose)):
        return None
    weighted, turn = found
    rows, settings = (*turn[0], *turn[1], *turn[2]), obj.wave_scene.floater
    stir, drop_frame = (
        Stir.of(settings.wake, settings.wash, settings.spray),
        settings.drop_frame if settings.drop else None,
    )
    return RestPose(
        weighted,
        pose.translation[:],
        rows,
        keeps_tilt,
        is_driven,
        settings.damping,
        stir,
        settings.lean,
        drop_frame,
    )


def rest_pose_of(obj: Object, carrier: Carrier | None, frame: Frame) -> RestPose | None:
    """None for cargo, which rides on its parent. One that nothing animates is read only when it changes."""
    if carrier or obj.animation_data or obj.parent or len(obj.constraints) > 1:
        if pose_offset.has_offset(obj.parent):
            return None
        pose = frame.rest_matrix(obj)
        if carrier:
            if carrier.rides_on(obj):
                carrier.check_free()
            pose = carrier.deformation_in(frame) @ pose
        return _rest_pose(frame.evaluated(obj), pose, True, is_turned_by_animation(obj, carrier))
    last, pose = _moored.get(obj.session_uid), frame.in_metres(obj.matrix_basis)
    if not (last and last.epoch == revisions.epoch() and last.pose == pose):
        pose = pose.copy()
        last = _moored[obj.session_uid] = _Moored(
            revisions.epoch(), pose, _rest_pose(obj, pose, False, False)
        )
    return last.resting
