"""A crate from −1 to 1 as one closed surface: each side is tiled with raised, bevelled boards."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from ..arrays import Array
from ..cache import cached
from ..transforms import normalised

_BEVEL = 0.011
_GAP = 0.003
_EDGE = 1 - _BEVEL
_PANEL = 0.775
_BRACE = 0.15
_PLANKS = 5
# Relief is shallow, so that the crate displaces nearly its whole cube.
_BRACE_TOP, _PLANK_TOP, _GROOVE = 0.997, 0.978, 0.95
_TEXTURE_PER_UNIT = 0.42


@dataclass(frozen=True)
class _Board:
    outline: Array
    """Convex and anticlockwise, in the plane of its side."""
    grain: tuple[float, float]
    top: float
    timber: int
    """Pieces of one timber share their grain and tone."""
    nails: float = 9.0
    """From its middle to the nails at each end."""


@dataclass(frozen=True)
class Boards:
    """`uvs`, `shades` and `nails` have a row for each corner of each face."""

    positions: Array
    faces: list[list[int]]
    uvs: Array
    shades: Array
    nails: Array
    """Along and across the board from its middle, and how far along its nails are."""


def _box(left: float, right: float, low: float, high: float) -> Array:
    return np.array([(left, low), (right, low), (right, high), (left, high)])


def _clipped(outline: Array, sign: int, least: float) -> Array:
    """The part where `sign · (y − x)` is at least `least`."""
    depths = sign * (outline[:, 1] - outline[:, 0]) - least
    kept = []
    for here, there in pairwise([*range(len(outline)), 0]):
        if depths[here] >= 0:
            kept.append(outline[here])
        if depths[here] * depths[there] < 0:
            share = depths[here] / (depths[here] - depths[there])
            kept.append(outline[here] + (outline[there] - outline[here]) * share)
    return np.array(kept)


def _side() -> Iterator[_Board]:
    for timber, (low, high) in enumerate(((-_EDGE, -_PANEL), (_PANEL, _EDGE))):
        yield _Board(_box(-_EDGE, _EDGE, low, high), (1, 0), 1.0, timber, 0.88)
        yield _Board(_box(low, high, -_PANEL, _PANEL), (0, 1), 1.0, timber + 2, 0.68)
    brace = _clipped(_clipped(_box(-_PANEL, _PANEL, -_PANEL, _PANEL), 1, -_BRACE), -1, -_BRACE)
    yield _Board(brace, (0.5**0.5, 0.5**0.5), _BRACE_TOP, 4, 0.93)
    for timber, (low, high) in enumerate(pairwise(np.linspace(-_PANEL, _PANEL, _PLANKS + 1)), start=5):
        for sign in (1, -1):
            yield _Board(_clipped(_box(-_PANEL, _PANEL, low, high), sign, _BRACE), (1, 0), _PLANK_TOP, timber)


def _inset(outline: Array, distance: float) -> Array:
    ahead = normalised(np.roll(outline, -1, axis=0) - outline)
    inward = np.stack([-ahead[:, 1], ahead[:, 0]], axis=1)
    before = np.roll(inward, 1, axis=0)
    return outline + (inward + before) * distance / (1 + (inward * before).sum(axis=1, keepdims=True))


def _joints(start: Array, end: Array, corners: Array) -> Array:
    """All `corners` on an edge, in order, so that neighbouring boards share every vertex."""
    along = ((corners - start) * (end - start)).sum(axis=1) / ((end - start) ** 2).sum()
    apart = np.abs(start + along[:, None] * (end - start) - corners).max(axis=1)
    is_on = (apart < 1e-6) & (along > -1e-6) & (along < 1 + 1e-6)
    return corners[is_on][np.argsort(along[is_on])]


def _faces(board: _Board, corners: Array) -> Iterator[tuple[Array, list[float]]]:
    """The (n, 3) corners of each face, with their shades: dark in the grooves, worn on the bevels."""
    shoulder, top = (
        np.column_stack([_inset(board.outline, inset), np.full(len(board.outline), height)])
        for inset, height in ((_GAP, board.top - _BEVEL), (_GAP + _BEVEL, board.top))
    )
    yield top, [1.0] * len(top)
    for here, there in pairwise([*range(len(top)), 0]):
        yield np.array([shoulder[here], shoulder[there], top[there], top[here]]), [0.4, 0.4, 1.2, 1.2]
        base = _joints(board.outline[here], board.outline[there], corners)
        is_rim = np.abs(base).max(axis=1) > _EDGE - 1e-6
        foot = np.column_stack([base, np.where(is_rim, _EDGE, _GROOVE)])
        yield np.vstack([foot, shoulder[there], shoulder[here]]), [0.1] * len(foot) + [0.3, 0.3]


@cached(8)
def boards(seed: int) -> Boards:
    side = list(_side())
    outlines = np.concatenate([board.outline for board in side])
    # The next side may be turned either way, so the rim carries the joints of both directions.
    rim = outlines[np.abs(outlines).max(axis=1) > _EDGE - 1e-6]
    corners = np.unique(np.concatenate([outlines, rim[:, ::-1]]).round(9), axis=0)
    pieces = [(board, *face) for board in side for face in _faces(board, corners)]
    random = np.random.default_rng(seed)
    positions, uvs, shades, nails = [], [], [], []
    for axis, sign in product(range(3), (1, -1)):
        normal, up = np.eye(3)[axis] * sign, np.eye(3)[2 if axis < 2 else 1]
        timbers = random.random((5 + _PLANKS, 3))
        for board, points, shade in pieces:
            x, y, height = points.T[..., None]
            positions.append(x * np.cross(up, normal) + y * up + height * normal)
            turn = np.array([board.grain, (-board.grain[1], board.grain[0])])
            *offset, tone = timbers[board.timber]
            uvs.append(points[:, :2] @ turn.T * _TEXTURE_PER_UNIT + offset)
            shades.append(np.array(shade) * (0.7 + 0.4 * tone) * (0.75 if board.top == _PLANK_TOP else 1))
            from_middle = (points[:, :2] - board.outline.mean(axis=0)) @ turn.T
            nails.append(np.column_stack([from_middle, np.full(len(points), board.nails)]))
    shared, index = np.unique(np.concatenate(positions).round(7) + 0.0, axis=0, return_inverse=True)
    faces = np.split(index.ravel(), np.cumsum([len(face) for face in positions])[:-1])
    return Boards(shared, [face.tolist() for face in faces], *map(np.concatenate, (uvs, shades, nails)))
