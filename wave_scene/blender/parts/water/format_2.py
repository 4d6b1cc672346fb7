"""Gives the oceans of format 2 what clear water needs. A baked one has no frames to do that."""

from bpy.types import Material, Object

from ....core.water.rings import rings
from ....core.water.spectrum import SeaState
from ...engine import problems
from ...engine.frame import Frame
from ...lib import startup_file, stock
from ...lib.nodes import Graph, Node
from . import attributes, material, optics, quality
from .part import WATER
from .surfaces import patch_at

_EARLIER_COLOR = "Object Color Before Clear Water"


def migrate(objects: list[Object]) -> None:
    for obj in objects:
        if WATER.applies_to(obj) and WATER.is_ocean(obj):
            with problems.contained(obj, "upkeep", WATER.name):
                _migrate_ocean(obj)


def _migrate_ocean(obj: Object) -> None:
    settings, scenes, twin = WATER.built(obj), obj.users_scene, quality.render_twin(obj)
    if obj.color[:] != (1.0,) * 4:
        obj[_EARLIER_COLOR] = obj.color[:]
    optics.write_color(obj, settings, SeaState.of(settings).significant_height)
    for slot in obj.material_slots:
        if slot.material in stock.held_back():
            _connect_new_outputs(slot.material)
    optics.fit_shadow(obj)
    quality.set_specks(obj, settings, is_shown=obj.wave_scene.is_baked)
    for scene in scenes:
        startup_file.allow_clear_water(scene)
    matrix = Frame(scenes[0]).matrix(obj) if scenes else obj.matrix_world
    for owner, cells in ((obj, settings.viewport_resolution), (twin, settings.render_resolution)):
        if owner:
            attributes.add_attributes(owner.data)
            layout = rings(cells, 0.0, 0.0) if settings.is_endless else patch_at(matrix, settings, cells)
            optics.write_casing(owner.data, layout, settings.depth)


def _connect_new_outputs(edited: Material) -> None:
    """If the user's edits all come before the group, which has its new nodes."""
    tree, recipe = edited.node_tree, material.ocean_material
    ends = [link for link in tree.links if link.to_node.type == "OUTPUT_MATERIAL"]
    if (
        stock.recipe_of(edited) != recipe
        or len(ends) != 1
        or "Cycles Shader" not in ends[0].from_node.outputs
    ):
        return
    water, output = ends[0].from_node, ends[0].to_node
    place = output.location.copy()
    tree.nodes.remove(output)
    earlier = set(tree.nodes)
    material.add_outputs(Node(Graph(tree), water))
    for row, node in enumerate(node for node in tree.nodes if node not in earlier):
        node.location = place.x, place.y - 180 * row
    for name, value in recipe.needs.items():
        setattr(edited, name, value)
    edited[stock.VERSION] = recipe.version
