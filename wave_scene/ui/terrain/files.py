"""Import and export of heightmaps and levels."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Object, Operator

from ...blender.engine import editing
from ...blender.engine.frame import Frame
from ...blender.engine.part import read_settings, role_of
from ...blender.lib import images
from ...blender.parts.terrain import surveys, transfer
from ...blender.parts.terrain.part import TERRAIN
from ...core.terrain.steps import stage
from ...files import levels
from ...files.heightmaps import reading, writing
from ...files.heightmaps.raster import ImportOptions
from ..operators import Action, LongAction, Steps, in_object_mode, select_only, setting_arguments
from ..rows import draw_settings
from .adding import frame_views


def _file_path() -> object:
    return StringProperty(
        name="File Path", description="The file", subtype="FILE_PATH", options={"SKIP_SAVE"}
    )


def _file_filter(suffixes: tuple[str, ...]) -> object:
    return StringProperty(default=";".join(f"*{suffix}" for suffix in suffixes), options={"HIDDEN"})


class _Import(LongAction):
    poll = classmethod(in_object_mode)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        # A dropped file comes with its path.
        if self.filepath or getattr(self, "files", None):
            return self.start(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        is_from_browser = self.options.is_invoke and not self.options.is_repeat
        return self.start(context) if is_from_browser else Action.execute(self, context)

    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))

    def show(self, context: Context, terrains: list[Object], notes: list[str]) -> None:
        select_only(context, terrains[-1])
        editing.refresh(context.scene)
        frame_views(terrains)
        if notes:
            self.report({"WARNING"}, " ".join(notes))


class WAVE_SCENE_OT_import_heightmap(_Import, Operator):
    """Make a terrain from a picture, or from one or more elevation files"""

    bl_idname = "wave_scene.import_heightmap"
    bl_label = "Import Heightmap"
    __annotations__ = {
        "filepath": _file_path(),
        "directory": StringProperty(
            description="The folder of `files`", subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"}
        ),
        "files": bpy.props.CollectionProperty(
            description="Several tiles, in place of `filepath`",
            type=bpy.types.OperatorFileListElement,
            options={"HIDDEN", "SKIP_SAVE"},
        ),
        "filter_glob": _file_filter(reading.SUFFIXES),
        **setting_arguments(ImportOptions),
    }

    def steps(self, context: Context) -> Steps:
        folder = Path(bpy.path.abspath(self.directory)) if self.directory else self.path().parent
        paths = [folder / item.name for item in self.files if item.name] or [self.path()]
        options = read_settings(ImportOptions, self)
        self.show(context, *(yield from surveys.importing(context.scene, context.collection, paths, options)))

    def draw(self, _context: Context) -> None:
        draw_settings(self.layout, self, ImportOptions)


class WAVE_SCENE_OT_import_level(_Import, Operator):
    """Make the terrains of a level file, as colliders"""

    bl_idname = "wave_scene.import_level"
    bl_label = "Import Level"
    filepath: _file_path()
    filter_glob: _file_filter((".xml",))

    def steps(self, context: Context) -> Steps:
        level, terrains = levels.read_level(self.path(), images.decode), []
        for number, terrain in enumerate(level.terrains):
            adding = transfer.adding_level_terrain(context.scene, context.collection, terrain)
            terrains.append(
                (yield from stage(adding, number / len(level.terrains), (number + 1) / len(level.terrains)))
            )
        for obj in terrains:
            obj.wave_scene.terrain.collider = True
        self.show(context, terrains, level.notes)


class WAVE_SCENE_OT_export_heightmap(Action, Operator):
    """Write the active terrain's heights and type map for a game engine. The engine picks the format"""

    bl_idname = "wave_scene.export_heightmap"
    bl_label = "Export Heightmap"
    bl_options = {"REGISTER"}
    filepath: _file_path()
    filter_glob: _file_filter(writing.SUFFIXES)
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    engine: EnumProperty(
        name="Engine",
        description="The engine whose format and grid sizes to use",
        items=[(key, key.title(), tooltip) for key, tooltip in writing.ENGINES.items()],
    )
    overwrite: bpy.props.BoolProperty(
        name="Overwrite",
        description="Also replace a type map, splat map or JSON file beside it that you made or changed",
        options={"SKIP_SAVE"},
    )

    def check(self, _context: Context) -> bool:
        """The file browser calls this as the name is typed or the engine is chosen."""
        typed, suffixes = self.filepath, writing.FORMATS[self.engine]
        if Path(typed).name and not typed.endswith(("/", "\\")) and not typed.lower().endswith(suffixes):
            stem = typed[: -len(Path(typed).suffix)] if typed.lower().endswith(writing.SUFFIXES) else typed
            self.filepath = stem + suffixes[0]
        return self.filepath != typed

    @classmethod
    def poll(cls, context: Context) -> bool:
        if role_of(context.object) != TERRAIN.role:
            cls.poll_message_set("Select a terrain first")
            return False
        return in_object_mode(cls, context)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        self.filepath = self.filepath or f"{bpy.path.clean_name(context.object.name)}.png"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        path, suffixes = Path(bpy.path.abspath(self.filepath)), writing.FORMATS[self.engine]
        if path.name and not path.suffix and not path.is_dir():
            path = path.with_suffix(suffixes[0])
        frame = Frame(context.scene, context.evaluated_depsgraph_get())
        self.report(
            {"INFO"}, transfer.export_heightmap(context.object, frame, path, self.engine, self.overwrite)
        )
        if path.suffix.lower() not in suffixes:
            self.report(
                {"WARNING"}, f"{self.engine.title()} needs a {suffixes[0]}, and '{path.name}' is none."
            )


class _Drop:
    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return context.area is not None and context.area.type == "VIEW_3D"


class WAVE_SCENE_FH_heightmap(_Drop, FileHandler):
    bl_label = "Heightmap"
    bl_import_operator = WAVE_SCENE_OT_import_heightmap.bl_idname
    bl_file_extensions = ";".join(reading.SUFFIXES)


class WAVE_SCENE_FH_level(_Drop, FileHandler):
    bl_label = "Terrain Level"
    bl_import_operator = WAVE_SCENE_OT_import_level.bl_idname
    bl_file_extensions = ".xml"


classes = (
    *(WAVE_SCENE_OT_import_heightmap, WAVE_SCENE_OT_import_level, WAVE_SCENE_OT_export_heightmap),
    *(WAVE_SCENE_FH_heightmap, WAVE_SCENE_FH_level),
)
