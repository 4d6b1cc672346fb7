"""What all operators share: clear errors, an unchanged scene on failure, and progress on long work."""

import contextlib
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Context, Event, Object

from ..blender.engine import revisions
from ..blender.engine.part import Part, check_format, is_newer
from ..blender.lib.datablocks import transaction
from ..core.errors import WaveSceneError
from ..core.settings import declarations
from .properties import make_property

Steps = Generator[float, None, None]

_SECONDS_BETWEEN_REDRAWS = 0.1


class Action:
    """Mix in before `bpy.types.Operator`, and write `run`."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        """Do the work, or raise `WaveSceneError`."""
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            with transaction():
                self.run(context)
        except (WaveSceneError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class LongAction(Action):
    """Write `steps`. In a window it shows progress and Esc cancels; a script's call runs to the end."""

    def steps(self, context: Context) -> Steps:
        """Yield the share that is done. Cancelling raises GeneratorExit at the yield."""
        raise NotImplementedError

    def run(self, context: Context) -> None:
        for _ in self.steps(context):
            pass

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return self.start(context)

    def start(self, context: Context) -> set[str]:
        """Begin modal work; an operator with a dialog or file browser calls this from `execute`."""
        if bpy.app.background or context.window is None:
            return Action.execute(self, context)
        self._work = self._guarded_steps()
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.progress_begin(0, 100)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _guarded_steps(self) -> Steps:
        with transaction():
            yield from self.steps(bpy.context)

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        deadline = time.monotonic() + _SECONDS_BETWEEN_REDRAWS
        try:
            done = next(self._work)
            while time.monotonic() < deadline:
                done = next(self._work)
        except StopIteration:
            self.cancel(context)
            return {"FINISHED"}
        except (WaveSceneError, OSError) as error:
            self.cancel(context)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.window_manager.progress_update(round(done * 100))
        context.workspace.status_text_set(f"{self.bl_label}: {done:.0%}. Esc cancels")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._work.close()
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.progress_end()
        if context.workspace:
            context.workspace.status_text_set(None)


def setting_arguments(settings_type: type) -> dict[str, Any]:
    """Annotations that give an operator each setting as a keyword argument."""
    return {
        name: make_property(declared, is_plain=True, options={"SKIP_SAVE"})
        for name, declared in declarations(settings_type).items()
    }


def in_object_mode(operator: type, context: Context) -> bool:
    """A `poll` that says why the button is disabled."""
    if context.mode != "OBJECT":
        operator.poll_message_set("Switch to Object Mode first")
    return context.mode == "OBJECT"


def select_only(context: Context, obj: Object) -> None:
    for other in context.view_layer.objects.selected[:]:
        if other:
            other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj


def outermost(objects: list[Object]) -> list[Object]:
    """Those that have no ancestor among the others."""

    def is_carried(obj: Object) -> bool:
        return obj.parent is not None and (obj.parent in objects or is_carried(obj.parent))

    return [obj for obj in objects if not is_carried(obj)]


@contextlib.contextmanager
def tried(part: Part[Any], obj: Object, discard: Callable[[Object], None], **values: Any) -> Iterator[None]:
    """Enables a part of no role on `obj`. After an error inside, `discard` helps to leave it as it was."""
    if obj.library:
        raise WaveSceneError(
            f"'{obj.name}' is linked from another file. Make it local, or an override, first."
        )
    had_settings, before = obj.is_property_set("wave_scene"), part.read(obj)
    try:
        check_format(obj)
        part.write(obj, replace(before, enabled=True, **values))
        yield
    except WaveSceneError:
        if not is_newer(obj):
            part.write(obj, before)
        if not before.enabled:
            discard(obj)
        if not had_settings:
            obj.property_unset("wave_scene")
        revisions.next_epoch()
        raise
