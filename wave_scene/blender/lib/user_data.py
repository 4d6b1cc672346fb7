"""What the user has added to a mesh that a part makes, and its way onto new topology."""

import contextlib
import zlib
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Array
from ...core.errors import WouldLoseWorkError
from . import meshes, shape_keys
from .resampling import Blend, ChartedMesh, Topology, repeating

Chart = Callable[[], Array] | None
"""Makes the (n, 2) places of a mesh's vertices. None for particles."""

_STRUCTURE = ("position", ".edge_verts", ".corner_vert", ".corner_edge")
_VIEWPORT_STATE = (".select_", ".hide_", ".vs.", ".es.", ".uv_select")
_UNMIXABLE = ("QUATERNION", "FLOAT4X4")


def layer_names(mesh: Mesh, generated: Collection[str]) -> list[str]:
    """The attributes that are not the part's."""
    names = mesh.attributes.keys()
    return [
        n for n in names if n not in generated and n not in _STRUCTURE and not n.startswith(_VIEWPORT_STATE)
    ]


def has_additions(helper: Object, count: int) -> bool:
    """Whether the user has built on a helper object, for which a part made `count` vertices."""
    mesh = helper.data
    layers = layer_names(mesh, ("material_index", "sharp_edge", "sharp_face"))
    has_data = len(mesh.vertices) != count or helper.vertex_groups or mesh.shape_keys or layers
    return bool(has_data or helper.modifiers or helper.children)


def refuse_in_edit_mode(obj: Object) -> None:
    if obj.mode == "EDIT":
        raise WouldLoseWorkError("It is in Edit Mode. Switch to Object Mode first.")


def refuse_if_numbered(obj: Object) -> None:
    """Some things of Blender's hold on to a vertex by its number, which new topology gives to another."""
    refuse_in_edit_mode(obj)
    for item in obj.modifiers:
        if any(
            getattr(item, name, None) for name in ("is_bound", "is_bind", "total_levels", "vertex_indices")
        ):
            raise WouldLoseWorkError(f"The modifier '{item.name}' is tied to its vertices. Remove it first.")
    for system in obj.particle_systems:
        if system.is_edited:
            raise WouldLoseWorkError(f"The hair '{system.name}' is tied to its faces. Disconnect it first.")
    for child in obj.children:
        if child.parent_type.startswith("VERTEX"):
            raise WouldLoseWorkError(f"'{child.name}' is parented to its vertices. Clear that parent first.")


def discard(obj: Object) -> None:
    obj.shape_key_clear()
    obj.data.clear_geometry()


def begins_with_faces(mesh: Mesh, corners: Array) -> bool:
    """Whether the faces that were made with these vertex numbers are still the first."""
    return bool(mesh.loops) and np.array_equal(meshes.read(mesh, ".corner_vert")[: len(corners)], corners)


def restore_shape(obj: Object, positions: Array, corners: Array) -> bool:
    """Put a part's vertices back, if it still has its faces. Otherwise it empties the mesh and says so."""
    if not begins_with_faces(obj.data, corners):
        discard(obj)
        return False
    meshes.write(obj.data, "position", np.concatenate([positions, meshes.read(obj.data)[len(positions) :]]))
    obj.data.update()
    return True


class UserData:
    """Attributes, vertex groups, shape keys and joined geometry, as arrays.

    `is_own` marks the vertices that the part made. Its `generated` attributes are kept only on the others.
    """

    def __init__(self, obj: Object, is_own: Array, generated: Collection[str], chart: Chart = None) -> None:
        mesh = self._mesh = obj.data
        self._is_own, self._generated, self._chart = is_own, generated, chart
        self.has_joined = not is_own.all()
        self._layers = {
            name: _layer(mesh, name) for name in layer_names(mesh, () if self.has_joined else generated)
        }
        if mesh.has_custom_normals and "custom_normal" not in mesh.attributes:
            raise WouldLoseWorkError(
                "Its custom normals need Blender 4.5 to go onto new faces. Clear them first."
            )
        self._groups = _read_groups(obj)
        self._active_group = obj.vertex_groups.active_index
        self._keys = shape_keys.offsets(mesh.shape_keys) if mesh.shape_keys else {}
        if any(len(offsets) != len(is_own) for offsets in self._keys.values()):
            raise WouldLoseWorkError("Its shape keys no longer fit its mesh. Delete them first.")
        self._active = _active_layers(mesh)
        self.is_empty = not (self.has_joined or self._layers or self._groups or self._keys)
        self._joined_points = meshes.read(mesh)[~is_own] if self.has_joined else np.empty((0, 3), np.float32)

    @cached_property
    def _old(self) -> Topology:
        return Topology(self._mesh)

    @cached_property
    def _own(self) -> dict[str, Array]:
        return self._old.on_domains(self._is_own)

    @cached_property
    def charted(self) -> ChartedMesh:
        return ChartedMesh(self._mesh, self._old, self._is_own, self._chart())

    @property
    def own_faces(self) -> int:
        return int(self._own["FACE"].sum()) if self.has_joined else len(self._mesh.polygons)

    def checksum(self) -> int:
        """Of all that `carried_to` would bring. Frames, which write the part's own data, leave it alone."""
        arrays = [self._joined_points, self._old.corners, *(weights for _, weights in self._groups.values())]
        for name, (domain, _, values) in self._layers.items():
            arrays.append(values[~self._own[domain]] if name in self._generated else values)
        # An offset is a difference of positions, and so rounds with them.
        arrays += [offsets.round(3) + 0.0 for offsets in self._keys.values()]
        names = repr([*self._layers, *self._groups, *self._keys, self._active])
        return zlib.crc32(np.array([zlib.crc32(names.encode()), *map(zlib.crc32, arrays)]))

    @contextlib.contextmanager
    def carried_to(self, obj: Object, count: int, chart: Chart = None) -> Iterator[None]:
        """Inside, the part fills the mesh of `obj` with `count` vertices and its own attributes."""
        if self.is_empty:
            yield
            return
        # These read the old mesh, which is about to go.
        own = self._own
        charted = self.charted if chart and self._chart and own["FACE"].any() else None
        mesh = obj.data
        if mesh.shape_keys:
            shape_keys.resize(mesh, count + len(self._joined_points))
        yield
        new, places = Topology(mesh), charted and chart()

        @cache
        def blend(domain: str) -> Blend:
            if charted and new.counts[domain]:
                return charted.blend(domain, new, places)
            return repeating(np.flatnonzero(own[domain]), new.counts[domain])

        def carried(values: Array, domain: str = "POINT", can_mix: bool = True) -> Array:
            if not len(values):
                return np.zeros((new.counts[domain], *values.shape[1:]), values.dtype)
            made = blend(domain).mixed(values) if can_mix else blend(domain).strongest(values)
            return np.concatenate([made, values[~own[domain]]])

        if self.has_joined:
            self._append_joined(mesh, new)
        for name, (domain, data_type, values) in self._layers.items():
            present = mesh.attributes.get(name)
            if present is None or (present.domain, present.data_type) != (domain, data_type):
                present = mesh.attributes.new(name, data_type, domain)
            if name in self._generated:
                made = meshes.read(mesh, present.name)[: new.counts[domain]]
                values = np.concatenate([made, values[~own[domain]]])
            else:
                values = carried(values, domain, values.dtype.kind == "f" and data_type not in _UNMIXABLE)
            meshes.write_whole(mesh, present.name, values)
        _write_groups(obj, {name: (lock, carried(values)) for name, (lock, values) in self._groups.items()})
        if self._groups:
            obj.vertex_groups.active_index = self._active_group
        if self._keys:
            for name in [] if mesh.shape_keys else self._keys:
                obj.shape_key_add(name=name, from_mix=False)
            offsets = {name: carried(values) for name, values in self._keys.items()}
            shape_keys.write(mesh.shape_keys, meshes.read(mesh), offsets)
        _activate(mesh, *self._active)
        mesh.update()

    def _append_joined(self, mesh: Mesh, new: Topology) -> None:
        old, joined = self._old, {domain: ~is_own for domain, is_own in self._own.items()}
        numbers = {domain: np.cumsum(mask) - 1 + new.counts[domain] for domain, mask in joined.items()}
        made = {name: _layer(mesh, name) for name in ("position", *layer_names(mesh, ()))}
        edges, corners = old.edges[joined["EDGE"]], old.corners[joined["CORNER"]]
        meshes.connect(
            mesh,
            new.counts["POINT"] + len(self._joined_points),
            np.concatenate([new.edges, numbers["POINT"][edges]]),
            np.concatenate([new.corners, numbers["POINT"][corners]]),
            np.concatenate([new.corner_edges, numbers["EDGE"][old.corner_edges[joined["CORNER"]]]]),
            np.concatenate([new.starts, numbers["CORNER"][old.starts[joined["FACE"]]]]),
        )
        for name, (domain, data_type, values) in made.items():
            blank = np.zeros((joined[domain].sum(), *values.shape[1:]), values.dtype)
            if name not in mesh.attributes:
                mesh.attributes.new(name, data_type, domain)
            added = self._joined_points if name == "position" else blank
            meshes.write_whole(mesh, name, np.concatenate([values, added]))


def _layer(mesh: Mesh, name: str) -> tuple[str, str, Array]:
    attribute = mesh.attributes[name]
    if attribute.data_type not in meshes.LAYOUTS:
        raise WouldLoseWorkError(f"Its attribute '{name}' cannot go onto new faces. Remove it first.")
    return attribute.domain, attribute.data_type, meshes.read(mesh, name)


def _read_groups(obj: Object) -> dict[str, tuple[bool, Array]]:
    """Whether each is locked, and its (n, 2) weights and memberships."""
    if not obj.vertex_groups:
        return {}
    table = np.zeros((len(obj.vertex_groups), len(obj.data.vertices), 2), np.float32)
    rows = [
        (item.group, index, item.weight) for index, v in enumerate(obj.data.vertices) for item in v.groups
    ]
    groups, vertices, weights = np.array([row for row in rows if row[0] < len(table)]).reshape(-1, 3).T
    table[groups.astype(int), vertices.astype(int)] = np.column_stack([weights, np.ones(len(weights))])
    return {group.name: (group.lock_weight, table[group.index]) for group in obj.vertex_groups}


def _write_groups(obj: Object, groups: dict[str, tuple[bool, Array]]) -> None:
    for name, (is_locked, values) in groups.items():
        group = obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name)
        group.lock_weight = is_locked
        members = np.flatnonzero((values[:, 0] > 1e-4) | (values[:, 1] > 0.5))
        # Blender takes one weight a call.
        members = members[np.argsort(values[members, 0])]
        weights, firsts = np.unique(values[members, 0], return_index=True)
        for weight, vertices in zip(weights.tolist(), np.split(members, firsts[1:]), strict=False):
            group.add(vertices.tolist(), weight, "REPLACE")


def _active_layers(mesh: Any) -> tuple[str, ...]:
    rendered = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
    colors = mesh.color_attributes
    return (
        getattr(mesh.uv_layers.active, "name", ""),
        rendered,
        colors.active_color_name,
        colors.default_color_name,
    )


def _activate(mesh: Any, edited_uv: str, rendered_uv: str, edited_color: str, rendered_color: str) -> None:
    if edited_uv in mesh.uv_layers:
        mesh.uv_layers.active = mesh.uv_layers[edited_uv]
    if rendered_uv in mesh.uv_layers:
        mesh.uv_layers[rendered_uv].active_render = True
    if edited_color or rendered_color:
        mesh.color_attributes.active_color_name = edited_color
        mesh.color_attributes.default_color_name = rendered_color


def of_made(obj: Object, count: int, generated: Collection[str], chart: Chart = None) -> UserData:
    """For a mesh whose first `count` vertices a part made. `chart` is of those alone."""
    refuse_in_edit_mode(obj)
    total = len(obj.data.vertices)
    if total and not meshes.begins_with_made(obj.data, count):
        raise WouldLoseWorkError("Its vertices were added to or deleted. Undo that, or press Rebuild.")
    padded = chart and (lambda: np.pad(chart(), ((0, total - count), (0, 0))))
    return UserData(obj, np.arange(total) < count, generated, padded)
