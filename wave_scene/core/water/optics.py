"""What water does to light."""

IOR = 1.333
# Per metre, in red, green and blue: pure water at 650, 550 and 450 nm (Pope and Fry 1997).
PURE_ABSORPTION = (0.34, 0.057, 0.009)
# What silt and algae add at a clarity of one half.
MURK = (0.55, 0.075, 0.055)

# The texture of caustics is a strip of square tiles. Each is the last, a step of a wave's period later.
CAUSTIC_STEPS = 24
CAUSTIC_WAVES = 8
"""Across a tile."""
CAUSTIC_PEAK = 9.0
"""The brightest, over the mean. A texel holds the square root of its share of this."""
