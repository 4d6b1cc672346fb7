"""An ocean's mesh and shader values, frame by frame."""

import math
from statistics import NormalDist

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Vector

from ....core.arrays import Array
from ....core.floating import impacts
from ....core.loops import looped_frequency
from ....core.water import ripples
from ....core.water.layout import Layout
from ....core.water.sea import FAR_FROM_HULLS, Sea, Sheet
from ....core.water.settings import WaterSettings
from ....core.water.shallows import shallows
from ....core.water.wash import run_up
from ...engine import pose_offset
from ...engine.frame import Frame
from ...lib import material_slots, meshes
from ...world import water
from ...world.bodies import buoyancy
from ...world.ground import Ground
from ...world.lod_center import pixel_angle
from ...world.wetness import set_waterline
from . import attributes, disturbances, material, optics, quality, submerged, uniforms
from .surfaces import OceanSurface

_HIGHEST_LAND = 80.0
_WHITECAP_SECONDS = 9.0
_WASH_STEP, _LEAST_WASH = 0.04, 0.08


def build(obj: Object, settings: WaterSettings) -> None:
    material_slots.assign(
        obj.data, material.pool_material if settings.kind == "POOL" else material.ocean_material
    )
    meshes.unmark_deforming(obj)
    quality.build(obj, settings)
    obj.visible_shadow = False
    optics.fit_shadow(obj)


def animate(obj: Object, surface: OceanSurface, frame: Frame) -> None:
    pose_offset.check_steady(obj)
    mesh, cells = quality.mesh_for(obj, surface.settings, frame)
    layout, sea = surface.layout(cells), surface.sea
    sheet = sea.sheet(layout)
    _write_mesh(mesh, surface, layout, sheet, disturbances.apply(sheet, layout, sea, obj, frame))
    _write_uniforms(obj, sea, pixel_angle(frame))
    if (
        frame.is_picture
        and frame.depsgraph.mode == "RENDER"
        and not any(group.batch.bodies.sinks.any() for group in buoyancy().afloat_on(obj, frame))
    ):
        submerged.look_where_needed(obj, sea.level + sea.state.significant_height, frame)
    else:
        submerged.look_everywhere(obj)
    quality.set_specks(obj, surface.settings, is_shown=frame.is_picture)
    optics.write_color(obj, surface.settings, sea.state.significant_height)


def wet_the_ground(frame: Frame) -> None:
    """A ground shows one waterline: that of the lowest ocean on it."""
    oceans = [surface for surface in water.surfaces(frame) if isinstance(surface, OceanSurface)]
    for _, obj in frame.carrying(Ground):
        if obj in frame.baked:
            continue
        above = [surface for surface in oceans if obj in surface.grounds]
        if lowest := min(above, key=lambda surface: surface.level, default=None):
            # In steps, as each change makes Blender evaluate the ground and its plants again.
            wash = round(run_up(lowest.sea.state) / _WASH_STEP) * _WASH_STEP
            set_waterline(obj, lowest.level, wash + _LEAST_WASH, is_fresh=not lowest.is_endless)
        else:
            set_waterline(obj, None)


def _write_mesh(
    mesh: Mesh, surface: OceanSurface, layout: Layout, sheet: Sheet, rings: list[impacts.Rings]
) -> None:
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
            shape = (count, 3) if attributes.TYPES[name] == "FLOAT_VECTOR" else count
            meshes.write_changed(mesh, name, "none", lambda: np.full(shape, default, np.float32))
        else:
            meshes.write_changed(mesh, name, source, lambda: values)

    write_optional(attributes.CHURN, sheet.churn, sheet.churn_source, 0.0)
    write_optional(attributes.HULL, sheet.hull_distance, sheet.hull_source, FAR_FROM_HULLS)
    ways, strengths = impacts.for_shader(count, rings) if rings else (None, None)
    write_optional(attributes.RING_STRENGTH, strengths, "", 0.0)
    write_optional(attributes.RINGS, ways, "", 0.0)
    write_optional(attributes.CURL, sheet.curl, "", 0.0)
    meshes.write_changed(mesh, attributes.REST, repr(layout.key), lambda: layout.rest)
    coast = sea.shore and (layout.key, sea.shore.bed.low, sea.shore.bed.checksum, sea.level, sea.state)
    meshes.write_changed(
        mesh, attributes.SHALLOWS, repr(coast or sea.state.depth), lambda: _shallows(layout, sea)
    )
    optics.write_casing(mesh, layout, _deepest(surface))
    mesh.update()


def _deepest(surface: OceanSurface) -> float:
    """The casing's floor must hide no ground. Whole metres spare a tide a write on each frame."""
    if surface.bed and surface.bed.lowest < surface.floor:
        return math.ceil(surface.level - surface.bed.lowest)
    return surface.settings.depth


def _shallows(layout: Layout, sea: Sea) -> Array:
    values = np.ones((len(layout.rest), 2), np.float32)
    values[:, 0] = open_depth = sea.state.depth
    if sea.shore:
        near = shallows(layout, sea.shore, sea.state)
        values[:, 0] = np.clip(near.depth, -_HIGHEST_LAND, open_depth)
        values[:, 1] = near.liveliness
    return values


def _write_uniforms(obj: Object, sea: Sea, pixel: float) -> None:
    state = sea.state
    phasors = np.reshape(ripples.layer_phasors(state, sea.time), (-1, 2, 2)).tolist()
    for uniform, (even, odd) in zip(uniforms.LAYERS, phasors, strict=True):
        uniform.write(obj, even=even, odd=odd)
    (first, weight), (second, _) = state.headings(ripples.HEADINGS_APART)
    finest = ripples.slope_variances(state)[1]
    uniforms.VIEW.write(
        obj, even_heading=first, odd_heading=second, pixel_angle=pixel, finest_variance=finest
    )
    uniforms.SEA.write(
        obj,
        level=sea.level,
        significant_height=max(state.significant_height, 1e-3),
        whitecap_rarity=-NormalDist().inv_cdf(max(state.whitecap_cover, 1e-9)),
        wind_speed=state.wind_speed,
    )
    lives = looped_frequency(2 * math.pi / _WHITECAP_SECONDS, state.loop_seconds) * sea.time
    uniforms.CLOCK.write(
        obj,
        cosine=math.cos(lives),
        sine=math.sin(lives),
        streak_direction=first,
        streak_weight=min(weight, 1.0),
    )
