"""Writes a sky's light into the uniforms of a world."""

import math

from bpy.types import World

from ....core.sky.clouds import drift
from ....core.sky.light import SkyLight, sky_light
from ....core.sky.settings import SkySettings
from ...world import sky_uniforms as sky


def write_sun(world: World, light: SkyLight, *, is_lit: bool, has_dome: bool) -> None:
    """All that materials take from a sky under the user's own world."""
    sky.SUN.write(world, direction=light.direction, cloud=light.diffusion * is_lit)
    sky.LAMP.write(world, light=light.lamp * is_lit, has_dome=has_dome)


def write_dome(world: World, settings: SkySettings, time: float, loop_seconds: float) -> None:
    light = sky_light(settings)
    sheet_x, sheet_y, cumulus_turn = drift(settings, time, loop_seconds)
    sky.DRIFT.write(world, sheet=(sheet_x, sheet_y), cumulus_turn=cumulus_turn)
    sky.AIR.write(world, veil=light.veil, night=light.night)
    sky.COVER.write(world, cumulus=light.cumulus, overcast=light.overcast, gloom=light.gloom)
    for uniform, color in (
        (sky.DISC, light.disc),
        (sky.CUMULUS_LIT, light.cumulus_lit),
        (sky.CUMULUS_SHADE, light.cumulus_shade),
        (sky.SHEET_LIT, light.sheet_lit),
        (sky.SHEET_SHADE, light.sheet_shade),
        (sky.DEEP_WATER, light.deep_water),
    ):
        uniform.write(world, color=color)
    for_haze = {
        "extinction": light.extinction,
        "sun_azimuth": settings.sun_direction,
        "sun_elevation": math.asin(light.direction[2]),
    }
    for uniforms, roots in zip(sky.DOME, light.dome, strict=True):
        for uniform, root in zip(uniforms, roots, strict=True):
            uniform.write(world, root=root, **for_haze)
