"""What the stock material needs of an ocean's object and mesh, to be clear water."""

from bpy.types import FCurve, Mesh, Object

from ....core.water.layout import Layout
from ....core.water.rings import HORIZON
from ....core.water.settings import WaterSettings
from ...lib import meshes
from ...lib.keyframes import is_animated, set_unless_animated
from . import attributes, material, object_color, uniforms

_SHADOW = "visible_shadow"
# EEVEE is the first engine. So simple an expression needs no Python.
_NOT_IN_EEVEE = "wave_scene_engine > 0"
# The highest crest, for each metre of significant height, and the room that a camera's lens needs above it.
_CREST, _CLEARANCE = 0.7, 0.15


def write_color(obj: Object, settings: WaterSettings, wave_height: float) -> None:
    uniforms.WATER_COLOR.write(obj, deep=settings.color, clarity=settings.clarity)
    if settings.is_endless:
        half_size = [HORIZON / 2 / max(abs(scale), 1e-9) for scale in obj.matrix_world.to_scale().xy]
    else:
        half_size = [side / 2 for side in settings.size]
    object_color.write(obj, settings.color, settings.clarity, half_size, _CREST * wave_height + _CLEARANCE)


def write_casing(mesh: Mesh, layout: Layout, depth: float) -> None:
    meshes.write_changed(
        mesh, attributes.CASING, repr((layout.casing_key, depth)), lambda: layout.casing(depth)
    )


def _shadow_driver(obj: Object) -> FCurve | None:
    curve = obj.animation_data and obj.animation_data.drivers.find(_SHADOW)
    return curve if curve and curve.driver.expression == _NOT_IN_EEVEE else None


def fit_shadow(obj: Object) -> None:
    """In Cycles, light must meet the stock water to leave its volume. In EEVEE a shadow is only slow.

    A driver tells the two apart, in a baked file too. The user's own material may be opaque, and casts none.
    """
    if not any(material.has_volume(slot.material) for slot in obj.material_slots):
        release_shadow(obj)
    elif not is_animated(obj, _SHADOW):
        driver = obj.driver_add(_SHADOW).driver
        variable = driver.variables.new()
        variable.name, variable.type = _NOT_IN_EEVEE.split()[0], "CONTEXT_PROP"
        variable.targets[0].context_property, variable.targets[0].data_path = "ACTIVE_SCENE", "render.engine"
        driver.expression = _NOT_IN_EEVEE


def release_shadow(obj: Object) -> None:
    if curve := _shadow_driver(obj):
        obj.animation_data.drivers.remove(curve)
        set_unless_animated(obj, visible_shadow=False)
