"""The uniforms of an ocean. EEVEE allows a material eight."""

from ....core.water.ripples import WAVELENGTHS
from ...lib.uniforms import Uniform

# `whitecap_rarity` is in standard deviations.
SEA = Uniform("wave_sea", level=1, significant_height=1, whitecap_rarity=1, wind_speed=1)
# The phase of a far whitecap's life is a cosine and a sine, which a bake can keyframe with no jump.
CLOCK = Uniform("wave_clock", cosine=1, sine=1, streak_direction=1, streak_weight=1)
# For Cycles: the rectangle of the world outside which deep water is empty. With no reach, there is none.
SUBMERGED = Uniform("wave_submerged", centre=2, reach=2)
WATER_COLOR = Uniform("wave_color", deep=3, clarity=1)
# `finest_variance` is the mean square slope of what is shorter than every ripple layer.
VIEW = Uniform("wave_view", even_heading=1, odd_heading=1, pixel_angle=1, finest_variance=1)
# Two ripple layers each, as the slope times the cosine and the sine of the phase.
LAYERS = tuple(Uniform(f"wave_layers_{index}", even=2, odd=2) for index in range(len(WAVELENGTHS) // 2))
