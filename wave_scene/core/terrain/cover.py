"""What lies on the ground: sand, grass, forest, rock or snow, from height, slope and flow."""

import numpy as np

from ..arrays import Array, smoothstep
from ..cache import cached
from .landscape import Landscape
from .rasters import blurred, enlarged, noise, steepness
from .settings import TerrainSettings

ATTRIBUTES = ("flow", "sediment", "slope", "type", "bare", "forest")
TILES = ("sand", "grass", "rock", "snow")
SAND, GRASS, ROCK, SNOW = range(4)


def attributes(landscape: Landscape, settings: TerrainSettings) -> dict[str, Array]:
    """Arrays of the grid's shape, by the names in `ATTRIBUTES`."""
    heights = landscape.field.heights
    slope = np.arctan(np.nan_to_num(steepness(heights, landscape.field.cell)))
    heights = np.nan_to_num(heights)
    flow = np.clip(1 + np.log(landscape.areas) * np.float32(1 / np.log(1e5)), 0, 1)
    damp = blurred(flow)
    patches = _patches(heights.shape)
    # Snow lingers in gullies, and the tree line follows it at a distance.
    altitude = (heights - settings.snow_line) / max(settings.height, 1e-6) + 0.03 * patches + 0.25 * damp
    cliff = smoothstep(0.66, 0.95, slope + 0.04 * patches - 0.3 * damp)
    rock = np.maximum(cliff, smoothstep(-0.22, 0.0, altitude + 0.3 * (slope - 0.5)))
    bare = landscape.shore + np.zeros_like(heights)
    if settings.shape == "CANYON":
        bare = smoothstep(0.75, 0.5, damp + 0.08 * patches) * smoothstep(
            0.005, 0.02, heights / max(settings.height, 1e-6)
        )
    gravel = smoothstep(0.62, 0.8, damp) * smoothstep(0.15, 0.05, slope) * 0.45
    soil = (1 - bare) * (1 - gravel)
    rock = np.maximum(rock, landscape.rocky * bare)
    index = soil + (ROCK - soil) * rock
    index += (
        (SNOW - index)
        * smoothstep(-0.04, 0.08, altitude)
        * smoothstep(1.05, 0.7, slope - 0.5 * damp + 0.05 * patches)
    )
    wooded = smoothstep(-0.2, 0.2, 0.2 * patches + 0.5 * damp - 1.0 + 1.7 * settings.forest)
    forest = wooded * soil * (1 - rock) * smoothstep(-0.15, -0.35, altitude) * (settings.forest > 0)
    tile = np.minimum(index, settings.tile_count - 1) / settings.tile_count
    return dict(zip(ATTRIBUTES, (flow, landscape.sediment, slope, tile, bare, forest), strict=True))


@cached(2)
def _patches(shape: tuple[int, ...]) -> Array:
    return enlarged(noise((6,), 256, 5, 100, 1.5), max(shape))[: shape[0], : shape[1]]
