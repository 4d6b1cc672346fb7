"""The Render panel: what is wrong with the scene, and rendering in the background."""

import time

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Operator, Panel, UILayout

from ..blender.output.render import checks, devices
from ..blender.output.render.job import Job
from ..blender.output.render.outputs import scene_outputs
from ..blender.world import passes
from ..core.errors import WaveSceneError
from .operators import Action
from .rows import draw_text
from .sidebar import SidebarPanel

_POLL_SECONDS = 0.25
_job: Job | None = None
# How the last render ended, as (text, icon).
_notes: list[tuple[str, str]] = []


def _watch() -> float | None:
    """A timer: it returns when to be called again."""
    if _job and not _job.poll():
        _finish(_outcome(_job), "ERROR" if _job.progress.error else "CHECKMARK")
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if region.type == "UI":
                    region.tag_redraw()
    return _POLL_SECONDS if _job else None


def _outcome(job: Job) -> str:
    place = job.outputs.movie or next(iter(job.outputs.frames.values())).parent
    kept = f" and kept {job.progress.kept} from before" if job.progress.kept else ""
    return job.progress.error or f"Rendered {job.progress.total - job.progress.kept} frames{kept}: {place}"


def _finish(text: str, icon: str) -> None:
    global _job
    _notes[:] = [(text, icon), *((warning, "ERROR") for warning in _job.progress.warnings)]
    _job.cancel()
    _job = None


class WAVE_SCENE_OT_render_in_background(Action, Operator):
    """Render the animation in a separate Blender while you work on, carrying on where it stopped"""

    bl_idname = "wave_scene.render_in_background"
    bl_label = "Render in Background"
    bl_options = {"REGISTER"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        cls.poll_message_set("A background render is running")
        return _job is None

    def run(self, context: Context) -> None:
        global _job
        job = _job = Job(context.scene, scene_outputs(context.scene))
        _notes.clear()
        if not bpy.app.background:
            if not bpy.app.timers.is_registered(_watch):
                bpy.app.timers.register(_watch, persistent=True)
            return
        # Without a window no timer runs, and a script wants the result.
        while _watch():
            time.sleep(_POLL_SECONDS)
        if job.progress.error:
            raise WaveSceneError(job.progress.error)


class WAVE_SCENE_OT_cancel_render(Action, Operator):
    """Stop the background render. Its finished frames stay, and the next one carries on from them"""

    bl_idname = "wave_scene.cancel_render"
    bl_label = "Cancel Background Render"
    bl_options = {"REGISTER"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        cls.poll_message_set("No background render is running")
        return _job is not None

    def run(self, _context: Context) -> None:
        _job.poll()
        _finish(f"Stopped after {int(_job.progress.done)} of {_job.progress.total} frames.", "PAUSE")


class WAVE_SCENE_OT_fix_render(Action, Operator):
    """Put this problem right"""

    bl_idname = "wave_scene.fix_render"
    bl_label = "Fix Render Problem"
    bl_options = {"UNDO", "INTERNAL"}

    check: EnumProperty(
        name="Problem",
        description="What to put right",
        items=[(key, check.remedy, "") for key, check in checks.CHECKS.items()],
    )

    def run(self, context: Context) -> None:
        checks.fix(context.scene, self.check)


class WAVE_SCENE_OT_use_gpu(Action, Operator):
    """Look for a GPU that Cycles can use, and render this scene on it"""

    bl_idname = "wave_scene.use_gpu"
    bl_label = "Use GPU"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Choose Cycles as the engine first")
        return context.scene.render.engine == "CYCLES"

    def run(self, context: Context) -> None:
        if not devices.best_backend():
            raise WaveSceneError("Cycles found no GPU that it can use. Check the driver, or keep to the CPU.")
        devices.use_gpu(context.scene)


class WAVE_SCENE_OT_add_passes(Action, Operator):
    """Add the AOVs foam and water_depth to the view layer, for compositing"""

    bl_idname = "wave_scene.add_passes"
    bl_label = "Add Water Passes"

    def run(self, context: Context) -> None:
        passes.add_passes(context.view_layer)


def _draw_progress(layout: UILayout, job: Job) -> None:
    progress = job.progress
    text = "Making the video" if progress.is_encoding else f"{int(progress.done)} of {progress.total} frames"
    row = layout.row(align=True)
    row.progress(factor=progress.done / progress.total, text=text)
    row.operator("wave_scene.cancel_render", text="", icon="X")
    draw_text(layout, progress.device or "Starting Blender")
    for warning in progress.warnings:
        draw_text(layout, warning, "ERROR")


class WAVE_SCENE_PT_render(SidebarPanel, Panel):
    bl_label = "Render"
    bl_order = 5

    def draw(self, context: Context) -> None:
        layout, render = self.layout, context.scene.render
        for key, problem in checks.problems(context.scene).items():
            box = layout.box()
            draw_text(box, problem, "ERROR")
            box.operator("wave_scene.fix_render", text=checks.CHECKS[key].remedy).check = key
        column = layout.column(align=True)
        column.prop(render, "engine", text="")
        if render.engine == "CYCLES" and not devices.known_gpus():
            column.operator("wave_scene.use_gpu")
        column.prop(render, "filepath", text="")
        if passes.missing(context.view_layer):
            layout.operator("wave_scene.add_passes", icon="RENDERLAYERS")
        if _job:
            _draw_progress(layout, _job)
            return
        layout.operator("wave_scene.render_in_background", icon="RENDER_ANIMATION")
        for text, icon in _notes:
            draw_text(layout, text, icon)


classes = (
    WAVE_SCENE_OT_render_in_background,
    WAVE_SCENE_OT_cancel_render,
    WAVE_SCENE_OT_fix_render,
    WAVE_SCENE_OT_use_gpu,
    WAVE_SCENE_OT_add_passes,
    WAVE_SCENE_PT_render,
)


def unregister() -> None:
    if bpy.app.timers.is_registered(_watch):
        bpy.app.timers.unregister(_watch)
    if _job:
        _finish("", "NONE")
    _notes.clear()
