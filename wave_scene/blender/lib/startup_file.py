"""Tells what is still as Blender's start-up file has it, and so is nobody's work."""

import contextlib
import itertools
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from bpy.types import Object, Scene, World

from . import meshes

# Property: (Blender's value, ours).
_FOR_CLEAR_WATER = {
    "eevee.use_raytracing": (False, True),
    # The volume's slices reach to the horizon, and those near the camera must still be thin.
    "eevee.volumetric_sample_distribution": (float(np.float32(0.8)), 0.985),
    "eevee.volumetric_tile_size": ("8", "4"),
}
# Mist, spray and rain in front of see-through water would otherwise end in black specks.
_FOR_MIST = {"cycles.transparent_max_bounces": (8, 64)}
_RENDER_SETTINGS = (
    _FOR_CLEAR_WATER
    | _FOR_MIST
    | {
        "eevee.ray_tracing_options.resolution_scale": ("2", "1"),
        "eevee.ray_tracing_options.screen_trace_quality": (0.25, 0.75),
        "cycles.samples": (4096, 128),
        "cycles.preview_samples": (1024, 32),
    }
)
_LOOK = "AgX - Medium High Contrast"
_LIGHT_LOCATION = (4.07625, 1.00545, 5.90386)
_WORLD_GREY = 0.050876


def _replace_factory_values(scene: Scene, settings: Mapping[str, tuple[Any, Any]]) -> None:
    for path, (factory, ours) in settings.items():
        owner_path, _, name = path.rpartition(".")
        # Cycles is an add-on, and can be off.
        if hasattr(scene, path.partition(".")[0]):
            owner = operator.attrgetter(owner_path)(scene)
            if getattr(owner, name) == factory:
                setattr(owner, name, ours)


def allow_clear_water(scene: Scene) -> None:
    _replace_factory_values(scene, _FOR_CLEAR_WATER)


def allow_mist(scene: Scene) -> None:
    _replace_factory_values(scene, _FOR_MIST)


def improve_render_settings(scene: Scene) -> None:
    """Change only what still has its factory value."""
    _replace_factory_values(scene, _RENDER_SETTINGS)
    view = scene.view_settings
    if (view.view_transform, view.look, view.exposure, view.gamma) == ("AgX", "None", 0.0, 1.0):
        # A studio's colour configuration may lack the look.
        with contextlib.suppress(TypeError):
            view.look = _LOOK


def hide_startup_objects(scene: Scene) -> None:
    for obj in list(scene.objects):
        if _is_bare(obj) and (_is_startup_cube(obj) or _is_startup_light(obj)):
            obj.hide_render = obj.hide_viewport = True


def is_startup_world(world: World) -> bool:
    if world.name != "World" or world.library or not _has_plain_tree(world, "BACKGROUND"):
        return False
    return _has_inputs(world, "BACKGROUND", {"Color": (*[_WORLD_GREY] * 3, 1.0), "Strength": 1.0})


def _is_bare(obj: Object) -> bool:
    if obj.name not in ("Cube", "Light") or obj.library or not obj.data or obj.data.name != obj.name:
        return False
    additions = (obj.parent, obj.children, obj.modifiers, obj.constraints, obj.vertex_groups, obj.rigid_body)
    is_animated = obj.animation_data or obj.data.animation_data
    is_floating = obj.is_property_set("wave_scene") and obj.wave_scene.floater.enabled
    has_properties = set(obj.keys()) - {"cycles", "wave_scene"}
    return not (any(additions) or is_animated or is_floating or has_properties) and obj.data.users == 1


def _is_startup_cube(obj: Object) -> bool:
    mesh = obj.data
    if obj.type != "MESH" or (len(mesh.vertices), len(mesh.polygons)) != (8, 6) or mesh.shape_keys:
        return False
    material = mesh.materials[0] if len(mesh.materials) == 1 else None
    surface = {"Base Color": (0.8, 0.8, 0.8, 1.0), "Metallic": 0.0, "Roughness": 0.5, "Alpha": 1.0}
    return (
        np.array_equal(obj.matrix_basis, np.identity(4))
        and set(map(tuple, meshes.read(mesh).tolist())) == set(itertools.product((-1, 1), repeat=3))
        and not any(face.use_smooth for face in mesh.polygons)
        and not mesh.color_attributes
        and material is not None
        and material.name == "Material"
        and _has_plain_tree(material, "BSDF_PRINCIPLED")
        and _has_inputs(material, "BSDF_PRINCIPLED", surface | {"Transmission Weight": 0.0})
        and _has_inputs(material, "BSDF_PRINCIPLED", {"Emission Color": 1.0, "Emission Strength": 0.0})
    )


def _is_startup_light(obj: Object) -> bool:
    light = obj.data
    return (
        obj.type == "LIGHT"
        and (light.type, light.energy, light.color[:]) == ("POINT", 1000.0, (1.0, 1.0, 1.0))
        and np.allclose((*obj.location, light.shadow_soft_size), (*_LIGHT_LOCATION, 0.1), atol=1e-4)
    )


def _has_plain_tree(owner: Any, shader: str) -> bool:
    """One shader, linked to the output."""
    tree = owner.node_tree
    if not tree or owner.animation_data or tree.animation_data or len(tree.nodes) != 2:
        return False
    return [link.from_node.type for link in tree.links] == [shader]


def _has_inputs(owner: Any, shader: str, values: dict[str, Any]) -> bool:
    inputs = next(node for node in owner.node_tree.nodes if node.type == shader).inputs
    return all(np.allclose(inputs[name].default_value, value, atol=1e-5) for name, value in values.items())
