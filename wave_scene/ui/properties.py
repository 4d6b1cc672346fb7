"""Turns declared settings into Blender properties, under `object.wave_scene`."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy import props
from bpy.types import Context, PropertyGroup

from ..blender.engine import editing, revisions
from ..blender.engine.frame import Frame, OtherFrame
from ..blender.engine.part import NO_ROLE, Part
from ..blender.scenes.registry import PARTS, WITH_SETTINGS
from ..blender.world import water
from ..blender.world.ground import height_grid
from ..core.arrays import Array
from ..core.errors import WaveSceneError
from ..core.settings import Setting, declarations

_UNITS: dict[str, dict[str, str]] = {
    "m": {"unit": "LENGTH"},
    "m/s": {"unit": "VELOCITY"},
    "m/s²": {"unit": "ACCELERATION"},
    "s": {"unit": "TIME_ABSOLUTE"},
    "kg": {"unit": "MASS"},
    "W": {"unit": "POWER"},
    "rad": {"subtype": "ANGLE"},
    "factor": {"subtype": "FACTOR"},
    "color": {"subtype": "COLOR"},
}
_SCALED_UNITS = ("m", "m/s", "m/s²", "kg", "W")


def plain_name(name: str, declared: Setting) -> str:
    """The property that shows a setting under a unit scale, by which Blender multiplies some units."""
    return f"{name}_in_si" if declared.unit in _SCALED_UNITS else name


def make_property(declared: Setting, *, is_plain: bool = False, **common: Any) -> Any:
    """The property for a value; a datablock is given by its name, as operators cannot point to one."""
    unit_note = f" ({declared.unit})" if declared.unit in ("kg/m³", "h") else ""
    is_plain &= declared.unit in _SCALED_UNITS
    common |= {
        "name": f"{declared.label} ({declared.unit})" if is_plain else declared.label,
        "description": declared.tooltip + unit_note,
        "default": declared.default,
    }
    if isinstance(declared.default, bool):
        return props.BoolProperty(**common)
    if declared.choices:
        items = [(key, key.replace("_", " ").title(), tip) for key, tip in declared.choices.items()]
        return props.EnumProperty(items=items, **common)
    if isinstance(declared.default, str):
        return props.StringProperty(**common)
    limits = {
        "min": declared.min,
        "max": declared.max,
        "soft_min": declared.min if declared.soft_min is None else declared.soft_min,
        "soft_max": declared.max if declared.soft_max is None else declared.soft_max,
    }
    if isinstance(declared.default, int):
        return props.IntProperty(**common, **{key: int(value) for key, value in limits.items()})
    common |= limits | ({} if is_plain else _UNITS.get(declared.unit, {}))
    if isinstance(declared.default, tuple):
        return props.FloatVectorProperty(size=len(declared.default), **({"subtype": "XYZ"} | common))
    return props.FloatProperty(**common)


def _on_change(part: Part[Any], name: str) -> Callable[[PropertyGroup, Context], None]:
    def update(group: PropertyGroup, _context: Context) -> None:
        editing.setting_changed(part, group.id_data, name)

    return update


def _on_new_kind(_group: PropertyGroup, _context: Context) -> None:
    revisions.next_epoch()


def _stored_property(part: Part[Any], name: str, declared: Setting) -> Any:
    common = {"update": _on_change(part, name), "override": {"LIBRARY_OVERRIDABLE"}}
    if declared.refers:
        target = bpy.types.Object if declared.refers == "object" else bpy.types.Image
        return props.PointerProperty(type=target, name=declared.label, description=declared.tooltip, **common)
    return make_property(declared, options={"ANIMATABLE"} if declared.keyframable else set(), **common)


def _plain_view(name: str, declared: Setting) -> Any:
    """It stores nothing."""

    def write(group: PropertyGroup, value: Any) -> None:
        setattr(group, name, value)

    return make_property(
        declared, is_plain=True, options=set(), get=lambda group: getattr(group, name), set=write
    )


def _properties(part: Part[Any]) -> dict[str, Any]:
    declared = declarations(part.settings_type)
    views = {
        plain_name(name, item): _plain_view(name, item)
        for name, item in declared.items()
        if item.unit in _SCALED_UNITS
    }
    return {name: _stored_property(part, name, item) for name, item in declared.items()} | views


def _group_class(name: str, annotations: dict[str, Any], **methods: Any) -> type:
    return type(f"WAVESCENE_PG_{name}", (PropertyGroup,), {"__annotations__": annotations, **methods})


def _water_surface(
    group: PropertyGroup, points: Any, time: float | None = None
) -> tuple[Array, Array, Array]:
    """The water's height, unit normal and velocity at world points, now or at `time` in seconds."""
    frame = _present_frame()
    heights, normals, velocities = water.sample(group.id_data.original, frame, *_places(points, frame), time)
    return heights / frame.metres, normals, velocities / frame.metres


def _ground_height(group: PropertyGroup, points: Any) -> Array:
    """The world height of this mesh's visible surface at world points."""
    if group.id_data.type != "MESH":
        raise WaveSceneError(f"'{group.id_data.name}' has no ground. Ask a terrain, or another mesh.")
    obj, frame = group.id_data.original, _present_frame()
    # Blender does not evaluate what is hidden.
    shown = frame if obj.visible_get() else OtherFrame(frame, frame.number)
    return height_grid(obj, shown, *_places(points, frame)) / frame.metres


def _present_frame() -> Frame:
    return Frame(bpy.context.scene, bpy.context.evaluated_depsgraph_get())


def _places(points: Any, frame: Frame) -> tuple[Array, Array]:
    places = np.atleast_2d(np.asarray(points, float)) * frame.metres
    if places.ndim != 2 or places.shape[1] not in (2, 3) or not np.isfinite(places).all():
        raise WaveSceneError("Points must be finite (x, y) or (x, y, z) rows.")
    return places[:, 0], places[:, 1]


_GROUPS = {part.name: _group_class(part.name, _properties(part)) for part in WITH_SETTINGS}
_HIDDEN: dict[str, Any] = {"options": {"HIDDEN"}, "override": {"LIBRARY_OVERRIDABLE"}}
_ROLES = [
    (NO_ROLE, "None", "Not made by Wave Scene", 0),
    *((part.role, part.label, "", part.saved_id) for part in PARTS),
]
_ObjectSettings = _group_class(
    "object",
    {
        "role": props.EnumProperty(
            name="Role",
            description="Which part this is",
            items=_ROLES,
            options=set(),
            update=_on_new_kind,
        ),
        "format_version": props.IntProperty(
            description="The layout of the stored settings", **_HIDDEN, update=_on_new_kind
        ),
        "serial": props.IntProperty(description="Older parts come first", **_HIDDEN),
        "built": props.StringProperty(description="The settings that made the mesh", **_HIDDEN),
        "is_baked": props.BoolProperty(
            description="Plays from a bake, not live", **_HIDDEN, update=_on_new_kind
        ),
        **{
            name: props.PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"})
            for name, group in _GROUPS.items()
        },
    },
    water_surface=_water_surface,
    ground_height=_ground_height,
)

classes = (*_GROUPS.values(), _ObjectSettings)


def register() -> None:
    bpy.types.Object.wave_scene = props.PointerProperty(
        type=_ObjectSettings, override={"LIBRARY_OVERRIDABLE"}
    )


def unregister() -> None:
    del bpy.types.Object.wave_scene
