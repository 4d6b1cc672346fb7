"""A scene of stand-ins for Blender's glTF exporter, so that the user's own is never changed."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image, Material, Mesh, Object, Scene

from ....core.errors import WaveSceneError
from ....files.staging import folder_beside
from ...lib.datablocks import scratch
from ...lib.nodes import Graph, Socket, new_material

SUFFIX = ".glb"


def checked_path(path: Path) -> Path:
    """Refuse before the work, not after it."""
    if path.suffix.lower() != SUFFIX:
        raise WaveSceneError(f"The file's name must end in {SUFFIX}; '{path.name}' does not.")
    if not path.parent.is_dir():
        raise WaveSceneError(f"There is no folder {path.parent}. Choose another.")
    if "gltf" not in dir(bpy.ops.export_scene):
        raise WaveSceneError("Turn on the add-on 'glTF 2.0 format' in the Preferences first.")
    return path


@contextlib.contextmanager
def stage() -> Iterator[Scene]:
    """An empty scene. It goes afterwards, with all else that was made inside."""
    with scratch():
        yield bpy.data.scenes.new("Wave Scene")


def stand_in(obj: Object, scene: Scene) -> Object:
    """A plain object with the mesh and the materials that `obj` shows now, at the origin."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    mesh: Mesh = bpy.data.meshes.new_from_object(
        obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
    )
    copy = bpy.data.objects.new(obj.name, mesh)
    scene.collection.objects.link(copy)
    return copy


def material(name: str, inputs: dict[str, Any], image: Image | None = None) -> Material:
    """One Principled shader, which is all that glTF can describe."""

    def surface(graph: Graph) -> Socket:
        color = {"Base Color": graph.node("TexImage", image=image)["Color"]} if image else {}
        return graph.node("BsdfPrincipled", inputs | color).out

    return new_material(name, surface)


def entered(scene: Scene, **members: Any) -> Any:
    """A context in which operators see `scene`."""
    return bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0], **members)


@contextlib.contextmanager
def _named(names: dict[Object, Object]) -> Iterator[None]:
    """A game finds nodes by name, so each stand-in borrows that of its original."""
    with contextlib.ExitStack() as undo:
        for copy, obj in names.items():
            if not obj.library:
                name, spare = obj.name, copy.name
                undo.callback(setattr, obj, "name", name)
                undo.callback(setattr, copy, "name", spare)
                obj.name = f".{obj.session_uid}"
                copy.name = name
        yield


def write(scene: Scene, path: Path, originals: dict[Object, Object], **options: Any) -> None:
    """`originals` is by stand-in. A file that is there already gives way only to a complete one."""
    window = bpy.context.window
    with contextlib.ExitStack() as undo:
        folder = undo.enter_context(folder_beside(path))
        if window:
            # The exporter switches the window's scene.
            undo.callback(setattr, window, "view_layer", window.view_layer)
            undo.callback(setattr, window, "scene", window.scene)
        written = folder / f"export{SUFFIX}"
        with _named(originals), entered(scene):
            try:
                bpy.ops.export_scene.gltf(
                    filepath=str(written), export_format="GLB", use_active_scene=True, **options
                )
            except RuntimeError as error:
                cause = str(error).partition("\nLocation")[0].strip().splitlines()[-1]
                raise WaveSceneError(f"Blender's glTF exporter failed: {cause}") from error
        written.replace(path)
