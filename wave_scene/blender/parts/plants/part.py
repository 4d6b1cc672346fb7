"""The plants part. It has no settings: each ground says what grows on it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Mesh, Object

from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import helper_objects, versions
from ...lib.datablocks import owned, stamp
from ...lib.stock import Recipe
from ...world import ground
from . import reef, scatter


@dataclass(frozen=True)
class _NoSettings:
    pass


class Plants(Part[_NoSettings]):
    name = "plants"
    label = "Plants"
    settings_type = _NoSettings
    phase = Phase.GROUND

    def applies_to(self, obj: Object) -> bool:
        return ground.provider_of(obj) is not None

    def maintain(self, obj: Object, frame: Frame) -> None:
        wanted = ground.provider_of(obj).vegetation(obj)
        woods = {"Type Map": wanted.type_map, "Trees": wanted.trees, "Conifers": wanted.conifers}
        _keep(obj, "Woods", scatter.scatter_nodes, scatter.models_mesh, woods if wanted.trees else {})
        _keep(
            obj, "Reef", reef.reef_nodes, reef.models_mesh, {"Corals": wanted.corals} if wanted.corals else {}
        )


def _keep(
    obj: Object, name: str, nodes: Recipe, models: Callable[[str], Mesh], inputs: dict[str, Any]
) -> None:
    """The child that scatters `models`; with no `inputs`, none."""
    key = nodes.key
    child = helper_objects.by_key(obj).get(key)
    if not inputs:
        if child:
            bpy.data.objects.remove(child)
        return
    if child is None:
        child = stamp(bpy.data.objects.new(name, owned(bpy.data.meshes, key, models)), key)
        child.parent, child.hide_select = obj, True
        helper_objects.link_beside(obj, child)
    modifier = child.modifiers.get(key) or child.modifiers.new(key, "NODES")
    if modifier.node_group is None:
        modifier.node_group = nodes()
    for socket, value in ({"Terrain": obj} | inputs).items():
        if versions.modifier_input(modifier, socket) != value:
            versions.set_modifier_input(modifier, socket, value)


PLANTS = Plants()
