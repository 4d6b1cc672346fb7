"""A short name for what a node tree computes, which tells whether the user has edited it.

Where nodes stand and what they are called do not count, nor do the values on the inputs of a material's
groups. Only what differs from a new node counts, so a socket that a later Blender adds changes nothing.
"""

import functools
import hashlib
from typing import Any

import bpy
from bpy.types import ID, Node, NodeTree

from ...core.cache import Recent
from .datablocks import key_of

_DIGITS = 12
_ROUNDING = 5
_COMMON = {item.identifier for item in bpy.types.Node.bl_rna.properties} - {"mute"}
# What other versions of Blender give a new node, and so what their files bring along.
_OTHER_DEFAULTS = (
    *(
        ("Filter Width", 1.0),
        ("Subsurface Scale", 0.05),
        ("Subsurface Scale", 0.005),
        ("input_type", "GEOMETRY"),
    ),
    *(("subsurface_method", "RANDOM_WALK_LEGACY"), ("subsurface_method", "")),
)
_new_nodes: Recent[dict[str, Any]] = Recent(512)


def digest(tree: NodeTree) -> str:
    feeds: dict[Any, list[Any]] = {}
    for link in tree.links:
        if not link.is_muted:
            feeds.setdefault(link.to_socket, []).append(link)

    @functools.cache
    def of_node(node: Node) -> str:
        usual = _new_nodes.get((tree.bl_idname, node.bl_idname), lambda: _new_node(tree, node))
        has_own_values = node.type != "GROUP" or not tree.is_embedded_data
        facts = _properties(node)
        for socket in node.inputs:
            if links := feeds.get(socket):
                sources = ((of_node(link.from_node), _output_name(link.from_socket)) for link in links)
                facts[_name(socket)] = sorted(sources)
            elif socket.enabled and has_own_values and hasattr(socket, "default_value"):
                facts[_name(socket)] = _value_of(socket)
        chosen = [
            item for item in facts.items() if item[1] != usual.get(item[0]) and item not in _OTHER_DEFAULTS
        ]
        return _hashed([node.bl_idname, sorted(chosen)])

    sockets = [] if tree.is_embedded_data else tree.interface.items_tree
    interface = [(item.name, _value_of(item)) for item in sockets]
    # Readers are made after what they read, so this order keeps the recursion shallow.
    return _hashed([interface, sorted(set(map(of_node, tree.nodes)))])


def _hashed(facts: list[Any]) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:_DIGITS]


def _new_node(tree: NodeTree, node: Node) -> dict[str, Any]:
    """The properties and input values that Blender gives a node of this kind."""
    scratch = bpy.data.node_groups.new("Scratch", tree.bl_idname)
    try:
        new = scratch.nodes.new(node.bl_idname)
        return _properties(new) | {socket.identifier: _value_of(socket) for socket in new.inputs}
    except RuntimeError:
        # It comes from another add-on, or from a later Blender.
        return {}
    finally:
        bpy.data.node_groups.remove(scratch)


def _properties(node: Node) -> dict[str, Any]:
    found = {
        item.identifier: _plain(getattr(node, item.identifier))
        for item in node.bl_rna.properties
        if item.identifier not in _COMMON and not item.is_readonly
    }
    if mapping := getattr(node, "texture_mapping", None):
        found["texture_mapping"] = _plain((mapping.translation, mapping.rotation, mapping.scale))
    if ramp := getattr(node, "color_ramp", None):
        found["color_ramp"] = (
            ramp.interpolation,
            _plain([(stop.position, stop.color) for stop in ramp.elements]),
        )
    return found


def _name(socket: Any) -> str:
    """Blender renames its own sockets between versions, and numbers a group's anew each time it is made."""
    return socket.name if socket.node.type.startswith("GROUP") else socket.identifier


def _output_name(socket: Any) -> str:
    return _name(socket) if sum(other.enabled for other in socket.node.outputs) > 1 else ""


def _value_of(socket: Any) -> Any:
    return _plain(getattr(socket, "default_value", None))


def _plain(value: Any) -> Any:
    if isinstance(value, ID):
        # Which of the add-on's own it is can depend on settings.
        return bool(key_of(value)) or None
    if isinstance(value, float):
        return round(value, _ROUNDING) + 0.0
    if isinstance(value, bool | int | str):
        return value
    return tuple(map(_plain, value)) if hasattr(value, "__len__") else None
