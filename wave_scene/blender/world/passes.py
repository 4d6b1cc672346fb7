"""The AOVs that water writes for compositors."""

from bpy.types import ViewLayer

FOAM, WATER_DEPTH = "foam", "water_depth"


def missing(layer: ViewLayer) -> list[str]:
    return [name for name in (FOAM, WATER_DEPTH) if name not in layer.aovs]


def add_passes(layer: ViewLayer) -> None:
    for name in missing(layer):
        aov = layer.aovs.add()
        aov.name, aov.type = name, "VALUE"
