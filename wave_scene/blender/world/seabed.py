"""Finds the terrain under a water, and samples it."""

import zlib

import numpy as np
from bpy.types import Object

from ...core.cache import Recent
from ...core.errors import WaveSceneError
from ...core.water.shore import Bed
from ..engine import pose_offset, revisions
from ..engine.frame import Frame
from ..engine.part import role_of
from ..lib import meshes
from .ground import catch_up, highest, visible_mesh

_SAMPLES = 640
_by_revision: Recent[Bed | None] = Recent(6)
_by_content: Recent[Bed] = Recent(4)


def _can_be_bed(obj: Object) -> bool:
    """What the add-on moves would be read a frame late."""
    return obj.type == "MESH" and role_of(obj) in ("NONE", "TERRAIN") and not pose_offset.has_offset(obj)


def terrains_under(water: Object, frame: Frame) -> list[Object]:
    chosen = water.wave_scene.water.terrain
    if chosen and not _can_be_bed(chosen):
        raise WaveSceneError(
            f"'{chosen.name}' cannot be the sea bed. Pick a terrain, or your own mesh that does not float."
        )
    return [chosen] if chosen else [obj for obj in frame.objects("TERRAIN") if _can_be_bed(obj)]


def bed_under(water: Object, frame: Frame) -> Bed | None:
    terrains = terrains_under(water, frame)
    if not terrains:
        return None
    for obj in terrains:
        catch_up(obj, frame)
    key = tuple(
        (revisions.revision(obj), frame.matrix(obj).copy().freeze(), obj.animation_data and frame.number)
        for obj in terrains
    )
    return _by_revision.get(key, lambda: _sample(terrains, frame))


def _sample(terrains: list[Object], frame: Frame) -> Bed | None:
    solid = [obj for obj in terrains if visible_mesh(obj, frame).polygons]
    if not solid:
        return None
    points = np.concatenate(
        [meshes.transformed(frame.matrix(obj), meshes.read(visible_mesh(obj, frame))) for obj in solid]
    )
    low, high = (
        np.array([extreme(points[:, axis]) for axis in (0, 1)], float) for extreme in (np.min, np.max)
    )
    if not (high - low).min() > 1e-3:
        return None
    # Rounding must not put the outermost samples off the terrain.
    inset = (high - low) * 1e-5
    low, high = low + inset, high - inset
    x, y = np.meshgrid(*np.linspace(low, high, _SAMPLES).T)
    heights = highest(solid, frame, x, y).astype(np.float32)
    bed = Bed(tuple(low.tolist()), tuple(high.tolist()), heights, zlib.crc32(heights.tobytes()))
    # An update that changed no height keeps the shore that was solved for the same bed.
    return _by_content.get((bed.low, bed.high, bed.checksum), lambda: bed)
