"""The terrain's material: a type map to paint on, and a group that blends the tiles by it."""

from typing import Any

import bpy
from bpy.types import Image, Material, NodeTree, Object

from ...core.terrain.settings import TerrainSettings
from ..datablocks import key_of, set_uniform, stamp, texture
from ..nodes import Graph, Socket, new_material, node_group
from ..part import quietly, role_of
from ..sky.haze import with_haze
from ..wetness import wetness
from . import blends, tiles

ATLAS = "terrain_tiles.png"
TYPE_MAP_SIZE = 1024
_KEY = "Terrain"
_TYPE_NODE, _TILES_NODE = "Type Map", "Tiles"


def ensure(obj: Object, group: Any) -> None:
    """Give the material the images and blend of the settings in `group`. The user's own nodes stay."""
    blend = _blend_group(group.blend, group.atlas or texture(ATLAS), group.tile_count)
    if group.type_map is None:
        with quietly():
            group.type_map = _clear_type_map()
    type_map = group.type_map
    if not type_map.colorspace_settings.is_data:
        # Changing the colour space reloads the image.
        if type_map.is_dirty:
            type_map.pack()
        type_map.colorspace_settings.is_data = True
    slots = obj.data.materials
    if not slots:
        slots.append(stamp(new_material(_KEY, lambda graph: _surface(graph, type_map, blend)), _KEY))
    material = next((item for item in slots if key_of(item) == _KEY), None)
    if material is None:
        return
    nodes = _unshared(material, slots).node_tree.nodes
    if _TILES_NODE in nodes:
        nodes[_TILES_NODE].node_tree = blend
    if _TYPE_NODE in nodes:
        nodes[_TYPE_NODE].image = type_map
        # Texture Paint paints on the active image.
        nodes.active = nodes[_TYPE_NODE]


def _unshared(material: Material, slots: Any) -> Material:
    own = [index for index, item in enumerate(slots) if item == material]
    if material.users - material.use_fake_user > len(own):
        material = material.copy()
        for index in own:
            slots[index] = material
    return material


def set_scales(obj: Object, settings: TerrainSettings) -> None:
    set_uniform(obj, blends.SCALES, (settings.tile_size, settings.size, settings.shape == "CANYON"))


def pack_painted() -> None:
    """Blender drops unsaved paint when it saves a .blend; this keeps it in the file."""
    for obj in bpy.data.objects:
        image = obj.wave_scene.terrain.type_map if role_of(obj) == "TERRAIN" else None
        if image and image.is_dirty:
            image.pack()


def _clear_type_map() -> Image:
    image = bpy.data.images.new("Terrain Type", TYPE_MAP_SIZE, TYPE_MAP_SIZE, alpha=True, is_data=True)
    image.generated_color = (0.25, 0.25, 0.25, 0.0)
    return image


def _blend_group(blend: str, atlas: Image, count: int) -> NodeTree:
    content, images = tiles.cut(atlas, count)
    write = blends.classic if blend == "CLASSIC" else blends.natural
    return node_group(f"Terrain {blend.title()} {content}")(lambda graph: write(graph, images))()


def _surface(graph: Graph, type_map: Image, blend: NodeTree) -> Socket:
    painted = graph.image(type_map, graph.node("TexCoord")["UV"], extension="EXTEND", name=_TYPE_NODE)
    ground = graph.group(blend, {"Painted Type": painted["Color"], "Painted": painted["Alpha"]})
    ground.node.name = _TILES_NODE
    wet = graph.group(wetness(), {"Color": ground["Color"], "Roughness": ground["Roughness"]})
    inputs = {
        "Base Color": wet["Color"],
        "Roughness": wet["Roughness"],
        "Normal": ground["Normal"],
        # Dry ground has no sheen, even at a grazing angle.
        "Specular IOR Level": wet["Roughness"].remap(0.3, 0.8, 0.5, 0.0),
    }
    return with_haze(graph, graph.node("BsdfPrincipled", inputs).out)
