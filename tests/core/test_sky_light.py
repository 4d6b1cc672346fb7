import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wave_scene.core.settings import declarations
from wave_scene.core.sky.clouds import drift
from wave_scene.core.sky.light import sky_light
from wave_scene.core.sky.scattering import transmittance
from wave_scene.core.sky.settings import SkySettings

ANY_SKY = st.builds(
    SkySettings,
    **{
        name: st.floats(item.min, item.max) | st.sampled_from([item.min, item.max])
        for name, item in declarations(SkySettings).items()
        if isinstance(item.default, float)
    },
)


def colors(light):
    """The dome from the horizon to the zenith: (sunward, far side, glow), 21 levels, RGB."""
    powers = np.vander(np.linspace(0, 1, 21), light.dome.shape[1], increasing=True)
    return (powers @ light.dome) ** 4


def test_clean_air_overhead_dims_as_its_column_says():
    air, ozone = np.array([5.8, 13.56, 33.1]) * 8e-3, np.array([1.8, 2.2, 0.11]) * 15e-3
    through = transmittance(np.array([0.0]), np.array([1.0]), 0.0)[0]
    assert through == pytest.approx(np.exp(-air - ozone), rel=0.01)


@settings(max_examples=150)
@given(ANY_SKY)
def test_every_sky_is_finite_and_no_light_is_negative(sky):
    light = sky_light(sky)
    assert math.hypot(*light.direction) == pytest.approx(1)
    for name, value in dataclasses.asdict(light).items():
        assert np.isfinite(value).all()
        assert name in ("direction", "dome") or np.min(value) >= 0


def test_noon_has_a_white_sun_a_deep_zenith_and_a_pale_horizon():
    light = sky_light(SkySettings(time_of_day=12, sun_direction=math.pi / 2))
    assert light.direction == pytest.approx((0, math.cos(math.radians(65)), math.sin(math.radians(65))))
    assert light.lamp.min() > 0.85 * light.lamp.max()
    horizon, high = colors(light)[1, [0, 17]]
    assert high[2] > 4 * high[0] and horizon[2] < 2 * horizon[0] and horizon[1] > 2 * high[1]


def test_a_sunset_is_red_on_the_suns_side():
    light = sky_light(SkySettings(time_of_day=17.9))
    sunward, far_side, _ = colors(light)[:, 2]
    assert light.lamp[0] > 4 * light.lamp[2] and sunward[0] > 4 * sunward[2] and sunward[0] > 3 * far_side[0]


def test_at_night_the_lamp_is_a_dim_blue_moon():
    light = sky_light(SkySettings(time_of_day=0, moon_height=0.5))
    assert light.direction[2] == pytest.approx(math.sin(0.5))
    assert light.lamp[0] < light.lamp[2] < 0.5


@pytest.mark.parametrize(
    ("name", "low", "high"), [("time_of_day", 17, 19.5), ("weather", 0, 1), ("fog", 0, 1)]
)
def test_a_keyframed_setting_gives_no_jump(name, low, high):
    """The lamp also never shines from below, and is dark when it swings from the sun to the moon."""
    lights = [sky_light(SkySettings(**{name: value})) for value in np.linspace(low, high, 301)]
    beams = np.array([np.multiply(light.direction, light.lamp.max()) for light in lights])
    assert np.abs(np.diff(beams, axis=0)).max() < 0.17 and beams[:, 2].min() > -0.01
    assert np.abs(np.diff([colors(light) ** 0.25 for light in lights], axis=0))[:, :2].max() < 0.05


def test_a_storm_is_dark_closed_and_murky():
    calm, storm = sky_light(SkySettings()), sky_light(SkySettings(weather=1))
    assert storm.overcast == 1 and not storm.disc.any() and storm.lamp.max() < 0.1 * calm.lamp.max()
    assert storm.extinction > 5 * calm.extinction and colors(storm)[1].mean() < 0.5 * colors(calm)[1].mean()


def test_a_stop_of_exposure_doubles_the_sky_and_the_sun():
    plain, bright = sky_light(SkySettings()), sky_light(SkySettings(exposure=1))
    np.testing.assert_allclose(colors(bright), 2 * colors(plain), rtol=1e-9)
    np.testing.assert_allclose([bright.lamp, bright.cumulus_lit], [2 * plain.lamp, 2 * plain.cumulus_lit])


@given(st.integers(0, 500), st.integers(1, 60))
def test_clouds_loop_exactly_and_keep_their_speed(frame, loop):
    sky, time = SkySettings(), frame / 24
    assert drift(sky, time + loop, loop) == drift(sky, time, loop)
    looped, free = (
        math.dist(drift(sky, time, each)[:2], drift(sky, time + 0.02, each)[:2]) for each in (loop, 0)
    )
    assert looped == pytest.approx(free, rel=0.01) and free > 0
