"""Draws declared settings, and wrapped text."""

import textwrap
from itertools import groupby
from typing import Any

import bpy
from bpy.types import PropertyGroup, UILayout

from ..blender.lib import units
from ..core.settings import declarations
from .properties import plain_name

_PIXELS_PER_CHARACTER = 6.5


def draw_settings(layout: UILayout, values: Any, settings_type: type) -> None:
    """The rows that apply to `values`, a property group or an operator; rare ones in closed sub-panels."""
    layout.use_property_split = True
    is_scaled = isinstance(values, PropertyGroup) and units.shown_metres(bpy.context.scene) != 1
    shown = [(name, item) for name, item in declarations(settings_type).items() if item.shown(values)]
    panels = list(dict.fromkeys(["", *(item.panel for _, item in shown)]))
    shown.sort(key=lambda row: panels.index(row[1].panel))
    for panel, rows in groupby(shown, key=lambda row: row[1].panel):
        body = layout
        if panel:
            header, body = layout.panel(f"wave_scene_{settings_type.__name__}_{panel}", default_closed=True)
            header.label(text=panel)
        if body:
            column = body.column()
            for name, declared in rows:
                if is_scaled and (plain := plain_name(name, declared)) != name:
                    _draw_plain(column, values, name, plain)
                else:
                    column.prop(values, name)


def _draw_plain(column: UILayout, group: Any, name: str, plain: str) -> None:
    """With the keyframe button of the setting itself."""
    row = column.row(align=True)
    row.use_property_decorate = False
    row.column().prop(group, plain)
    # Blender's keyframe button acts on a field beside it, however narrow.
    hidden = row.row()
    hidden.scale_x, hidden.use_property_split = 0.001, False
    hidden.prop(group, name, text="", emboss=False)
    row.prop_decorator(group, name)


def draw_text(layout: UILayout, text: str, icon: str = "NONE") -> None:
    """Labels do not wrap by themselves."""
    width = bpy.context.region.width / bpy.context.preferences.system.ui_scale - 70
    column = layout.column(align=True)
    for index, line in enumerate(textwrap.wrap(text, max(int(width / _PIXELS_PER_CHARACTER), 16))):
        column.label(text=line, icon=icon if index == 0 or icon == "NONE" else "BLANK1")
