"""The add-on's own node groups and materials, and how those in a saved file gain a release's new nodes.

Each carries the version of its recipe and the digest of its nodes. Raise a recipe's version whenever it
writes other nodes. An older tree is then written again in place, unless the user has edited it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Image, Material, NodeTree

from . import versions
from .datablocks import key_of, owned, preferring, scratch, stamp
from .nodes import Graph, Socket, new_material, write_surface
from .tree_digest import digest

Block = Material | NodeTree

VERSION, DIGEST, NAME = "wave_scene_version", "wave_scene_digest", "wave_scene_name"
# By key, and whether it makes a material.
_recipes: dict[tuple[str, bool], "Recipe"] = {}


@dataclass(frozen=True)
class Recipe:
    """Calling it gives the file's shared copy. Words after the graph pick one of a family of trees."""

    key: str
    kind: str
    write: Callable[..., Any]
    version: int
    recall: Callable[[Any], Sequence[Any]] | None = None
    """Reads the arguments of `write` back from a block whose key does not hold them."""
    properties: dict[str, Any] = field(default_factory=dict)
    needs: dict[str, Any] = field(default_factory=dict)
    """The properties of a material that its nodes rely on, which an old one gains with them."""

    def __call__(self, *words: str) -> Any:
        blocks = bpy.data.materials if self.kind == "Material" else bpy.data.node_groups
        return owned(
            blocks,
            " ".join([self.key, *words]),
            lambda name: self.new(name, *words),
            lambda block: block.get(VERSION, 0) >= self.version and is_shared(block),
        )

    def new(self, name: str, *arguments: Any) -> Any:
        """A copy that is not shared. It has no key yet."""
        block: Block
        if self.kind == "Material":
            block = new_material(name, lambda graph: self.write(graph, *arguments))
            for path, value in (self.properties | self.needs).items():
                setattr(block, path, value)
        else:
            block = bpy.data.node_groups.new(name, f"{self.kind}NodeTree")
            self._write_group(block, arguments)
        block[NAME] = block.name
        return self._signed(block)

    def rewrite(self, block: Block) -> None:
        arguments, values = self.arguments_of(block), dict(_group_values(block))
        with preferring(_nested(block)):
            if isinstance(block, Material):
                write_surface(Graph(versions.empty_node_tree(block)), lambda new: self.write(new, *arguments))
                for path, value in self.needs.items():
                    setattr(block, path, value)
            else:
                block.nodes.clear()
                self._write_group(block, arguments)
        for name, socket in _group_inputs(block):
            if name in values:
                socket.default_value = values[name]
        self._signed(block)

    def arguments_of(self, block: Block) -> Sequence[Any]:
        return self.recall(block) if self.recall else key_of(block).removeprefix(self.key).split()

    def _write_group(self, tree: NodeTree, arguments: Sequence[Any]) -> None:
        graph = Graph(tree)
        self.write(graph, *arguments)
        graph.keep_declared_sockets()
        graph.arrange()

    def _signed(self, block: Block) -> Block:
        block[VERSION], block[DIGEST] = self.version, digest(tree_of(block))
        return block


def _registered(recipe: Recipe) -> Recipe:
    _recipes[recipe.key, recipe.kind == "Material"] = recipe
    return recipe


def node_group(key: str, kind: str = "Shader", version: int = 1) -> Callable[[Callable[..., None]], Recipe]:
    """Decorate a function that writes a group into a graph."""
    return lambda write: _registered(Recipe(key, kind, write, version))


def material(
    key: str,
    version: int = 1,
    recall: Callable[[Any], Sequence[Any]] | None = None,
    needs: dict[str, Any] | None = None,
    **properties: Any,
) -> Callable[[Callable[..., Socket | None]], Recipe]:
    """Decorate a function that returns a surface shader. `properties` are those of a new material."""
    return lambda write: _registered(Recipe(key, "Material", write, version, recall, properties, needs or {}))


def recipe_of(block: Block) -> Recipe | None:
    key = key_of(block)
    while key:
        if recipe := _recipes.get((key, isinstance(block, Material))):
            return recipe
        key = key.rpartition(" ")[0]
    return None


def is_shared(block: Block) -> bool:
    """A copy has the stamps of its original, and another name. It is the user's own."""
    return block.get(NAME) == block.name


def tree_of(block: Block) -> Any:
    return block.node_tree if isinstance(block, Material) else block


def in_file() -> list[Any]:
    return [block for block in (*bpy.data.node_groups, *bpy.data.materials) if recipe_of(block)]


def _is_outdated(block: Any) -> bool:
    recipe = None if isinstance(block, Image) else recipe_of(block)
    return recipe is not None and block.get(VERSION, 0) < recipe.version


def is_edited(block: Block) -> bool:
    """Keyframes and drivers count, as they find their nodes by name."""
    tree = tree_of(block)
    animation = tree and tree.animation_data
    is_animated = animation and (animation.action or animation.drivers or animation.nla_tracks)
    return not tree or bool(is_animated) or digest(tree) != block.get(DIGEST)


def _nested(block: Block) -> list[Any]:
    """The groups and images that a tree's nodes use."""
    nodes = tree_of(block).nodes if tree_of(block) else ()
    return [used for node in nodes for name in ("node_tree", "image") if (used := getattr(node, name, None))]


def _group_inputs(block: Block) -> Iterator[tuple[tuple[str, str], Any]]:
    """The sockets on which the user sets a material up, by group and name."""
    for node in tree_of(block).nodes if isinstance(block, Material) else ():
        for socket in node.inputs if node.type == "GROUP" else ():
            if not socket.is_linked and hasattr(socket, "default_value"):
                yield (key_of(node.node_tree), socket.name), socket


def _group_values(block: Block) -> Iterator[tuple[tuple[str, str], Any]]:
    for name, socket in _group_inputs(block):
        value = socket.default_value
        yield name, value[:] if hasattr(value, "__len__") else value


def _can_rewrite(block: Block, recipe: Recipe, edited: set[Block]) -> bool:
    """An edited group within may lack a socket, and linked data must not come to use local data."""
    if any(map(_is_outdated, _nested(block))):
        return False
    if not block.library and edited.isdisjoint(_nested(block)):
        return True
    with scratch(), preferring(_nested(block)):
        try:
            trial = recipe.new("Trial", *recipe.arguments_of(block))
        except KeyError:
            return False
        return not block.library or all(used.library for used in _nested(trial))


def _tied_to(groups: set[Block], outdated: list[Block]) -> set[Block]:
    """Old groups fit only each other's sockets, so those that are nested stay old together."""
    pairs = [
        {outer, inner}
        for outer in outdated
        if isinstance(outer, NodeTree)
        for inner in _nested(outer)
        if inner in outdated
    ]
    while more := [pair for pair in pairs if len(pair & groups) == 1]:
        groups = groups.union(*more)
    return groups


def upgrade() -> None:
    """Write every outdated tree that the user has not edited again, inner ones first."""
    outdated = list(filter(_is_outdated, in_file()))
    if not outdated:
        return
    # Judged beforehand, as a group's new sockets change the trees that use it.
    edited = set(filter(is_edited, in_file()))
    waiting = set(outdated) - _tied_to(edited.intersection(outdated), outdated)

    def visit(block: Block) -> None:
        if block in waiting:
            waiting.remove(block)
            for used in _nested(block):
                visit(used)
            if (recipe := recipe_of(block)) and _can_rewrite(block, recipe, edited):
                recipe.rewrite(block)

    unedited = set(in_file()) - edited
    for block in outdated:
        visit(block)
    for block in unedited:
        block[DIGEST] = digest(tree_of(block))


def held_back() -> list[Any]:
    """The local trees that stay outdated for the sake of the user's edits, to them or to a group within."""
    return [block for block in in_file() if _is_outdated(block) and not block.library]


def replace_edits() -> list[str]:
    """Give all that is held back its new nodes. Returns the names of the copies that keep the edits."""
    within = [used for block in held_back() for used in _nested(block) if recipe_of(used)]
    edited = [block for block in dict.fromkeys([*within, *held_back()]) if not block.library]
    kept = []
    for block in filter(is_edited, edited):
        copy = stamp(block.copy(), "")
        copy.name, copy.use_fake_user = f"{block.name} (Edited)", True
        kept.append(copy.name)
        if not tree_of(block):
            versions.empty_node_tree(block)
        tree_of(block).animation_data_clear()
        block[VERSION], block[DIGEST] = 0, digest(tree_of(block))
    upgrade()
    return kept
