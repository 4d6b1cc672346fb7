"""From a sky's settings to every colour that its shaders and its lamp need, already exposed."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Vector3, smoothstep
from ..cache import cached
from .scattering import scattered, transmittance
from .settings import SkySettings

# The dome's colours are polynomials in `level` = (1 + k) z / (z + k), which spreads the horizon out.
LEVEL_KNEE = 0.15
_LEVELS = np.array([0.0, 0.16, 0.46, 0.78, 1.0])
TERMS = len(_LEVELS)
_UPWARD = LEVEL_KNEE * _LEVELS / (1 - _LEVELS + LEVEL_KNEE)
_FIT = np.linalg.inv(np.vander(_LEVELS, increasing=True))
# Towards the sun, and away from it.
_SIDES = np.cos(np.radians([[15.0], [125.0]]))

_NOON_ELEVATION = math.radians(65)
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_MOONLIGHT = np.array([0.5, 0.7, 1.0])
_NIGHT_BLUE = np.array([0.46, 1.02, 2.2])
_DEEP_WATER = np.array([0.004, 0.026, 0.044])
_CLOUD_SHADE = np.array([0.8, 1.02, 1.4])
_STORM_GREY = np.array([0.84, 1.01, 1.2])
# From the horizon upwards.
_COUNTER_TWILIGHT = np.array([[0.55, 0.6, 0.88], [0.7, 0.58, 0.75], [0.9, 0.66, 0.78]])
_SUNSET_GAIN = np.array(
    [[1.6, 0.75, 0.5], [1.6, 0.8, 0.35], [1.12, 0.58, 0.66], [0.62, 0.56, 0.75], [1, 1, 1]]
)
_DAY_HORIZON = np.array([[1.02, 1.28, 1.7], [0.82, 1.14, 1.65]])
_SUN_ANGLE = math.radians(0.53)
# Contrast falls to 2% at the limit of visibility (Koschmieder 1924).
_VISIBLE_DEPTH = 3.912
# The sun's elevation in degrees at which the lamp, dark for a moment, becomes the moon.
_HANDOVER = -6.0


@dataclass(frozen=True)
class SkyLight:
    """Colours are linear radiances; the lamp's is an irradiance."""

    direction: Vector3
    """Towards the sun, or the moon."""
    lamp: Array
    diffusion: float
    """How far cloud and fog spread the sun's light, from 0 to 1."""
    dome: Array
    """(3, TERMS, 3): coefficients of the fourth root of the sunward sky, the far side, and the glow."""
    disc: Array
    night: float
    cumulus: float
    cumulus_lit: Array
    cumulus_shade: Array
    overcast: float
    sheet_lit: Array
    sheet_shade: Array
    gloom: float
    """How far the sheet shuts out the sun."""
    extinction: float
    """Per metre."""
    veil: float
    """The optical depth of haze and fog straight up."""
    deep_water: Array

    @property
    def lamp_angle(self) -> float:
        return _SUN_ANGLE + math.radians(40) * self.diffusion**2


def sun_elevation(time_of_day: float) -> float:
    return _NOON_ELEVATION * math.sin((time_of_day - 6) * math.pi / 12)


def _luminance(color: Array) -> Array:
    return (color * _LUMINANCE).sum(axis=-1, keepdims=True)


def _mix(share: float, low: Array | float, high: Array | float) -> Array:
    return np.asarray(low + (high - low) * share)


def _average(dome: Array) -> Array:
    """Of the two sides, weighted as they fill a picture and light the ground."""
    weights = np.array([[0.35], [0.65]]) * [0.03, 0.09, 0.25, 0.4, 0.23]
    return (dome[:2] * weights[..., None]).sum(axis=(0, 1))


def _clear_dome(elevation: float, turbidity: float) -> Array:
    """(3, TERMS, 3) radiances, with an average luminance of 1."""
    to_sun = _UPWARD * math.sin(elevation) + np.sqrt(1 - _UPWARD**2) * math.cos(elevation) * _SIDES
    air, haze, opacity = scattered(np.tile(_UPWARD, (2, 1)), to_sun, math.sin(elevation), turbidity)
    once = air * (0.06 * (1 + 0.5 * to_sun**2))[..., None] + haze * 0.03
    # Light scattered more than once comes from all round, in the colour of the high sky.
    low_sun = smoothstep(math.radians(14), math.radians(2), elevation)
    all_round = 0.8 * once[1, 3] + 0.9 * once[:, 4].mean(axis=0)
    sides = once + opacity * all_round * np.array([1 - 0.6 * low_sun, 1.15])[:, None, None]
    # The Earth's shadow rises opposite a low sun.
    sides[1, :3] = _mix(0.75 * low_sun, sides[1, :3], _luminance(sides[1, :3]) * _COUNTER_TWILIGHT)
    # Photographs show a deeper high sky, and a richer sunset, than the view transform leaves.
    grey = _luminance(sides)
    richness = _mix(low_sun, np.array([1.15, 1.2, 1.35, 1.5, 1.4]), np.array([1.0, 1.4, 1.7, 1.5, 1.4]))
    richness *= np.interp(math.degrees(elevation), (-3, 1), (0.62, 1.0))
    sides = grey * (sides / grey) ** richness[:, None]
    sides[:, :2] = _mix(0.7 * (1 - low_sun), sides[:, :2], grey[:, :2] * _DAY_HORIZON)
    sides[0] *= _mix(low_sun, 1.0, _SUNSET_GAIN)
    glow = haze[0] * _mix(low_sun, 0.6, np.array([0.75, 1.0, 0.25]))
    dome = np.stack([*sides, glow])
    return dome / _luminance(_average(dome))


def _beam(elevation: float, turbidity: float) -> Array:
    """The colours of sunlight, brightest channel 1, at the sea, the cumulus and the sheet."""
    upward = np.sin(np.maximum(elevation + np.radians([0.0, -0.5, -1.0]), np.radians([0.6, -0.3, -0.6])))
    colors = transmittance(np.array([0.05, 1.2, 2.0]), upward, turbidity) ** 0.9
    # Balanced so that a high sun is nearly white.
    colors = colors / [1.0, 0.93, 0.85]
    # The view transform turns orange to salmon, unless it has very little blue.
    colors[1:, 2] *= colors[1:, 2] / colors[1:].max(axis=1)
    return colors / colors.max(axis=1, keepdims=True)


@cached(16)
def sky_light(settings: SkySettings) -> SkyLight:
    storm = settings.weather
    overcast = float(_mix(smoothstep(0.0, 0.8, storm), settings.overcast, 1.0))
    gloom = float(smoothstep(0.55, 0.95, overcast))
    fog_density = _VISIBLE_DEPTH / 50 * settings.fog**3
    haze_density = _VISIBLE_DEPTH / 150_000 * 30**settings.haze + _VISIBLE_DEPTH / 6000 * storm**3
    veil = 22 * haze_density + 150 * fog_density
    turbidity = 0.6 + 7 * settings.haze**1.5

    sun = sun_elevation(settings.time_of_day)
    degrees = math.degrees(sun)
    night = float(smoothstep(_HANDOVER, -13.0, degrees))
    elevation = sun if degrees > _HANDOVER else settings.moon_height
    dome = _clear_dome(max(sun, math.radians(_HANDOVER)), turbidity)
    dome[2] *= smoothstep(_HANDOVER, -2.0, degrees)
    beam = _beam(sun, turbidity)
    # Cloud tops and the high sheet keep the sun after the sea has lost it.
    beam[0] *= np.interp(degrees, (-0.7, 0.5, 4, 12, 30), (0, 1.2, 3.2, 4.6, 5.0))
    beam[1] *= np.interp(degrees, (-3, 0, 4, 15), (0, 0.9, 1.8, 3.3))
    beam[2] *= np.interp(degrees, (-5.5, -2, 1, 6, 15), (0, 0.7, 1.2, 1.25, 1.7))
    disc = beam[0] / max(beam[0].max(), 1e-9) * np.interp(degrees, (-1, 0, 5, 20), (0, 30, 60, 150))
    if night:
        moonlit = _clear_dome(max(settings.moon_height, 0.5), turbidity)
        moonlit = _mix(0.6, moonlit, _luminance(moonlit) * _NIGHT_BLUE * 0.7)
        moonlit[:2, :2] *= 0.65
        moonlit[2] *= 3
        dome = _mix(night, dome, moonlit)
        beam = night * _MOONLIGHT * np.array([[0.4], [0.12], [0.09]])
        disc = night * np.array([7.0, 7.0, 6.5])
    # This stands in for the eye's adaptation: a real night is a million times darker than noon.
    brightness = math.exp(np.interp(degrees, (-13, -6, 0, 6, 20), np.log((0.024, 0.055, 0.15, 0.21, 0.33))))
    dome *= brightness

    ambient = _average(dome)
    daylight = ambient + beam[0] * max(math.sin(elevation), 0.1) / (2 * math.pi)
    grey = _mix(0.7 + 0.2 * storm, daylight, _luminance(daylight) * _STORM_GREY) * 0.75 * 0.35**storm
    # Under cloud the light comes from the horizon; in fog it comes from everywhere.
    clouded = (
        np.array([[1.25], [1.3], [1.15], [0.9], [0.8]]) * grey * np.array([1.35, 1.0, 0.0])[:, None, None]
    )
    dome = _mix(gloom, dome, clouded)
    foggy = -math.expm1(-600 * fog_density)
    fog_color = _mix(gloom, _mix(0.5, daylight, _luminance(daylight)), grey * 1.2)
    dome[:2, 0] = _mix(foggy * 0.9, dome[:2, 0], fog_color * np.array([[1.15], [0.95]]))
    dome[2, 0] = _mix(foggy, dome[2, 0], beam[0] * 0.06 * (1 - gloom))
    direct = math.exp(-0.5 * veil / max(math.sin(elevation), 0.15))
    lamp = _mix(gloom, beam[0], _luminance(beam[0]) * _STORM_GREY * 0.07) * (0.1 + 0.9 * direct)
    shade = _mix(0.45, ambient, _luminance(daylight) * _CLOUD_SHADE) * 0.54
    lighting = _mix(gloom, daylight, grey)

    gain = 2.0**settings.exposure
    roots = (np.maximum(dome, 0) * gain) ** 0.25
    level = math.cos(elevation)
    return SkyLight(
        direction=(
            level * math.cos(settings.sun_direction),
            level * math.sin(settings.sun_direction),
            math.sin(elevation),
        ),
        lamp=lamp * gain,
        diffusion=max(gloom, 1 - math.exp(-0.2 * veil)),
        dome=(_FIT[None, :, :, None] * roots[:, None]).sum(axis=2),
        disc=disc * (1 - gloom) ** 3 * gain,
        night=night,
        cumulus=settings.clouds,
        cumulus_lit=_mix(gloom, beam[1], grey * (1.0 - 0.45 * storm)) * gain,
        cumulus_shade=_mix(gloom, shade, grey * (0.62 - 0.4 * storm)) * gain,
        overcast=overcast,
        sheet_lit=_mix(gloom, beam[2], grey * (1.0 + 1.5 * storm)) * gain,
        sheet_shade=_mix(gloom, shade, grey * (0.6 - 0.36 * storm)) * gain,
        gloom=gloom,
        extinction=haze_density + fog_density,
        veil=veil,
        deep_water=_DEEP_WATER * lighting * 1.6 * gain,
    )
