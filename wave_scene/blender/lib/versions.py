"""Every difference between the Blender versions that the add-on supports."""

from typing import Any

import bpy
from bpy.types import ID, FCurve, Material, NodeTree, World

_BEFORE_5 = bpy.app.version < (5, 0, 0)

EEVEE = "BLENDER_EEVEE_NEXT" if _BEFORE_5 else "BLENDER_EEVEE"


def empty_node_tree(owner: Material | World) -> NodeTree:
    if _BEFORE_5:
        owner.use_nodes = True
    tree: Any = owner.node_tree
    tree.nodes.clear()
    return tree


def fcurves(block: ID) -> Any:
    """The curves of the action on `block`: a collection that can be iterated, or an empty tuple."""
    animation = block.animation_data
    if not animation or not animation.action:
        return ()
    if bpy.app.version < (4, 4, 0):
        return animation.action.fcurves
    for layer in animation.action.layers:
        for strip in layer.strips:
            if animation.action_slot and (channels := strip.channelbag(animation.action_slot)):
                return channels.fcurves
    return ()


def ensure_fcurve(block: ID, data_path: str, index: int = 0) -> FCurve:
    """The curve for a property, in the action on `block`; both are made if need be."""
    animation = block.animation_data or block.animation_data_create()
    if not animation.action:
        animation.action = bpy.data.actions.new(f"{block.name}Action")
    if bpy.app.version >= (4, 4, 0):
        return animation.action.fcurve_ensure_for_datablock(block, data_path, index=index)
    curves = animation.action.fcurves
    return curves.find(data_path, index=index) or curves.new(data_path, index=index)


def set_movie_output(image_settings: Any, is_movie: bool) -> None:
    """Choose between FFmpeg video and PNG pictures."""
    if not _BEFORE_5:
        image_settings.media_type = "VIDEO" if is_movie else "IMAGE"
    image_settings.file_format = "FFMPEG" if is_movie else "PNG"


def set_modifier_input(modifier: Any, name: str, value: Any) -> None:
    """Set an input of a Geometry Nodes modifier by its label."""
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if bpy.app.version >= (5, 2, 0):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
    modifier.id_data.update_tag()


def modifier_input(modifier: Any, name: str) -> Any:
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if bpy.app.version >= (5, 2, 0):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier[identifier]


def modifier_inputs(modifier: Any) -> list[tuple[str, Any]]:
    """The data path and the value of each input of a Geometry Nodes modifier."""
    if bpy.app.version < (5, 2, 0):
        return [(f'{modifier.path_from_id()}["{name}"]', value) for name, value in modifier.items()]
    inputs = modifier.properties.inputs
    sockets = (getattr(item, "identifier", "") for item in modifier.node_group.interface.items_tree)
    found = (getattr(inputs, identifier, None) for identifier in sockets)
    return [(item.path_from_id("value"), item.value) for item in found if hasattr(item, "value")]


def action_fcurves(action: Any) -> list[FCurve]:
    """Every curve of an action, whichever datablock it is for."""
    if bpy.app.version < (4, 4, 0):
        return list(action.fcurves)
    strips = (strip for layer in action.layers for strip in layer.strips)
    return [curve for strip in strips for channels in strip.channelbags for curve in channels.fcurves]


def strips(sequence_editor: Any) -> Any:
    return sequence_editor.strips if bpy.app.version >= (4, 4, 0) else sequence_editor.sequences


def reset_white_balance(view_settings: Any) -> None:
    if bpy.app.version >= (4, 3, 0):
        view_settings.use_white_balance = False


# Before these, what is appended or linked is noticed only once one of its objects is in a scene.
IMPORT_EVENTS = ("blend_import_post",) if bpy.app.version >= (4, 3, 0) else ()

# Earlier, Cycles gives a point cloud zeros for every uniform.
POINTS_READ_UNIFORMS = bpy.app.version >= (4, 5, 0)


def turn_off_anisotropic_filter(scene: Any) -> None:
    """A preference, until it became a render setting."""
    owner = scene.render if hasattr(scene.render, "anisotropic_filter") else bpy.context.preferences.system
    owner.anisotropic_filter = "FILTER_0"


def unassigned_fcurves(action: Any, block: ID) -> Any:
    """The curves of a one-slot action for `block`, which need not be its active action."""
    if bpy.app.version < (4, 4, 0):
        return action.fcurves
    if not action.slots:
        slot = action.slots.new(block.id_type, block.name)
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(slot)
    return action.layers[0].strips[0].channelbags[0].fcurves


def allow_new_relations(scene: bpy.types.Scene) -> None:
    """For `frame_change_pre`. Earlier, that crashes on the switch to a scene which was never evaluated."""
    if bpy.app.version < (4, 5, 0) and not bpy.app.is_job_running("RENDER"):
        for window in bpy.context.window_manager.windows:
            if window.scene == scene and window.view_layer.depsgraph:
                window.view_layer.update()


def note_moved_vertices(mesh: bpy.types.Mesh) -> None:
    """Earlier, a write to the attribute leaves the old bounds, by which EEVEE places a volume."""
    if _BEFORE_5 and mesh.vertices:
        mesh.vertices[0].co = mesh.vertices[0].co
