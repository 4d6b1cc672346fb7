"""Writes node trees as formulas: arithmetic on sockets makes the nodes."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bpy
from bpy.types import Image, Material, NodeSocket, NodeTree

from . import versions

_COLUMN_WIDTH = 260


class Socket:
    """An output. Operators act on floats, or per component if either side is a vector or a colour."""

    def __init__(self, graph: Graph, socket: NodeSocket) -> None:
        self.graph = graph
        self.socket = socket

    def __add__(self, other: Any) -> Socket:
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Any) -> Socket:
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: Any) -> Socket:
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: Any) -> Socket:
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Any) -> Socket:
        return self.graph.math("DIVIDE", self, other)

    def __rtruediv__(self, other: Any) -> Socket:
        return self.graph.math("DIVIDE", other, self)

    def __pow__(self, other: Any) -> Socket:
        return self.graph.math("POWER", self, other)

    def __neg__(self) -> Socket:
        return self * -1.0

    __radd__ = __add__
    __rmul__ = __mul__

    def math(self, operation: str, *others: Any) -> Socket:
        """Any Math or Vector Math operation, such as "SINE", "MAXIMUM", "LENGTH" or "DOT_PRODUCT"."""
        return self.graph.math(operation, self, *others)

    def remap(self, low: Any, high: Any, to_low: Any = 0.0, to_high: Any = 1.0) -> Socket:
        """A clamped linear map of a float."""
        return self.graph.node("MapRange", dict(enumerate((self, low, high, to_low, to_high)))).out

    def smooth(self, low: Any, high: Any, to_low: Any = 0.0, to_high: Any = 1.0) -> Socket:
        """As `remap`, along a smoothstep."""
        inputs = dict(enumerate((self, low, high, to_low, to_high)))
        return self.graph.node("MapRange", inputs, interpolation_type="SMOOTHSTEP").out

    def scaled(self, factor: Any, shift: Any) -> Socket:
        """`self * factor + shift`, in one node."""
        return self.graph.math("MULTIPLY_ADD", self, factor, shift)

    def dot(self, other: Any) -> Socket:
        return self.graph.math("DOT_PRODUCT", self, other)

    def above(self, limit: Any) -> Socket:
        """Exactly 0 or 1, so that Cycles skips the idle side of a mix of shaders."""
        return self.graph.math("GREATER_THAN", self, limit)

    def below(self, limit: Any) -> Socket:
        return self.graph.math("LESS_THAN", self, limit)

    def clamp(self) -> Socket:
        return self.graph.node("Clamp", {0: self}).out

    @functools.cached_property
    def _components(self) -> Node:
        return self.graph.node("SeparateXYZ", {0: self})

    @property
    def x(self) -> Socket:
        return self._components[0]

    @property
    def y(self) -> Socket:
        return self._components[1]

    @property
    def z(self) -> Socket:
        return self._components[2]


class Node:
    """`node["Color"]` or `node[0]` is an output."""

    def __init__(self, graph: Graph, node: Any) -> None:
        self.graph = graph
        self.node = node

    def __getitem__(self, key: str | int) -> Socket:
        return Socket(self.graph, _find(self.node.outputs, key))

    @property
    def out(self) -> Socket:
        return self[0]


def _find(sockets: Any, key: str | int) -> NodeSocket:
    """By name, identifier or position, among the sockets that the node's mode uses."""
    usable = [socket for socket in sockets if socket.enabled]
    if isinstance(key, int):
        return usable[key]
    for socket in usable:
        if key in (socket.name, socket.identifier):
            return socket
    raise KeyError(f"No socket '{key}' among {[socket.name for socket in usable]}")


def _is_vector(value: Any) -> bool:
    return value.socket.type in ("VECTOR", "RGBA") if isinstance(value, Socket) else isinstance(value, tuple)


class Graph:
    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self._uniforms: dict[tuple[str, str], Node] = {}
        self._shared: dict[str, Node] = {}
        self._declared: list[str] = []

    def node(self, kind: str, inputs: Mapping[Any, Any] | None = None, **properties: Any) -> Node:
        """`kind` is a shader node's type without "ShaderNode", or any other node's full type."""
        node = self.tree.nodes.new(kind if "Node" in kind else f"ShaderNode{kind}")
        for name, value in properties.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.connect(value, _find(node.inputs, key))
        return Node(self, node)

    def shared(self, kind: str) -> Node:
        """The tree's one node of a kind that has no inputs, such as "NewGeometry"."""
        if kind not in self._shared:
            self._shared[kind] = self.node(kind)
        return self._shared[kind]

    def connect(self, value: Any, target: Any) -> None:
        if isinstance(value, Socket):
            self.tree.links.new(value.socket, target)
        elif value is not None:
            target.default_value = _constant(value, target.type)

    def math(self, operation: str, *operands: Any) -> Socket:
        kind = "VectorMath" if any(map(_is_vector, operands)) else "Math"
        return self.node(kind, dict(enumerate(operands)), operation=operation).out

    def mix(self, factor: Any, low: Any, high: Any) -> Socket:
        """Blend floats, vectors, colours or shaders, where None is no shader; the factor is clamped."""
        inputs = {0: factor, 1: low, 2: high}
        if any(isinstance(side, Socket) and side.socket.type == "SHADER" for side in (low, high)):
            return self.node("MixShader", inputs).out
        return self.node(
            "Mix", inputs, data_type="VECTOR" if _is_vector(low) or _is_vector(high) else "FLOAT"
        ).out

    def add_shaders(self, *shaders: Socket) -> Socket:
        return functools.reduce(
            lambda first, second: self.node("AddShader", {0: first, 1: second}).out, shaders
        )

    def table(
        self, at: Socket, rows: Sequence[tuple[float, Sequence[float]]], *, steps: bool = False
    ) -> Node:
        """Four numbers for the price of one node: `rows` are places from 0 to 1, each with its RGBA."""
        node = self.node("ValToRGB", {0: at})
        ramp = node.node.color_ramp
        ramp.interpolation = "CONSTANT" if steps else "LINEAR"
        ramp.elements.remove(ramp.elements[1])
        for index, (place, values) in enumerate(rows):
            stop = ramp.elements.new(place) if index else ramp.elements[0]
            stop.position, stop.color = place, values
        return node

    def vector(self, x: Any, y: Any, z: Any = 0.0) -> Socket:
        return self.node("CombineXYZ", {0: x, 1: y, 2: z}).out

    def attribute(self, name: str) -> Node:
        return self.node("Attribute", attribute_name=name, label=name)

    def uniform(self, name: str, *, of_world: bool = False) -> Node:
        """The node that reads a custom property of the object, or of the world."""
        source = "VIEW_LAYER" if of_world else "OBJECT"
        # Each read is a search loop in EEVEE's shader, which is slow to compile without a GPU.
        if (source, name) not in self._uniforms:
            made = self.node("Attribute", attribute_type=source, attribute_name=name, label=name)
            self._uniforms[source, name] = made
        return self._uniforms[source, name]

    def image(self, image: Image, at: Socket, **properties: Any) -> Node:
        return self.node("TexImage", {"Vector": at}, image=image, **properties)

    def sharp_image(self, image: Image, at: Socket, chance: Socket) -> Node:
        """A lookup with no mipmaps, which at a grazing angle blur all away, and take minutes without a GPU.

        `chance` is white noise: samples that it scatters over one texel average to linear filtering.
        """
        return self.image(image, at + (chance - 0.5) / image.size[0], interpolation="Closest")

    def group(self, tree: NodeTree, inputs: Mapping[Any, Any] | None = None) -> Node:
        return self.node(self.tree.bl_idname.replace("Tree", "Group"), inputs, node_tree=tree)

    def input(self, name: str, kind: str = "Float", default: Any = None, **properties: Any) -> Socket:
        """Add an input to a group. `kind` is a socket type without "NodeSocket"."""
        item = self._declare(name, "INPUT", kind)
        if default is not None:
            item.default_value = _constant(default, "RGBA" if kind == "Color" else kind.upper())
        for key, value in properties.items():
            setattr(item, key, value)
        return Socket(self, self._terminal("NodeGroupInput").outputs[name])

    def output(self, name: str, value: Socket, kind: str = "Float") -> None:
        self._declare(name, "OUTPUT", kind)
        self.connect(value, self._terminal("NodeGroupOutput").inputs[name])

    def _declare(self, name: str, side: str, kind: str) -> Any:
        """A group that is written again keeps its sockets, and so its users' links and values."""
        interface, socket_type = self.tree.interface, f"NodeSocket{kind}"
        sockets = (item for item in interface.items_tree if item.item_type == "SOCKET")
        item = next((item for item in sockets if (item.name, item.in_out) == (name, side)), None)
        item = item or interface.new_socket(name, in_out=side, socket_type=socket_type)
        if item.socket_type != socket_type:
            item.socket_type = socket_type
        self._declared.append(item.identifier)
        return item

    def keep_declared_sockets(self) -> None:
        """And no others, in the order that a new group has them."""
        interface = self.tree.interface
        for item in interface.items_tree[:]:
            if item.item_type == "SOCKET" and item.identifier not in self._declared:
                interface.remove(item)
        sockets = (item for item in interface.items_tree if item.item_type == "SOCKET")
        ordered = sorted(
            sockets, key=lambda item: (item.in_out == "INPUT", self._declared.index(item.identifier))
        )
        for position, item in enumerate(ordered):
            if item.position != position:
                interface.move(item, position)

    def _terminal(self, kind: str) -> Any:
        return (
            next((node for node in self.tree.nodes if node.bl_idname == kind), None) or self.node(kind).node
        )

    def arrange(self) -> None:
        """Put each node in the column left of all that read it."""
        readers = defaultdict(list)
        for link in self.tree.links:
            readers[link.from_node].append(link.to_node)

        @functools.cache
        def column_of(node: Any) -> int:
            return 1 + max((column_of(reader) for reader in readers[node]), default=-1)

        heights: dict[int, float] = defaultdict(float)
        nodes, places = self.tree.nodes, []
        # Readers are made after what they read, so this order keeps the recursion shallow.
        for node in reversed(list(nodes)):
            column = column_of(node)
            rows = sum(socket.enabled for socket in (*node.inputs, *node.outputs))
            places.append((-_COLUMN_WIDTH * column, heights[column]))
            heights[column] += 120 + 24 * rows
        # Set one by one, each would make Blender update the whole tree.
        nodes.foreach_set("location", [value for place in reversed(places) for value in place])
        nodes.foreach_set("select", [False] * len(nodes))


def _constant(value: Any, socket_type: str) -> Any:
    if socket_type not in ("VECTOR", "RGBA"):
        return value
    triple = tuple(value)[:3] if hasattr(value, "__len__") else (value,) * 3
    return (*triple, 1.0) if socket_type == "RGBA" else triple


def new_material(name: str, surface: Callable[[Graph], Socket | None]) -> Material:
    """A material whose surface is the shader that `surface` returns, unless that adds its own outputs."""
    material = bpy.data.materials.new(name)
    write_surface(Graph(versions.empty_node_tree(material)), surface)
    # Cycles is an add-on, and can be off.
    if hasattr(material, "cycles"):
        # Haze glows, and Cycles would sample every triangle of a glowing surface as a lamp.
        material.cycles.emission_sampling = "NONE"
    return material


def write_surface(graph: Graph, surface: Callable[[Graph], Socket | None]) -> None:
    if shader := surface(graph):
        graph.node("OutputMaterial", {"Surface": shader})
    graph.arrange()
