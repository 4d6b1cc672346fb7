"""The terrain's material: a type map to paint on, and a group that blends the tiles by it."""

from typing import Any

import bpy
from bpy.types import Image, Material, NodeTree, Object

from ....core.terrain.cover import TILES
from ....core.terrain.settings import TerrainSettings
from ...lib import stock
from ...lib.datablocks import key_of, stamp, texture
from ...lib.nodes import Graph, Socket, new_material
from ...world.haze import with_haze
from ...world.wetness import wetness
from . import blends, tiles
from .sea_floor import sea_floor

ATLAS = "terrain_tiles.png"
TYPE_MAP_SIZE = 1024
_KEY, _OWN_MAP = "Terrain", "wave_scene_type_map"
_TYPE_NODE, _TILES_NODE = "Type Map", "Tiles"


def ensure(obj: Object, group: Any) -> None:
    """Give the material the images and blend of the settings in `group`. The user's own nodes stay."""
    blend = _blend_group(group.blend, group.atlas, group.tile_count)
    slots = obj.data.materials
    if not slots:
        slots.append(stamp(_surface.new(_KEY, blend, None), _KEY))
    material = _material_of(obj)
    if material is None:
        return
    material = _unshared(material, slots)
    # The material holds on to its own map, so that the paint is still there when another is taken off.
    if not material.get(_OWN_MAP):
        material[_OWN_MAP] = _clear_type_map()
    type_map = group.type_map or material[_OWN_MAP]
    if not type_map.colorspace_settings.is_data:
        # Changing the colour space reloads the image.
        if type_map.is_dirty:
            type_map.pack()
        type_map.colorspace_settings.is_data = True
    nodes = material.node_tree.nodes
    if _TILES_NODE in nodes:
        nodes[_TILES_NODE].node_tree = blend
    if _TYPE_NODE in nodes:
        nodes[_TYPE_NODE].image = type_map
        # Texture Paint paints on the active image.
        nodes.active = nodes[_TYPE_NODE]


def type_map_of(obj: Object) -> Image | None:
    material = _material_of(obj)
    return _shown_map(material) if material else None


def _shown_map(material: Material) -> Image | None:
    return getattr(material.node_tree.nodes.get(_TYPE_NODE), "image", None)


def draped(image: Image) -> Material:
    """One picture over the whole terrain."""

    def surface(graph: Graph) -> Socket:
        color = graph.image(image, graph.node("TexCoord")["UV"], extension="EXTEND")["Color"]
        return _lit(graph, color, 0.9, graph.node("NewGeometry")["Normal"])

    return new_material(image.name, surface)


def _material_of(obj: Object) -> Any:
    return next((item for item in obj.data.materials if key_of(item) == _KEY), None)


def _unshared(material: Material, slots: Any) -> Material:
    own = [index for index, item in enumerate(slots) if item == material]
    if material.users - material.use_fake_user > len(own):
        material = material.copy()
        for index in own:
            slots[index] = material
    return material


def set_scales(obj: Object, settings: TerrainSettings) -> None:
    blends.SCALES.write(
        obj, tile_size=settings.tile_size, size=settings.size, aridity=settings.shape == "CANYON"
    )


def pack_painted() -> None:
    """Blender drops unsaved paint when it saves a .blend; this keeps it in the file."""
    for material in bpy.data.materials:
        if key_of(material) == _KEY:
            for image in (material.get(_OWN_MAP), _shown_map(material)):
                if image and image.is_dirty:
                    image.pack()


def _clear_type_map() -> Image:
    image = bpy.data.images.new("Terrain Type", TYPE_MAP_SIZE, TYPE_MAP_SIZE, alpha=True, is_data=True)
    image.generated_color = (0.25, 0.25, 0.25, 0.0)
    return image


def _blend_group(blend: str, atlas: Image | None, count: int) -> NodeTree:
    if atlas is None and blend == "NATURAL" and count == len(TILES):
        # Cutting the atlas would take a quarter of a new terrain's time, and megabytes of the .blend.
        content = tiles.BUNDLED
    else:
        content, _ = tiles.cut(atlas or texture(ATLAS), count)
    return (blends.classic if blend == "CLASSIC" else blends.natural)(content)


def _chosen(material: Material) -> tuple[NodeTree, Image | None]:
    group = getattr(material.node_tree.nodes.get(_TILES_NODE), "node_tree", None)
    return group or blends.natural(tiles.BUNDLED), _shown_map(material)


@stock.material(_KEY, version=2, recall=_chosen)
def _surface(graph: Graph, blend: NodeTree, type_map: Image | None) -> Socket:
    painted = graph.image(type_map, graph.node("TexCoord")["UV"], extension="EXTEND", name=_TYPE_NODE)
    # Texture Paint paints on the active image.
    graph.tree.nodes.active = painted.node
    ground = graph.group(blend, {"Painted Type": painted["Color"], "Painted": painted["Alpha"]})
    ground.node.name = _TILES_NODE
    return _lit(graph, ground["Color"], ground["Roughness"], ground["Normal"])


def _lit(graph: Graph, color: Socket, roughness: Any, normal: Socket) -> Socket:
    wet = graph.group(wetness(), {"Color": color, "Roughness": roughness})
    inputs = {
        "Base Color": graph.group(sea_floor(), {"Color": wet["Color"], "Sea Depth": wet["Sea Depth"]}).out,
        "Roughness": wet["Roughness"],
        "Normal": normal,
        # Dry ground has no sheen, even at a grazing angle.
        "Specular IOR Level": wet["Roughness"].remap(0.3, 0.8, 0.5, 0.0),
    }
    return with_haze(graph, graph.node("BsdfPrincipled", inputs).out)
