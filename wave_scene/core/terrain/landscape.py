"""From settings to a landscape in metres."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, slope_limited, smoothstep
from ..cache import Recent
from .drainage import Rivers
from .erosion import BASE, Eroded, erode
from .field import HeightField
from .rasters import blurred, border, enlarged, noise, sampled, steepness
from .settings import TerrainSettings
from .shapes import Coast, coordinates, plan, terraced
from .steps import Working, finished

BEACH_SLOPE = 1 / 20
_CLIFF_SLOPE = 2.4
_SHELF_DEPTH = 4.5
_SURVEY_SIZE = 520
_BEACH_HEIGHT = 2.5


@dataclass(frozen=True)
class Landscape:
    field: HeightField
    areas: Array
    """The share of the terrain that drains through each sample."""
    sediment: Array
    """Metres."""
    shore: Array | float = 0.0
    """1 where the sea lets nothing grow."""
    rocky: Array | float = 0.0
    """1 where the shore is rock, 0 where it is sand."""


@dataclass(frozen=True)
class _Landforms:
    """What depends on neither size, height nor the amount of erosion."""

    plain: Array
    eroded: Eroded
    coast: Coast | None
    inland: Array
    ripples: Array
    banks: Array | None
    """Round an island: 1 where shallows may lie, falling to 0 at the terrain's edge."""


# A slot stays empty if its work is cancelled.
_landforms: Recent[list[_Landforms]] = Recent(2)


def _key(settings: TerrainSettings) -> tuple[str, int, int, float]:
    return settings.shape, settings.seed, max(settings.resolution, BASE), settings.beaches


def prepare(settings: TerrainSettings) -> Working[_Landforms]:
    """Do the slow part of `generate`, yielding the share that is done."""
    shape, seed, count, beaches = key = _key(settings)
    slot = _landforms.get(key, list)
    if not slot:
        land, coast = plan(shape, seed, beaches)
        eroded = yield from erode(land, seed, count)
        plain = enlarged(land.heights * (1 + 0.04 * noise((seed, 4), BASE, 8, 100)), count)
        if coast:
            coast = Coast(enlarged(coast.distance, count), np.clip(enlarged(coast.rocky, count), 0, 1))
        ripples = enlarged(noise((seed, 5), BASE, 6, 70, 1.7), count)
        banks = _banks(seed, coast, ripples) if coast and shape == "ISLAND" else None
        inland = enlarged(land.inland, count)
        slot.append(_Landforms(np.maximum(plain, 0), eroded, coast, inland, ripples, banks))
    return slot[0]


def _banks(seed: int, coast: Coast, ripples: Array) -> Array:
    """The shallows must end within the terrain, and not show its square from above."""
    out = np.maximum(-coast.distance, 1e-6)
    room = np.maximum(0.495 - np.hypot(*coordinates(len(ripples))), 0)
    share = out / (out + room)
    share **= 1 + 0.5 * np.tanh(enlarged(noise((seed, 6), 32, 2, 7), len(ripples)) + 0.4 * ripples)
    return 1 - smoothstep(0.42, 1.0, share) ** 2


def generate(settings: TerrainSettings) -> Landscape:
    """Sample (i, j) lies at size · (i / resolution − ½, j / resolution − ½)."""
    forms = finished(prepare(settings))
    eroded, amount, count = forms.eroded, settings.erosion, settings.resolution
    carved = amount / float(eroded.heights.max())
    relief = eroded.heights * carved + forms.plain * ((1 - amount) / float(forms.plain.max()))
    relief /= relief.max()
    if settings.shape == "CANYON":
        relief = terraced(relief)
    heights = relief * settings.height
    shore = rocky = np.zeros_like(relief)
    if forms.coast:
        heights, shore, rocky = _with_coast(relief, forms, forms.coast, settings)
    layers: tuple[Array, ...] = (
        heights,
        eroded.areas,
        eroded.sediment * (carved * settings.height),
        shore,
        rocky,
    )
    if count < BASE:
        layers = _reduced(count, *layers)
    cell = settings.size / count
    return Landscape(HeightField(layers[0], (cell, cell), (-settings.size / 2,) * 2), *layers[1:])


def _reduced(count: int, heights: Array, _areas: Array, *others: Array) -> tuple[Array, ...]:
    """A grid coarser than the landforms misses their valley floors, so it has to be drained again."""
    coarse = enlarged(heights, count)
    coarse = np.clip(coarse, heights.min(), heights.max())
    rivers = Rivers(coarse, border(coarse.shape) | (coarse <= 0), np.random.default_rng(0))
    coarse = rivers.filled(coarse, float(heights.max()) * 1e-5)
    return (
        coarse,
        rivers.areas() * count**-2,
        *(np.clip(enlarged(item, count), 0, item.max()) for item in others),
    )


def _with_coast(
    relief: Array, forms: _Landforms, coast: Coast, settings: TerrainSettings
) -> tuple[Array, ...]:
    """Heights with beaches, cliffs and a bed under the water, and the landscape's `shore` and `rocky`."""
    distance = coast.distance * settings.size
    ashore, offshore = np.maximum(distance, 0), np.maximum(-distance, 0)
    berm = max(min(0.08 * settings.height, 0.028 * settings.size * BEACH_SLOPE * 1.6), 1e-9)
    beach = berm * np.tanh(ashore * (BEACH_SLOPE / berm))
    cliff_slope = _CLIFF_SLOPE * max(1.0, 8 * settings.height / settings.size)
    # Buttresses and gullies: the cliffs are steeper in some places than in others.
    cliffs = ashore * cliff_slope * (1 + 0.25 * np.tanh(forms.ripples))
    land = beach + np.minimum(relief * (settings.height - berm), cliffs)

    shelf_depth = max(min(_SHELF_DEPTH, settings.depth / 2), 1e-9)
    shelf = shelf_depth * np.tanh(
        offshore
        * (BEACH_SLOPE / shelf_depth)
        * (1 + 2.5 * coast.rocky * smoothstep(-0.05, 0.0, coast.distance))
    )
    shelf *= 1 + forms.ripples * smoothstep(0.0, 0.04, -coast.distance) * 0.08
    reach = settings.shelf_width * (1 + 0.06 * forms.ripples)
    deep = smoothstep(0.0, 0.12 * settings.size, offshore - reach)
    if forms.banks is not None:
        deep = 1 - (1 - deep) * forms.banks
    bed = shelf + (settings.depth - shelf) * deep
    heights = land - bed * (distance < 0)
    beach_zone = smoothstep(0.002, -0.004, forms.inland + 0.0015 * forms.ripples)
    splash_zone = smoothstep(3.5 * berm, 1.5 * berm, heights + 0.5 * berm * forms.ripples) * coast.rocky
    rocky = smoothstep(0.3, 0.7, coast.rocky) * smoothstep(
        -0.02, -0.005, coast.distance + 0.005 * forms.ripples
    )
    return heights, np.maximum(np.maximum(beach_zone, splash_zone), distance < 0), rocky


def surveyed(field: HeightField) -> Landscape:
    """The rivers and level valley floors of heights that came from elsewhere."""
    heights = np.nan_to_num(field.heights, nan=float(np.nanmin(field.heights)))
    step = -(-max(heights.shape) // _SURVEY_SIZE)
    coarse = np.pad(heights[::step, ::step], (0, 1), "edge")
    rivers = Rivers(coarse, border(coarse.shape), np.random.default_rng(0))
    row, column = (np.arange(count) / step for count in heights.shape)
    layers = rivers.areas() / float(coarse.size), rivers.filled(coarse, 0.0) - coarse
    return Landscape(field, *(sampled(layer, row[:, None], column[None, :]) for layer in layers))


def stretched(landscape: Landscape, wider: float, taller: float) -> Landscape:
    """Scaled about the object's origin."""
    field = landscape.field
    cell, corner = ((x * wider, y * wider) for x, y in (field.cell, field.corner))
    field = HeightField(field.heights * taller, cell, corner)
    return replace(landscape, field=field, sediment=landscape.sediment * taller)


def with_sea_bed(landscape: Landscape, depth: float) -> Landscape:
    """Surveys give the sea as a flat at 0 m. There, a bed shelves away from the land down to `depth`."""
    heights, cell = landscape.field.heights, landscape.field.cell
    is_sea = heights == 0
    drop = slope_limited(is_sea * (4.0 * depth), cell[0] * BEACH_SLOPE, cell[1] * BEACH_SLOPE)
    bed = (depth * np.tanh(blurred(drop, 2) / depth)).astype(np.float32)
    is_beach = (blurred(is_sea.astype(np.float32), 2) > 0) & (heights < _BEACH_HEIGHT)
    field = replace(landscape.field, heights=heights - bed * is_sea)
    rocky = smoothstep(0.08, 0.2, blurred(np.nan_to_num(steepness(heights, cell))))
    return replace(landscape, field=field, shore=is_beach.astype(np.float32), rocky=rocky)
