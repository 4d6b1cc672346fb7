"""Puts a model of `core.modelling` in a mesh."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Mesh

from ...core.modelling import Model
from . import material_slots, meshes
from .stock import Recipe

_CREASE = 0.7


def fill(mesh: Mesh, model: Model, materials: Iterable[Recipe]) -> Mesh:
    """`materials` has one for each finish."""
    points, quads, finishes = model
    meshes.fill(mesh, points, quads)
    mesh.polygons.foreach_set("material_index", finishes.astype(np.int32))
    mesh.set_sharp_from_angle(angle=_CREASE)
    for slot, material in enumerate(materials):
        material_slots.assign(mesh, material, slot)
    return mesh
