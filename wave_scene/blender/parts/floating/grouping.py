"""Sorts selected objects into boats: those that touch are one."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils.bvhtree import BVHTree

from ....core.arrays import Array
from ...engine import pose_offset
from ...engine.frame import Frame
from ...engine.sources import Sources, is_ours
from .members import joined, members, solid_pieces

# Models are not watertight: pieces touch across this share of the smaller one, and of the larger.
_GAP_OF_SMALLER, _GAP_OF_LARGER = 0.005, 0.002
_PROBES = 100
_DOWN = (0.0, 0.0, -1.0)


class _Shape:
    """An object with its children, as the world shows them."""

    def __init__(self, obj: Object, frame: Frame) -> None:
        self.obj = obj
        matrices = {member: frame.evaluated(member).matrix_world for member in members(obj, frame)}
        self._pieces = list(solid_pieces(matrices, frame.evaluated))
        self.has_faces = bool(self._pieces)
        origin = np.array([matrices[obj].translation])
        self.points = np.concatenate([piece.points for piece in self._pieces] or [origin])
        self.low, self.high = self.points.min(axis=0), self.points.max(axis=0)
        self.size = float(np.hypot.reduce(self.high - self.low))

    @cached_property
    def tree(self) -> Any:
        points, triangles = joined(self._pieces)
        return BVHTree.FromPolygons(points.tolist(), triangles.tolist(), all_triangles=True)

    def touches(self, smaller: "_Shape") -> bool:
        gap = _GAP_OF_SMALLER * smaller.size + _GAP_OF_LARGER * self.size
        if smaller.has_faces and self.tree.overlap(smaller.tree):
            return True
        return self._is_near(smaller, gap) or (smaller.has_faces and smaller._is_near(self, gap))

    def _is_near(self, other: "_Shape", gap: float) -> bool:
        near = other.points[
            ((self.low - gap <= other.points) & (other.points <= self.high + gap)).all(axis=1)
        ]
        probes = near[:: len(near) // _PROBES + 1].tolist()
        return any(self.tree.find_nearest(point, gap)[0] is not None for point in probes)


def _touching(shapes: list[_Shape]) -> list[list[_Shape]]:
    shapes = sorted(shapes, key=lambda shape: -shape.size)
    lows, highs = (np.array([getattr(shape, end) for shape in shapes]) for end in ("low", "high"))
    labels = np.arange(len(shapes))
    for index, larger in enumerate(shapes):
        reach = (_GAP_OF_SMALLER + _GAP_OF_LARGER) * larger.size
        is_near = ((lows[index:] <= larger.high + reach) & (highs[index:] >= larger.low - reach)).all(axis=1)
        for other in np.flatnonzero(is_near) + index if larger.has_faces else ():
            if labels[other] != labels[index] and larger.touches(shapes[other]):
                labels[labels == labels[other]] = labels[index]
    groups: dict[int, list[_Shape]] = {}
    for label, shape in zip(labels.tolist(), shapes, strict=True):
        groups.setdefault(label, []).append(shape)
    found: list[list[_Shape]] = []
    boxes = np.empty((len(groups), 2, 3))
    for group in groups.values():
        box = np.array(
            [np.min([shape.low for shape in group], 0), np.max([shape.high for shape in group], 0)]
        )
        centre = box.mean(axis=0)
        around = ((boxes[: len(found), 0] <= centre) & (centre <= boxes[: len(found), 1])).all(axis=1)
        # What hangs within a boat and over its faces is aboard, as a sail or a lamp may.
        under = (found[index] for index in np.flatnonzero(around) if _is_over(centre, found[index]))
        if boat := next(under, None):
            boat += group
        else:
            boxes[len(found)] = box
            found.append(group)
    return found


def _is_over(point: Array, group: list[_Shape]) -> bool:
    return any(
        shape.has_faces and shape.tree.ray_cast(point.tolist(), _DOWN)[0] is not None for shape in group
    )


def _hull_of(group: list[_Shape]) -> Object:
    """The piece that is both broad and low."""
    bottom, top = min(shape.low[2] for shape in group), max(shape.high[2] for shape in group)

    def breadth(shape: _Shape) -> float:
        lowness = 1 - ((shape.low[2] + shape.high[2]) / 2 - bottom) / max(top - bottom, 1e-9)
        return float((shape.high - shape.low)[:2].prod() * lowness**3)

    return max(group, key=breadth).obj


def boats(chosen: list[Object], frame: Frame) -> dict[Object, list[Object]]:
    """The hull of each, with its other pieces. What floats already stays a boat of its own.

    Things with no faces, such as a lamp, come along if they are aboard, and are otherwise left out.
    """
    if len(chosen) < 2:
        return {obj: [] for obj in chosen}
    found: dict[Object, list[Object]] = {}
    for group in _touching([_Shape(obj, frame) for obj in sorted(chosen, key=lambda obj: obj.name)]):
        afloat = [shape for shape in group if pose_offset.constraint_of(shape.obj)]
        own = [shape for shape in afloat if not shape.obj.wave_scene.floater.floats_with]
        found |= {shape.obj: [] for shape in own}
        # A rig stays put: the meshes that it deforms are carried by their own objects.
        loose = [shape for shape in group if shape not in afloat and (shape.has_faces or not shape.obj.pose)]
        if solid := own or [shape for shape in loose if shape.has_faces]:
            hull = _hull_of(solid)
            found[hull] = [shape.obj for shape in loose if shape.obj != hull]
    return found or {chosen[0]: []}


def can_adopt(hull: Object, piece: Object, frame: Frame) -> bool:
    """Whether `piece` can become a child of `hull`, with every parent and all motion left as they are."""
    if piece.parent or piece.override_library or piece.rigid_body or not all(map(is_ours, piece.constraints)):
        return False
    course, motion = (Sources(frame.scene, has_key=False).add_pose(obj) for obj in (hull, piece))
    is_tied = piece in course.objects or len(motion.objects) > 1
    return not is_tied and not (course.is_animated and motion.is_animated)


@contextlib.contextmanager
def adopted(hull: Object, piece: Object, frame: Frame) -> Iterator[None]:
    """It stays where it is. An error inside takes the parent off again."""
    before = piece.matrix_parent_inverse.copy()
    piece.parent = hull
    piece.matrix_parent_inverse = frame.evaluated(hull).matrix_world.inverted_safe()
    try:
        yield
    except BaseException:
        piece.parent, piece.matrix_parent_inverse = None, before
        raise
