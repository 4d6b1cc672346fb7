"""Finds the ground under a water, and samples it."""

import zlib

import numpy as np
from bpy.types import Object

from ...core.cache import Recent
from ...core.errors import WaveSceneError
from ...core.water.bed import Bed
from ..engine import caches, pose_offset
from ..engine.frame import Frame
from ..engine.part import NO_ROLE, role_of
from ..lib import meshes
from . import ground

_SAMPLES = 640
_by_revision: Recent[Bed | None] = caches.recent(6)
_by_content: Recent[Bed] = Recent(4)


def _can_be_bed(obj: Object, frame: Frame) -> bool:
    """The water moves a floater, and so cannot lie on one."""
    is_land = obj.type == "MESH" and (role_of(obj) == NO_ROLE or ground.provider_of(obj))
    return bool(is_land) and not (
        pose_offset.has_offset(obj) or pose_offset.hides_rest_pose(obj, frame.scene)
    )


def grounds_under(chosen: Object | None, frame: Frame) -> list[Object]:
    """The bed that the user has `chosen` acts even if it does not render, as a proxy."""
    if chosen is None:
        return [obj for obj in ground.grounds(frame) if _can_be_bed(obj, frame)]
    if not _can_be_bed(chosen, frame):
        raise WaveSceneError(
            f"'{chosen.name}' cannot be the sea bed. Pick a terrain, or your own mesh that does not float."
        )
    return [chosen]


def bed_of(grounds: list[Object], frame: Frame) -> Bed | None:
    key = tuple((ground.shape_key(obj, frame), frame.matrix(obj).copy().freeze()) for obj in grounds)
    return _by_revision.get(key, lambda: _sample(grounds, frame)) if grounds else None


def _sample(grounds: list[Object], frame: Frame) -> Bed | None:
    solid = {}
    for obj in grounds:
        with ground.rendered_mesh(obj, frame) as mesh:
            if mesh.polygons:
                solid[obj] = meshes.transformed(frame.matrix(obj), meshes.read(mesh))
    if not solid:
        return None
    points = np.concatenate(list(solid.values()))
    low, high = (
        np.array([extreme(points[:, axis]) for axis in (0, 1)], float) for extreme in (np.min, np.max)
    )
    if not (high - low).min() > 1e-3:
        return None
    # Rounding must not put the outermost samples off the terrain.
    inset = (high - low) * 1e-5
    low, high = low + inset, high - inset
    x, y = np.meshgrid(*np.linspace(low, high, _SAMPLES).T)
    exact = ground.top_of(list(solid), frame)
    heights = exact(x, y).astype(np.float32)
    # On a long coast, an edit can fall between the samples.
    checksum = zlib.crc32(points.tobytes(), zlib.crc32(heights.tobytes()))
    bed = Bed(tuple(low.tolist()), tuple(high.tolist()), heights, checksum, exact)
    # An update that changed no height keeps the shore that was solved for the same bed.
    return _by_content.get((bed.low, bed.high, bed.checksum), lambda: bed)
