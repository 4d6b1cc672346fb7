"""An ocean's mesh and shader values, frame by frame."""

import math
from statistics import NormalDist

import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Vector

from ....core.arrays import Array
from ....core.floating import contact, wake
from ....core.loops import looped_frequency
from ....core.water import ripples
from ....core.water.layout import Layout
from ....core.water.patch import patch
from ....core.water.rings import rings
from ....core.water.sea import Sea, Sheet, shallows
from ....core.water.settings import WaterSettings
from ....core.water.surf import run_up
from ...engine import motion_history, pose_offset
from ...engine.frame import Frame
from ...engine.part import role_of
from ...lib import material_slots, meshes
from ...lib.datablocks import set_uniform
from ...world import lod_center
from ...world.seabed import terrains_under
from ...world.wetness import set_waterline
from ..floating import floaters
from . import attributes, detail, material, quality, surfaces

# Deeper water looks no different.
_DEEPEST_SEEN = 80.0
_WHITECAP_SECONDS = 9.0
_WASH_STEP = 0.04


def build(obj: Object, settings: WaterSettings, scene: Scene) -> None:
    material_slots.assign(obj.data, "Wave Scene Ocean", material.new_ocean_material)
    meshes.unmark_deforming(obj)
    quality.build(obj, settings)
    # The sun must reach the sea bed.
    obj.visible_shadow = False
    maintain(obj, settings, scene)


def maintain(obj: Object, settings: WaterSettings, scene: Scene) -> None:
    quality.maintain(obj, settings)
    if target := lod_center.followed(obj, scene):
        motion_history.refresh(target, scene)


def _layout(surface: surfaces.Surface, frame: Frame, cells: int) -> Layout:
    if surface.is_endless:
        return rings(cells, *lod_center.lod_center(surface.obj, frame, surface.level))
    across, along, _, centre = (column.xy for column in surface.matrix.col)
    width, length = surface.settings.size
    return patch(cells, centre[:], (across * width)[:], (along * length)[:])


def animate(obj: Object, frame: Frame) -> None:
    pose_offset.check_steady(obj)
    surface = surfaces.of_water(obj, frame)
    mesh, cells = quality.mesh_for(obj, surface.settings, frame)
    layout, sea = _layout(surface, frame, cells), surface.sea
    sheet = sea.sheet(layout)
    if group := floaters.afloat(frame).get(obj):
        for index, path in group.paths(frame, sea.state.loop_seconds).items():
            wake.add_wake(
                sheet, layout, group.batch.bodies.bodies[index], path, float(group.batch.wakes[index])
            )
        contact.disturb(sheet, layout, sea, group.batch, group.poses)
    _write_mesh(mesh, surface, layout, sheet)
    _write_uniforms(obj, sea, lod_center.pixel_angle(frame))
    set_uniform(obj, material.COLOR_UNIFORM, (*surface.settings.color, surface.settings.clarity))
    for terrain in terrains_under(obj, frame):
        if role_of(terrain) == "TERRAIN" and obj == _wetter_of(terrain, frame):
            # In steps, as each change makes Blender evaluate the terrain and its woods again.
            set_waterline(terrain, sea.level, round(run_up(sea.state) / _WASH_STEP) * _WASH_STEP + 0.08)


def _wetter_of(terrain: Object, frame: Frame) -> Object:
    """A terrain shows one waterline: that of the lowest ocean on it."""
    oceans = [
        (surface.level, index, obj)
        for index, (obj, surface) in enumerate(surfaces.of_scene(frame))
        if surface.is_ocean and terrain in terrains_under(obj, frame)
    ]
    return min(oceans)[2]


def _write_mesh(mesh: Mesh, surface: surfaces.Surface, layout: Layout, sheet: Sheet) -> None:
    matrix, sea, count = surface.matrix, surface.sea, len(sheet.positions)
    if not matrix.to_3x3().is_identity:
        sheet.positions = meshes.transformed(matrix.inverted_safe(), sheet.positions)
    elif matrix.translation != Vector():
        for axis, shift in enumerate(matrix.translation):
            sheet.positions[:, axis] -= shift
    meshes.write(mesh, "position", sheet.positions)
    meshes.write(mesh, attributes.FOAM, sheet.foam)

    def write_optional(name: str, values: Array | None, source: str, default: float) -> None:
        if values is None:
            meshes.write_changed(mesh, name, "none", lambda: np.full(count, default, np.float32))
        else:
            meshes.write_changed(mesh, name, source, lambda: values)

    write_optional(attributes.CHURN, sheet.churn, sheet.churn_source, 0.0)
    write_optional(attributes.HULL, sheet.hull_distance, sheet.hull_source, contact.FAR)
    meshes.write_changed(mesh, attributes.REST, repr(layout.key), lambda: layout.rest)
    coast = sea.shore and (layout.key, sea.shore.bed.low, sea.shore.bed.checksum, sea.level, sea.state)
    meshes.write_changed(
        mesh, attributes.SHALLOWS, repr(coast or sea.state.depth), lambda: _shallows(layout, sea)
    )
    mesh.update()


def _shallows(layout: Layout, sea: Sea) -> Array:
    values = np.ones((len(layout.rest), 2), np.float32)
    values[:, 0] = open_depth = min(sea.state.depth, _DEEPEST_SEEN)
    if sea.shore:
        near = shallows(layout, sea.shore, sea.state)
        values[near.vertices, 0] = np.clip(near.surf.depth, -_DEEPEST_SEEN, open_depth)
        values[:, 1] = near.gain
    return values


def _write_uniforms(obj: Object, sea: Sea, pixel_angle: float) -> None:
    state = sea.state
    phasors = ripples.layer_phasors(state, sea.time)
    for index, name in enumerate(detail.LAYER_UNIFORMS):
        set_uniform(obj, name, phasors[4 * index : 4 * index + 4])
    (first, weight), (second, _) = state.headings(ripples.HEADINGS_APART)
    set_uniform(obj, detail.VIEW_UNIFORM, (first, second, pixel_angle, ripples.slope_variances(state)[1]))
    lives = looped_frequency(2 * math.pi / _WHITECAP_SECONDS, state.loop_seconds) * sea.time
    rarity = -NormalDist().inv_cdf(max(state.whitecap_cover, 1e-9))
    set_uniform(
        obj, material.SEA_UNIFORM, (sea.level, max(state.significant_height, 1e-3), rarity, state.wind_speed)
    )
    # As cosine and sine, a phase can be keyframed by a bake without a jump where it wraps.
    set_uniform(obj, material.CLOCK_UNIFORM, (math.cos(lives), math.sin(lives), first, min(weight, 1.0)))
