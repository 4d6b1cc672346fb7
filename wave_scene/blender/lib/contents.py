"""A key that changes with anything in some datablocks that could show in a picture.

It walks all that Blender's API shows, so it errs towards a change. Animated values count as they are now.
"""

import contextlib
import hashlib
import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object

_DTYPES = {"BOOLEAN": np.bool_, "INT": np.int32, "FLOAT": np.float32, "ENUM": np.int32}
# Longer collections are read in bulk.
_FEW = 16
# What only the interface shows, what is derived, and what other properties hold too.
_IGNORED = {
    *("rna_type", "original", "preview", "asset_data", "override_library", "library_weak_reference", "tag"),
    *(
        "tool_settings",
        "cursor",
        "transform_orientation_slots",
        "keying_sets",
        "keying_sets_all",
        "depsgraph",
    ),
    *("active", "active_layer_collection", "active_shape_key_index", "active_material_index", "active_index"),
    *("active_material", "hide", "hide_select", "show_expanded", "is_active", "motion_path", "dimensions"),
    *(
        "matrix_world",
        "matrix_local",
        "matrix_basis",
        "pixels",
        "all_objects",
        "texspace_location",
        "texspace_size",
    ),
    *(
        "frame_current",
        "frame_float",
        "frame_subframe",
        "frame_preview_start",
        "frame_preview_end",
        "use_preview_range",
    ),
    *("internal_links", "selected", "use_extra_user", "is_runtime_data"),
}
_IGNORED_BY_TYPE = {
    "Scene": {"frame_start", "frame_end", "frame_step", "objects"},
    "ViewLayer": {"objects"},
    "Mesh": {"uv_layer_clone", "uv_layer_stencil"},
    "RenderSettings": {
        "filepath",
        "use_overwrite",
        "use_placeholder",
        "use_lock_interface",
        "threads",
        "threads_mode",
    },
}
# What is selected, hidden and pinned in Edit Mode and in the UV editor.
_EDITOR_LAYERS = (".select", ".hide", ".uv_select", ".vs.", ".es.", ".pn.")
_MESH_COLLECTIONS = ("attributes", "materials")


def content_key(blocks: Iterable[ID]) -> str:
    """Of other datablocks that these point to, only the names count."""
    return _Walk(list(blocks)).hash.hexdigest()


@cache
def _properties(struct_type: Any) -> list[Any]:
    ignored = _IGNORED | _IGNORED_BY_TYPE.get(struct_type.__name__, set())
    return [
        item
        for item in struct_type.bl_rna.properties
        if item.identifier not in ignored and not item.identifier.startswith("select")
        if not getattr(item, "is_deprecated", False)
        if item.type in ("POINTER", "COLLECTION") or not item.is_readonly
        if not (struct_type is Mesh and item.type == "COLLECTION") or item.identifier in _MESH_COLLECTIONS
    ]


def _column(items: Any, name: str, dtype: Any, width: int) -> Any:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values


class _Walk:
    def __init__(self, blocks: list[ID]) -> None:
        self.hash = hashlib.sha256()
        self._seen = set()
        # Without recursion, as nodes and bones link to each other in long chains.
        self._waiting: list[Any] = blocks[::-1]
        while self._waiting:
            struct = self._waiting.pop()
            if (identity := (struct.as_pointer(), type(struct))) not in self._seen:
                self._seen.add(identity)
                self._add_struct(struct)

    def _note(self, *facts: Any) -> None:
        self.hash.update(repr(facts).encode())

    def _add_struct(self, struct: Any) -> None:
        self._note(type(struct).__name__)
        for item in _properties(type(struct)):
            value = getattr(struct, item.identifier, None)
            if item.type == "COLLECTION":
                self._add_collection(value)
            else:
                self._add_value(value)
        if isinstance(struct, ID | bpy.types.NodesModifier | bpy.types.PoseBone | bpy.types.ViewLayer):
            self._add_custom_properties(struct)
        if isinstance(struct, Mesh):
            self._note(zlib.crc32(_column(struct.polygons, "loop_start", np.int32, 1)))
        elif isinstance(struct, Object) and struct.type == "MESH" and struct.vertex_groups:
            self._note(weights_checksum(struct.data))
        elif isinstance(struct, bpy.types.PackedFile):
            self._note(zlib.crc32(struct.data))

    def _add_custom_properties(self, struct: Any) -> None:
        # From Blender 5.2 a modifier has none.
        with contextlib.suppress(TypeError):
            # Before Blender 5, merely reading a registered property adds its storage to these.
            registered = struct.bl_rna.properties.keys() if hasattr(struct, "bl_rna") else ()
            for name in sorted(set(struct.keys()).difference(registered)):
                self._note(name)
                self._add_value(struct[name])

    def _add_collection(self, items: Any) -> None:
        kinds = _properties(type(items[0])) if len(items) > _FEW and items[0] else None
        if kinds is None or any(item.type not in _DTYPES or item.is_enum_flag for item in kinds):
            shown = [member for member in items if not getattr(member, "name", "").startswith(_EDITOR_LAYERS)]
            self._note(len(shown))
            for member in shown:
                self._add_value(member)
            return
        self._note(len(items))
        for item in kinds:
            self._note(
                zlib.crc32(
                    _column(items, item.identifier, _DTYPES[item.type], getattr(item, "array_length", 0) or 1)
                )
            )

    def _add_value(self, value: Any) -> None:
        if isinstance(value, ID) and not value.is_embedded_data:
            self._note(value.name_full)
        elif isinstance(value, bpy.types.bpy_struct):
            self._waiting.append(value)
        elif isinstance(value, str | bytes | int | float | None):
            self._note(value)
        elif isinstance(value, set):
            self._note(sorted(value))
        elif hasattr(value, "typecode"):
            self._note(zlib.crc32(memoryview(value)))
        elif hasattr(value, "keys"):
            self._add_custom_properties(value)
        else:
            for member in value:
                self._add_value(member)


def weights_checksum(mesh: Mesh) -> int:
    weights = [(vertex.index, item.group, item.weight) for vertex in mesh.vertices for item in vertex.groups]
    return zlib.crc32(np.array(weights))
