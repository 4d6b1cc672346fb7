"""The point attributes through which an ocean's mesh informs its material."""

from collections.abc import Callable

from bpy.types import Mesh

from ...core.arrays import Array
from .. import meshes

FOAM = "foam"
# World x and y of still water, and the level of detail.
REST = "wave_rest"
# Depth, and what the shore leaves of the open sea's waves.
SHALLOWS = "wave_shallows"
# The part of the foam that is not whitecaps.
CHURN = "wave_churn"
# Signed distance to the nearest hull.
HULL = "wave_hull"
_TYPES = {FOAM: "FLOAT", REST: "FLOAT_VECTOR", SHALLOWS: "FLOAT2", CHURN: "FLOAT", HULL: "FLOAT"}


def add_attributes(mesh: Mesh) -> None:
    for name, data_type in _TYPES.items():
        meshes.add_attribute(mesh, name, data_type)
        mesh[f"_{name}"] = ""


def write_changed(mesh: Mesh, name: str, source: str, make: Callable[[], Array]) -> None:
    """Write an attribute unless it was last made from the same `source`; an empty one is always new.

    The note of the source is on the mesh, so that undo and saving keep the two together.
    """
    last = mesh.get(f"_{name}")
    if not source or last != source:
        meshes.write(mesh, name, make())
        if last != source:
            mesh[f"_{name}"] = source
