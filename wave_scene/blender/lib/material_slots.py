"""Gives parts their materials, without replacing the user's."""

from collections.abc import Callable

import bpy
from bpy.types import Material, Mesh

from .datablocks import key_of, owned


def assign(mesh: Mesh, key: str, make: Callable[[str], Material], slot: int = 0) -> None:
    """Put the file's shared material for `key` in a slot, unless the user's own material is there."""
    while len(mesh.materials) <= slot:
        mesh.materials.append(None)
    present = mesh.materials[slot]
    if present is None or key_of(present) not in ("", key):
        mesh.materials[slot] = owned(bpy.data.materials, key, make)
