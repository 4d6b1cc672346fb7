"""Moves whole arrays into and out of meshes."""

from collections.abc import Callable

import numpy as np
from bpy.types import Mesh, Modifier, Object, Scene
from mathutils import Matrix

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from . import shape_keys, versions

# By data type: the field, its width and the type of its numbers.
LAYOUTS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "INT16_2D": ("value", 2, np.int32),
    "INT32_2D": ("value", 2, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT4": ("vector", 4, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
    "QUATERNION": ("value", 4, np.float32),
    "FLOAT4X4": ("value", 16, np.float32),
}
# How many vertices and faces were made. What the user joins to the mesh comes after them.
_MADE = "_wave_made"
_MOTION_MODIFIER = "Wave Scene Motion Blur"


def fill(mesh: Mesh, positions: Array, *face_sets: Array, smooth: bool = True) -> None:
    """Replace the geometry. Each face set is (faces, corners per face) vertex numbers; none gives points."""
    mesh.clear_geometry()
    mesh.vertices.add(len(positions))
    if len(positions):
        write_whole(mesh, "position", positions)
    if sum(len(faces) for faces in face_sets):
        corners = np.concatenate([faces.ravel() for faces in face_sets]).astype(np.int32)
        sizes = np.concatenate([np.full(len(faces), faces.shape[1], np.int32) for faces in face_sets])
        mesh.loops.add(len(corners))
        mesh.polygons.add(len(sizes))
        mesh.polygons.foreach_set("loop_start", np.cumsum(sizes, dtype=np.int32) - sizes)
        write_whole(mesh, ".corner_vert", corners)
        if not smooth:
            mesh.shade_flat()
    mesh.update(calc_edges=True)
    note_made(mesh)


def connect(mesh: Mesh, count: int, edges: Array, corners: Array, corner_edges: Array, starts: Array) -> None:
    """Replace the geometry with `count` vertices at the origin. It spares Blender's search for the edges."""
    mesh.clear_geometry()
    mesh.vertices.add(count)
    mesh.edges.add(len(edges))
    mesh.loops.add(corners.size)
    mesh.polygons.add(len(starts))
    mesh.polygons.foreach_set("loop_start", starts.astype(np.int32, copy=False))
    for name, values in ((".edge_verts", edges), (".corner_vert", corners), (".corner_edge", corner_edges)):
        if values.size:
            write_whole(mesh, name, values)


def note_made(mesh: Mesh, faces: int = 0) -> None:
    """All that is in the mesh now is a part's own. `faces` counts those that the user has cut out too."""
    mesh[_MADE] = (len(mesh.vertices), faces or len(mesh.polygons))


def made_faces(mesh: Mesh) -> int:
    return mesh.get(_MADE, (0, 0))[1]


def begins_with_made(mesh: Mesh, count: int) -> bool:
    """Whether `count` vertices were made, and are still there, apart from any that came later."""
    if mesh.get(_MADE, (0, 0))[0] != count or len(mesh.vertices) < count:
        return False
    if len(mesh.vertices) == count or not mesh.edges:
        return True
    is_later = read(mesh, ".edge_verts") >= count
    return np.array_equal(is_later[:, 0], is_later[:, 1])


def add_attribute(mesh: Mesh, name: str, data_type: str = "FLOAT", domain: str = "POINT") -> None:
    if name not in mesh.attributes:
        mesh.attributes.new(name, data_type, domain)
    mesh.pop(f"_{name}", None)


def write(mesh: Mesh, name: str, values: Array) -> None:
    """Overwrite an attribute that exists, but for joined geometry. Call `mesh.update()` after the last."""
    attribute = mesh.attributes.get(name)
    if attribute is None or len(attribute.data) != len(values):
        if attribute is None or attribute.domain != "POINT" or not begins_with_made(mesh, len(values)):
            raise WaveSceneError(
                "The mesh was edited and no longer fits its settings. Undo, or press Rebuild."
            )
        values = np.concatenate([values, read(mesh, name)[len(values) :]])
    write_whole(mesh, name, values)
    if name == "position":
        versions.note_moved_vertices(mesh)
    if name == "position" and mesh.shape_keys:
        shape_keys.move_basis(mesh.shape_keys, values)


def write_whole(mesh: Mesh, name: str, values: Array) -> None:
    attribute = mesh.attributes[name]
    field, _, dtype = LAYOUTS[attribute.data_type]
    attribute.data.foreach_set(field, np.ascontiguousarray(values, dtype).ravel())


def write_changed(mesh: Mesh, name: str, source: str, make: Callable[[], Array]) -> None:
    """Write an attribute unless it was last made from the same `source`; an empty one is always new.

    The note of the source is on the mesh, so that undo and saving keep the two together.
    """
    last = mesh.get(f"_{name}")
    if not source or last != source:
        write(mesh, name, make())
        if last != source:
            mesh[f"_{name}"] = source


def read(mesh: Mesh, name: str = "position") -> Array:
    """An attribute as (n,) or (n, components)."""
    if mesh.is_editmode and name == "position":
        # Edit Mode hides this attribute. The vertices are as they were when it began.
        points = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.vertices.foreach_get("co", points.ravel())
        return points
    attribute = mesh.attributes[name]
    field, width, dtype = LAYOUTS[attribute.data_type]
    values = np.empty(len(attribute.data) * width, dtype)
    attribute.data.foreach_get(field, values)
    return values if width == 1 else values.reshape(-1, width)


def scale(mesh: Mesh, factor: float) -> None:
    mesh.transform(Matrix.Scale(factor, 4), shape_keys=True)
    mesh.update()


def triangles(mesh: Mesh) -> Array:
    """The (n, 3) vertex numbers of the triangles that render."""
    corners = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners)
    return corners.reshape(-1, 3)


def transformed(matrix: object, points: Array) -> Array:
    """(n, 3) points through a 4×4 matrix. Blender's numpy has no BLAS, so this avoids a matrix product."""
    rows = np.array(matrix, points.dtype)[:3]
    x, y, z = points.T
    return np.stack([x * row[0] + y * row[1] + z * row[2] + row[3] for row in rows], axis=-1)


def mark_deforming(obj: Object) -> None:
    """Motion blur and Alembic treat a mesh as moving only if it has a deform modifier, even an idle one."""
    if _MOTION_MODIFIER not in obj.modifiers:
        modifier = obj.modifiers.new(_MOTION_MODIFIER, "DISPLACE")
        # Blender skips a modifier whose strength is exactly 0.
        modifier.strength = 1e-30
        modifier.direction = "Z"
        modifier.show_expanded = False


def is_idle(modifier: Modifier) -> bool:
    return modifier.type == "DISPLACE" and abs(modifier.strength) < 1e-20


def unmark_deforming(obj: Object) -> None:
    if modifier := obj.modifiers.get(_MOTION_MODIFIER):
        obj.modifiers.remove(modifier)


def lock_interface(scene: Scene) -> None:
    """A render from the window writes meshes on another thread, which is safe only while the window waits."""
    if not scene.render.use_lock_interface:
        scene.render.use_lock_interface = True
