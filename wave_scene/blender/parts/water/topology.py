"""The faces of each kind of water, and the change from one to another with the user's data kept."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Mesh, Object

from ....core.arrays import Array
from ....core.water import classic, patch, rings
from ....core.water.settings import WaterSettings
from ...lib import meshes, user_data
from ...lib.user_data import UserData
from . import attributes

_UV_MAP, _FLAT = "UVMap", "sharp_face"


@dataclass(frozen=True)
class Shape:
    """Every shape's chart is the unit square."""

    name: str
    rows: int
    columns: int

    @property
    def is_classic(self) -> bool:
        return self.name == "classic"

    @property
    def count(self) -> int:
        return rings.vertex_count(self.rows - 1) if self.name == "rings" else self.rows * self.columns

    def faces(self) -> list[Array]:
        if self.is_classic:
            return [classic.triangles(self.rows, self.columns)]
        return list((rings if self.name == "rings" else patch).topology(self.rows - 1)[1:])

    def chart(self) -> Array:
        if self.name == "rings":
            return rings.chart(self.rows - 1)
        return classic.texture_coordinates(self.rows, self.columns)


def shape_of(settings: WaterSettings, *, for_render: bool = False) -> Shape:
    if not settings.is_spectral:
        return Shape("classic", *classic.grid_shape(settings))
    side = (settings.render_resolution if for_render else settings.viewport_resolution) + 1
    return Shape("rings" if settings.is_endless else "patch", side, side)


def _generated(mesh: Mesh, old: Shape, new: Shape) -> list[str]:
    """Shading is the user's choice until the water turns into another sort."""
    names = [] if old.is_classic else list(attributes.TYPES)
    if (
        old.is_classic
        and mesh.loops
        and _UV_MAP in mesh.uv_layers
        and meshes.begins_with_made(mesh, old.count)
    ):
        corners = meshes.read(mesh, ".corner_vert")
        is_own = corners < old.count
        names += [_UV_MAP] * np.allclose(meshes.read(mesh, _UV_MAP)[is_own], old.chart()[corners[is_own]])
    return names + [_FLAT] * (old.is_classic != new.is_classic or not mesh.vertices)


def added_to(obj: Object, old: Shape, new: Shape) -> UserData:
    return user_data.of_made(obj, old.count, _generated(obj.data, old, new), old.chart)


def has_cuts(mesh: Mesh, added: UserData) -> bool:
    return bool(mesh.vertices) and added.own_faces < meshes.made_faces(mesh)


def fill(obj: Object, shape: Shape, added: UserData, *, keep_cuts: bool, is_flat: bool = False) -> None:
    """A face that the user has deleted leaves its vertices, which the frames count on."""
    mesh, faces = obj.data, shape.faces()
    whole = sum(map(len, faces))
    if keep_cuts:
        chart, has_faces = shape.chart(), added.own_faces > 0
        faces = [some[added.charted.covers(chart[some].mean(axis=1))] for some in faces if has_faces]
    with added.carried_to(obj, shape.count, shape.chart):
        meshes.fill(mesh, np.zeros((shape.count, 3), np.float32), *faces, smooth=not is_flat)
        meshes.note_made(mesh, whole)
        _add_attributes(mesh, shape)


def _add_attributes(mesh: Mesh, shape: Shape) -> None:
    if not shape.is_classic:
        attributes.add_attributes(mesh)
    elif _UV_MAP not in mesh.uv_layers and mesh.loops:
        mesh.uv_layers.new(name=_UV_MAP)
        corners = meshes.read(mesh, ".corner_vert")
        meshes.write(mesh, _UV_MAP, shape.chart()[np.minimum(corners, shape.count - 1)])


def build(obj: Object, old: Shape, new: Shape, *, keep_cuts: bool) -> None:
    mesh = obj.data
    added = added_to(obj, old, new)
    is_cut = has_cuts(mesh, added)
    if old == new and mesh.vertices and (keep_cuts or not is_cut):
        _add_attributes(mesh, new)
        return
    if mesh.vertices:
        user_data.refuse_if_numbered(obj)
    is_flat = new.is_classic and not (old.is_classic and mesh.vertices)
    fill(obj, new, added, keep_cuts=keep_cuts and is_cut, is_flat=is_flat)
