"""The crate part."""

from dataclasses import replace

import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Euler, Matrix, Vector

from ....core.crate import motion
from ....core.crate.boards import Boards, boards
from ....core.crate.motion import CrateSettings
from ....core.errors import WouldLoseWorkError
from ....core.floating.settings import FloaterSettings
from ...engine import pose_offset
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import material_slots, meshes, stock, units, user_data
from ...lib.datablocks import texture
from ...lib.nodes import Graph, Socket
from ...world import water
from ...world.bodies import buoyancy
from ...world.haze import with_haze
from ...world.wetness import wetness

# Light enough to float level.
_FLOATER = FloaterSettings(density=350.0)
# What the motion last asked for. Floating that the user switches by hand stays as they left it.
_WAS_TOLD_TO_FLOAT = "wave_scene_floats"
_UV_MAP = "UVMap"


class Crate(Part[CrateSettings]):
    name = "crate"
    label = "Crate"
    description = "Add a wooden crate that floats on an ocean, and otherwise bobs and rocks"
    icon = "PACKAGE"
    settings_type = CrateSettings
    saved_id = 3
    phase = Phase.BODIES
    writes_mesh = True
    is_solid = True

    def build(self, obj: Object, scene: Scene) -> None:
        settings, mesh = self.read(obj), obj.data
        shape = boards(settings.seed)
        positions = shape.positions * settings.half_size
        if not user_data.restore_shape(obj, positions, np.concatenate(shape.faces)):
            mesh.from_pydata(positions.tolist(), [], shape.faces)
        _lay_boards(mesh, shape, has_own_uvs=False)
        material_slots.assign(mesh, _wood)
        if _WAS_TOLD_TO_FLOAT not in obj:
            buoyancy().make_float(obj, scene, _FLOATER)
            obj[_WAS_TOLD_TO_FLOAT] = False
        self.maintain(obj, Frame(scene))

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        settings, built, mesh = self.read(obj), self.built(obj), obj.data
        if name == "seed":
            user_data.refuse_in_edit_mode(obj)
            before = boards(built.seed)
            if not user_data.begins_with_faces(mesh, np.concatenate(before.faces)):
                raise WouldLoseWorkError("Its faces were edited. Undo that, or press Rebuild.")
            is_stock = _UV_MAP in mesh.uv_layers and np.allclose(
                meshes.read(mesh, _UV_MAP)[: len(before.uvs)], before.uvs, atol=1e-6
            )
            _lay_boards(mesh, boards(settings.seed), has_own_uvs=not is_stock)
        if name == "half_size":
            user_data.refuse_in_edit_mode(obj)
            meshes.scale(mesh, settings.half_size / built.half_size)
        if name == "motion":
            obj[_WAS_TOLD_TO_FLOAT] = obj.wave_scene.floater.enabled

    def maintain(self, obj: Object, frame: Frame) -> None:
        choice = self.group(obj).motion
        floats = choice == "FLOAT" or (choice == "AUTO" and water.has_ocean(frame))
        if floats != bool(obj.get(_WAS_TOLD_TO_FLOAT)):
            obj[_WAS_TOLD_TO_FLOAT] = floats
            buoyancy().make_float(obj, frame.scene, replace(buoyancy().read(obj), enabled=floats))
        if obj.wave_scene.floater.enabled:
            return
        if choice in ("AUTO", "CLASSIC"):
            pose_offset.attach(obj)
        else:
            pose_offset.detach(obj)

    def deforms(self, obj: Object) -> bool:
        return False

    def animate(self, obj: Object, frame: Frame) -> None:
        if obj.wave_scene.floater.enabled or not pose_offset.constraint_of(obj):
            return
        if pose_offset.has_offset(obj.parent):
            pose_offset.apply(obj, Matrix.Identity(4), frame)
            return
        settings, loop = frame.settings(self, obj), water.loop_seconds(frame)
        angle = motion.rock(settings, frame.time, frame.fps, loop)
        center = frame.rest_matrix(obj).translation
        raised = center + Vector((0, 0, motion.bob(settings, frame.time, loop)))
        offset = Matrix.LocRotScale(raised, Euler((angle, angle, 0)), None) @ Matrix.Translation(-center)
        pose_offset.apply(obj, offset, frame)


def _lay_boards(mesh: Mesh, shape: Boards, *, has_own_uvs: bool) -> None:
    if not has_own_uvs and _UV_MAP not in mesh.uv_layers:
        mesh.uv_layers.new(name=_UV_MAP)
    meshes.add_attribute(mesh, "shade", domain="CORNER")
    meshes.add_attribute(mesh, "nails", "FLOAT_VECTOR", "CORNER")
    layers = {"shade": shape.shades, "nails": shape.nails} | ({} if has_own_uvs else {_UV_MAP: shape.uvs})
    for name, values in layers.items():
        meshes.write(mesh, name, np.concatenate([values, meshes.read(mesh, name)[len(values) :]]))
    mesh.update()


@stock.material("Wave Scene Crate", version=2, diffuse_color=(0.4, 0.24, 0.11, 1.0))
def _wood(graph: Graph) -> Socket:
    wood = graph.image(texture("crate.png"), graph.node("TexCoord")["UV"])["Color"]
    board = graph.attribute("nails")["Vector"].math("ABSOLUTE")
    to_nail = graph.vector(board.x - board.z, board.y - 0.045).math("LENGTH")
    nail, stain = to_nail.smooth(0.012, 0.016, 1.0, 0.0), to_nail.smooth(0.01, 0.05, 0.6, 1.0)
    color = graph.mix(nail, wood * (graph.attribute("shade")["Fac"] * stain), (0.04, 0.032, 0.03))
    wetted = graph.group(wetness(), {"Color": color, "Roughness": 0.75 - nail * 0.35})
    # Soaked wood darkens far more than sand does.
    color = wetted["Color"] * wetted["Roughness"].remap(0.22, 0.4, 0.6, 1.0)
    bump = units.bump(graph, wood.y, 0.006, Strength=0.6)
    inputs = {"Base Color": color, "Roughness": wetted["Roughness"], "Normal": bump}
    return with_haze(graph, graph.node("BsdfPrincipled", inputs | {"Specular IOR Level": 0.3}).out)


CRATE = Crate()
