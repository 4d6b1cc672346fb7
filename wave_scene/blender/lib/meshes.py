"""Moves whole arrays into and out of meshes."""

from collections.abc import Callable

import numpy as np
from bpy.types import Mesh, Modifier, Object, Scene

from ...core.arrays import Array
from ...core.errors import WaveSceneError

_LAYOUTS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
}
_MOTION_MODIFIER = "Wave Scene Motion Blur"


def fill(mesh: Mesh, positions: Array, *face_sets: Array, smooth: bool = True) -> None:
    """Replace the geometry. Each face set is (faces, corners per face) vertex numbers; none gives points."""
    mesh.clear_geometry()
    mesh.vertices.add(len(positions))
    if len(positions):
        write(mesh, "position", positions)
    if sum(len(faces) for faces in face_sets):
        corners = np.concatenate([faces.ravel() for faces in face_sets]).astype(np.int32)
        sizes = np.concatenate([np.full(len(faces), faces.shape[1], np.int32) for faces in face_sets])
        mesh.loops.add(len(corners))
        mesh.polygons.add(len(sizes))
        mesh.polygons.foreach_set("loop_start", np.cumsum(sizes, dtype=np.int32) - sizes)
        write(mesh, ".corner_vert", corners)
        if not smooth:
            mesh.shade_flat()
    mesh.update(calc_edges=True)


def add_attribute(mesh: Mesh, name: str, data_type: str = "FLOAT", domain: str = "POINT") -> None:
    if name not in mesh.attributes:
        mesh.attributes.new(name, data_type, domain)
    mesh.pop(f"_{name}", None)


def write(mesh: Mesh, name: str, values: Array) -> None:
    """Overwrite an attribute that exists. Call `mesh.update()` after the last write."""
    attribute = mesh.attributes.get(name)
    if attribute is None or len(attribute.data) != len(values):
        raise WaveSceneError("The mesh was edited and no longer fits its settings. Undo, or press Rebuild.")
    field, _, dtype = _LAYOUTS[attribute.data_type]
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
    field, width, dtype = _LAYOUTS[attribute.data_type]
    values = np.empty(len(attribute.data) * width, dtype)
    attribute.data.foreach_get(field, values)
    return values if width == 1 else values.reshape(-1, width)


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
