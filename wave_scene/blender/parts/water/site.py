"""What the water's shaders know of the point that they shade.

Blender takes time with the square of a tree's size to build it, so the material is many small groups. Within
one, `site.depth` is an input, made when first asked for, and `nested` connects it.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from bpy.types import NodeTree

from ...lib import units
from ...lib.nodes import Graph, Node, Socket
from .object_color import ObjectColor

_VECTORS = (
    "place",
    "bent",
    "offset",
    "slope",
    "relief",
    "normal",
    "extinction",
    "bed_share",
    "sun",
    "sunlight",
    "phasor",
)
_COLORS = ("deep_color", "bed_color", "glow_color", "foam_color", "bubbles")


class Site:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.water = graph, ObjectColor(graph)

    def __getattr__(self, name: str) -> Socket:
        kind = "Vector" if name.rstrip("_0123456789") in _VECTORS else "Color" if name in _COLORS else "Float"
        setattr(self, name, socket := self.graph.input(name.replace("_", " ").title(), kind))
        return socket

    def nested(self, recipe: Callable[[], NodeTree], **values: Any) -> Node:
        """The group, with `values` on some inputs, and what this site knows on the others."""
        tree = recipe()
        labels = [item.name for item in tree.interface.items_tree if item.in_out == "INPUT"]
        names = {label: label.lower().replace(" ", "_") for label in labels}
        return self.graph.group(
            tree,
            {label: values[name] if name in values else getattr(self, name) for label, name in names.items()},
        )

    def geometry(self, output: str) -> Socket:
        return self.graph.shared("NewGeometry")[output]

    def ray(self, output: str) -> Socket:
        return self.graph.shared("LightPath")[output]

    @cached_property
    def view(self) -> Socket:
        return self.geometry("Incoming")

    @cached_property
    def is_below(self) -> Socket:
        return self.geometry("Backfacing")

    @cached_property
    def is_above(self) -> Socket:
        return 1.0 - self.is_below

    @cached_property
    def side(self) -> Socket:
        """1 from above, and −1 from below."""
        return self.is_below.scaled(-2.0, 1.0)

    @cached_property
    def position(self) -> Socket:
        return units.in_metres(self.graph, self.geometry("Position"))

    @cached_property
    def distance(self) -> Socket:
        return units.in_metres(self.graph, self.graph.shared("CameraData")["View Distance"])

    def bsdf(self, kind: str, color: Any, **inputs: Any) -> Socket:
        named = {"IOR" if name == "ior" else name.title(): value for name, value in inputs.items()}
        is_rough = {"distribution": "GGX"} if "roughness" in inputs else {}
        return self.graph.node(f"Bsdf{kind}", {"Color": color, **named}, **is_rough).out
