"""The plants part. It has no settings: each ground says what grows on it."""

from dataclasses import dataclass

import bpy
from bpy.types import Object

from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import helper_objects, versions
from ...lib.datablocks import owned, stamp
from ...world import ground
from .scatter import KEY, models_mesh, scatter_nodes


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
        woods = helper_objects.by_key(obj).get(KEY)
        if not wanted.trees:
            if woods:
                bpy.data.objects.remove(woods)
            return
        if woods is None:
            woods = stamp(bpy.data.objects.new("Woods", owned(bpy.data.meshes, KEY, models_mesh)), KEY)
            woods.parent, woods.hide_select = obj, True
            helper_objects.link_beside(obj, woods)
        modifier = woods.modifiers.get(KEY) or woods.modifiers.new(KEY, "NODES")
        if modifier.node_group is None:
            modifier.node_group = scatter_nodes()
        inputs = {
            "Terrain": obj,
            "Type Map": wanted.type_map,
            "Trees": wanted.trees,
            "Conifers": wanted.conifers,
        }
        for name, value in inputs.items():
            if versions.modifier_input(modifier, name) != value:
                versions.set_modifier_input(modifier, name, value)


PLANTS = Plants()
