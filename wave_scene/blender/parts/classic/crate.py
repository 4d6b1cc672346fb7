"""The crate part."""

from dataclasses import replace

from bpy.types import Object, Scene
from mathutils import Euler, Matrix, Vector

from ....core.crate import motion
from ....core.crate.boards import boards
from ....core.crate.motion import CrateSettings
from ....core.floating.settings import FloaterSettings
from ...engine import pose_offset
from ...engine.frame import Frame
from ...engine.part import Part, Phase
from ...lib import material_slots, meshes, stock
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
        mesh.clear_geometry()
        mesh.from_pydata((shape.positions * settings.half_size).tolist(), [], shape.faces)
        mesh.uv_layers.new(name="UVMap")
        meshes.add_attribute(mesh, "shade", domain="CORNER")
        meshes.add_attribute(mesh, "nails", "FLOAT_VECTOR", "CORNER")
        for name, values in (("UVMap", shape.uvs), ("shade", shape.shades), ("nails", shape.nails)):
            meshes.write(mesh, name, values)
        material_slots.assign(mesh, _wood)
        if _WAS_TOLD_TO_FLOAT not in obj:
            buoyancy().make_float(obj, scene, _FLOATER)
            obj[_WAS_TOLD_TO_FLOAT] = False
        self.maintain(obj, Frame(scene))

    def changed(self, obj: Object, scene: Scene, name: str) -> None:
        super().changed(obj, scene, name)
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
            pose_offset.apply(obj, Matrix.Identity(4), frame.rest_matrix)
            return
        settings, loop = frame.settings(self, obj), water.loop_seconds(frame)
        angle = motion.rock(settings, frame.time, frame.fps, loop)
        center = frame.rest_matrix(obj).translation
        raised = center + Vector((0, 0, motion.bob(settings, frame.time, loop)))
        offset = Matrix.LocRotScale(raised, Euler((angle, angle, 0)), None) @ Matrix.Translation(-center)
        pose_offset.apply(obj, offset, frame.rest_matrix)


@stock.material("Wave Scene Crate", diffuse_color=(0.4, 0.24, 0.11, 1.0))
def _wood(graph: Graph) -> Socket:
    wood = graph.image(texture("crate.png"), graph.node("TexCoord")["UV"])["Color"]
    board = graph.attribute("nails")["Vector"].math("ABSOLUTE")
    to_nail = graph.vector(board.x - board.z, board.y - 0.045).math("LENGTH")
    nail, stain = to_nail.smooth(0.012, 0.016, 1.0, 0.0), to_nail.smooth(0.01, 0.05, 0.6, 1.0)
    color = graph.mix(nail, wood * (graph.attribute("shade")["Fac"] * stain), (0.04, 0.032, 0.03))
    wetted = graph.group(wetness(), {"Color": color, "Roughness": 0.75 - nail * 0.35})
    # Soaked wood darkens far more than sand does.
    color = wetted["Color"] * wetted["Roughness"].remap(0.22, 0.4, 0.6, 1.0)
    bump = graph.node("Bump", {"Height": wood.y, "Distance": 0.006, "Strength": 0.6}).out
    inputs = {"Base Color": color, "Roughness": wetted["Roughness"], "Normal": bump}
    return with_haze(graph, graph.node("BsdfPrincipled", inputs | {"Specular IOR Level": 0.3}).out)


CRATE = Crate()
