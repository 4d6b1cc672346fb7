"""The light of the sky: scattering in the air, the sun and moon, and the colours of clouds."""
