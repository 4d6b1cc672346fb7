"""Floats objects on water."""

from bpy.types import Object

from ..core.floating.settings import FloaterSettings
from .frame import Frame
from .part import Part


class Floater(Part[FloaterSettings]):
    """Not a role: any object can have these settings, a part too."""

    name = "floater"
    label = "Floating"
    description = "Float the selected objects on the water, by the volume that they displace"
    icon = "MOD_FLUIDSIM"
    settings_type = FloaterSettings


FLOATER = Floater()


def make_float(obj: Object, settings: FloaterSettings) -> None:
    """Store the settings and start, or stop, floating."""
    FLOATER.write(obj, settings)


def animate(frame: Frame) -> None:
    pass
