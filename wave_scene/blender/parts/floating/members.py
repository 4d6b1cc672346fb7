"""The objects that make up one floater: its children, its loose pieces, and what they instance."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Array
from ....core.errors import WaveSceneError
from ...engine import pose_offset, registry
from ...engine.frame import Frame
from ...engine.sources import Sources, is_ours
from ...lib import meshes
from ...lib.keyframes import is_enabled_in_renders
from ...world.bodies import Buoyancy
from . import rigs
from .rigs import Piece

SOLID_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
Evaluated = Callable[[Object], Object]


def leads(frame: Frame) -> dict[Object, Object]:
    """For each floater that is a piece of another, that one. If that does not float, nor does the piece."""

    def find() -> dict[Object, Object]:
        named = {obj: obj.wave_scene.floater.floats_with for _, obj in frame.carrying(Buoyancy)}
        return {obj: lead for obj, lead in named.items() if lead and lead != obj}

    return frame.memo("leads", find)


def _followers(frame: Frame) -> dict[Object, list[Object]]:
    def find() -> dict[Object, list[Object]]:
        found: dict[Object, list[Object]] = {}
        for obj, lead in leads(frame).items():
            if not pose_offset.has_offset(obj.parent):
                found.setdefault(lead, []).append(obj)
        return found

    return frame.memo("followers", find)


def members(obj: Object, frame: Frame) -> list[Object]:
    """`obj` and all that floats with it, parents first."""
    found = [obj, *filter(_is_hull, _followers(frame).get(obj, ()))]
    for parent in found:
        found += [child for child in frame.children.get(parent, ()) if child != obj and _is_hull(child)]
    return found


def _is_hull(child: Object) -> bool:
    part = registry.part_of(child)
    return (part is None or part.is_solid) and is_enabled_in_renders(child)


def contents(instancer: Object) -> list[Object]:
    """The objects that it shows, if it is a collection instance."""
    is_instance = instancer.instance_collection and instancer.instance_type == "COLLECTION"
    return instancer.instance_collection.all_objects[:] if is_instance else []


def instanced(group: Iterable[Object]) -> list[Object]:
    """The hull that the members of `group` show as instances, at any depth."""
    found = [obj for member in group for obj in contents(member) if _is_hull(obj)]
    return found and list(dict.fromkeys([*found, *instanced(found)]))


def instance_matrix(instancer: Object, pose: Matrix) -> Matrix:
    """From the world of its collection's objects to the space of `pose`."""
    return pose @ Matrix.Translation(-instancer.instance_collection.instance_offset)


def matrices_of(group: list[Object], evaluated: Evaluated) -> dict[Object, Matrix]:
    """Of each member, in the space of the first."""
    found = {group[0]: Matrix.Identity(4)}
    for child in group[1:]:
        shown = evaluated(child)
        if child.parent in found and pose_offset.is_plain(child):
            found[child] = found[child.parent] @ child.matrix_parent_inverse @ shown.matrix_basis
        else:
            known = child.parent if child.parent in found else group[0]
            found[child] = found[known] @ evaluated(known).matrix_world.inverted_safe() @ shown.matrix_world
    return found


def _with_instances(member: Object, matrix: Matrix, evaluated: Evaluated) -> Iterator[tuple[Object, Matrix]]:
    yield member, matrix
    for obj in filter(_is_hull, contents(member)):
        yield from _with_instances(
            obj, instance_matrix(member, matrix) @ evaluated(obj).matrix_world, evaluated
        )


def solid_pieces(matrices: dict[Object, Matrix], evaluated: Evaluated) -> Iterator[Piece]:
    for member, placed in matrices.items():
        for obj, matrix in _with_instances(member, placed, evaluated):
            if obj.type not in SOLID_TYPES:
                continue
            source = evaluated(obj)
            mesh = source.to_mesh()
            if mesh and mesh.polygons:
                points = meshes.transformed(matrix, meshes.read(mesh))
                triangles = meshes.triangles(mesh)[:, :: -1 if matrix.is_negative else 1]
                # A rig within an instance is not this floater's to follow.
                samples = rigs.bone_samples(obj, matrices, mesh, points, triangles) if obj == member else []
                yield Piece(points, triangles, samples)
            source.to_mesh_clear()


def pieces_of(matrices: dict[Object, Matrix], evaluated: Evaluated) -> list[Piece]:
    if pieces := list(solid_pieces(matrices, evaluated)):
        return pieces
    raise WaveSceneError("It has no faces to meet the water. Pick a mesh, or a parent with mesh children.")


def joined(pieces: list[Piece]) -> tuple[Array, Array]:
    """Points and triangles."""
    starts = np.cumsum([0, *(len(piece.points) for piece in pieces)]).tolist()
    triangles = [piece.triangles + start for piece, start in zip(pieces, starts, strict=False)]
    return np.concatenate([piece.points for piece in pieces]), np.concatenate(triangles)


def arrangement(group: list[Object], frame: Frame) -> str:
    """A key that changes when the user moves a member within the hull, and not when its keyframes do."""
    inside, shown = set(group), instanced(group)
    if len(group) == 1 and not shown:
        return ""
    sources = Sources(frame.scene)
    # A member that follows something else stays behind when the floater is moved.
    if all(child.parent in inside and all(map(is_ours, child.constraints)) for child in group[1:]):
        sources.skip_pose(group[0])
    for child in (*group[1:], *shown):
        sources.add_pose(child)
    return f"{sources.key} {[obj.instance_collection.instance_offset[:] for obj in group if contents(obj)]}"
