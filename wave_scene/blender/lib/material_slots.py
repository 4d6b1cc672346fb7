"""Gives parts their materials, without replacing the user's."""

from bpy.types import Mesh

from .datablocks import key_of
from .stock import Recipe, is_shared


def assign(mesh: Mesh, stock_material: Recipe, slot: int = 0) -> None:
    """Put the file's shared copy of a material in a slot, unless the user's own material is there."""
    while len(mesh.materials) <= slot:
        mesh.materials.append(None)
    present = mesh.materials[slot]
    if present is None or (is_shared(present) and key_of(present) != stock_material.key):
        mesh.materials[slot] = stock_material()
