"""A terrain with its colour baked to one texture."""

from pathlib import Path

import bpy
from bpy.types import Image, Object, Scene

from ....core.errors import WaveSceneError
from ...lib.uniforms import set_uniform, uniform_names
from ...world.wetness import set_waterline
from . import gltf


def export(terrain: Object, scene: Scene, path: Path, texture_size: int) -> None:
    """The mesh as it is now, where it stands, dry and without haze."""
    gltf.checked_path(path)
    if not hasattr(scene, "cycles"):
        raise WaveSceneError("Baking the colour needs Cycles. Turn on its add-on in the Preferences.")
    with gltf.stage() as stage:
        copy = gltf.stand_in(terrain, stage)
        if not copy.data.polygons or not copy.data.uv_layers:
            raise WaveSceneError(f"'{terrain.name}' has no faces or no UV map. Press Rebuild.")
        copy.matrix_world = terrain.matrix_world
        for name in uniform_names(terrain):
            set_uniform(copy, name, terrain[name])
        set_waterline(copy, None)
        image = bpy.data.images.new(f"{terrain.name} Color", texture_size, texture_size)
        _bake_color(copy, stage, image)
        copy.data.materials.clear()
        copy.data.materials.append(gltf.material("Ground", {"Roughness": 0.9}, image))
        gltf.write(stage, path, {copy: terrain}, export_animations=False)


def _bake_color(obj: Object, scene: Scene, image: Image) -> None:
    slots = obj.data.materials
    if not slots:
        slots.append(None)
    for index, material in enumerate(slots):
        has_nodes = material and material.node_tree
        slots[index] = material.copy() if has_nodes else gltf.material("Plain", {})
        # Cycles bakes into the active image node.
        nodes = slots[index].node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = image
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 4, False
    layer = scene.view_layers[0]
    layer.update()
    obj.select_set(True, view_layer=layer)
    members = {"active_object": obj, "object": obj, "selected_objects": [obj]}
    with gltf.entered(scene, **members, selected_editable_objects=[obj]):
        try:
            bpy.ops.object.bake(type="DIFFUSE", pass_filter={"COLOR"}, margin=4, margin_type="EXTEND")
        except RuntimeError as error:
            raise WaveSceneError(f"Cycles could not bake the colour. {error}") from error
    image.pack()
