"""The point attributes through which an ocean's mesh informs its material."""

from bpy.types import Mesh

from ...lib import meshes

FOAM = "foam"
# World x and y of still water, and the level of detail.
REST = "wave_rest"
# Depth, and what the shore leaves of the open sea's short waves.
SHALLOWS = "wave_shallows"
# The part of the foam that is not whitecaps.
CHURN = "wave_churn"
# Signed distance to the nearest hull.
HULL = "wave_hull"
# How far the material moves a vertex, to fold the rim into walls and a floor.
CASING = "wave_casing"
# The way from an impact and its g t² / 4, in radii; and how strong its rings are.
RINGS, RING_STRENGTH = "wave_rings", "wave_ring_strength"
# On a breaker: how far the ripples slip from where a vertex rests, along X and Y, and how thin the water is.
CURL = "wave_curl"
# 1 where a render has a backdrop. Nodes add it.
BACKED = "wave_backed"
TYPES = {
    CURL: "FLOAT_VECTOR",
    RINGS: "FLOAT_VECTOR",
    RING_STRENGTH: "FLOAT",
    CASING: "FLOAT_VECTOR",
    FOAM: "FLOAT",
    REST: "FLOAT_VECTOR",
    SHALLOWS: "FLOAT2",
    CHURN: "FLOAT",
    HULL: "FLOAT",
}


def add_attributes(mesh: Mesh) -> None:
    for name, data_type in TYPES.items():
        meshes.add_attribute(mesh, name, data_type)
