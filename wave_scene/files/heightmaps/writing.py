"""Heightmaps as game engines take them."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from ...core.terrain.field import HeightField
from ...core.terrain.voids import filled
from . import scales

SUFFIXES = (".png", ".r16", ".raw", ".exr")
ENGINES = {
    "ANY": "One sample for each point of the terrain's grid. Godot takes any size",
    "UNITY": "Resample to a square of 2ⁿ + 1 samples",
    "UNREAL": "Resample to a size that fills whole landscape components",
}
_SIDES = {"UNITY": (33, 65, 129, 257, 513, 1025, 2049, 4097), "UNREAL": (127, 253, 505, 1009, 2017, 4033)}

Encode = Callable[[Path, Array, int], None]
"""Writes (rows, columns) grey or (rows, columns, RGBA) data, top row first, with this many bits a channel."""


def shape_for(engine: str, shape: tuple[int, int]) -> tuple[int, int]:
    def side(count: int) -> int:
        return next((side for side in _SIDES[engine] if side >= 0.95 * count), _SIDES[engine][-1])

    if engine == "ANY":
        return shape
    return (side(max(shape)),) * 2 if engine == "UNITY" else (side(shape[0]), side(shape[1]))


def write_heightmap(
    path: Path, field: HeightField, types: Array, tile_count: int, encode: Encode
) -> scales.Scale:
    """Write the heights, their scale, the type map and the weights of its first four tiles: all, or none."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise WaveSceneError(f"Cannot export '{path.name}'. End its name in one of {', '.join(SUFFIXES)}.")
    if not path.parent.is_dir():
        raise WaveSceneError(f"The folder '{path.parent}' does not exist. Make it, or choose another.")
    type_map, splat_map = (path.with_name(f"{path.stem}_{kind}.png") for kind in ("type", "splat"))
    if not any(scales.read_beside(path.with_suffix(other)) for other in (path.suffix, *SUFFIXES)):
        for other in (type_map, splat_map, scales.path_beside(path)):
            if other.exists():
                raise WaveSceneError(f"The export would overwrite '{other.name}'. Choose another name.")
    heights, types = filled(field.heights[::-1]).astype(float), types[::-1]
    low, high = float(heights.min()), float(heights.max())
    scale = scales.Scale(heights.shape[1], len(heights), *field.extent, low, high - low)
    steps = np.rint((heights - low) * (65535 / (scale.height or 1)))
    distance = np.abs(types[..., None] * tile_count - np.arange(4))
    weights = np.clip(1 - np.minimum(distance, np.abs(tile_count - distance)), 0, 1) * (
        np.arange(4) < tile_count
    )
    with tempfile.TemporaryDirectory(dir=path.parent) as name:
        folder = Path(name)
        if suffix == ".exr":
            encode(folder / path.name, heights, 32)
        elif suffix == ".png":
            encode(folder / path.name, steps / 65535, 16)
        else:
            steps.astype("<u2").tofile(folder / path.name)
        encode(folder / type_map.name, types, 8)
        encode(folder / splat_map.name, weights, 8)
        scales.path_beside(folder / path.name).write_text(scales.to_text(scale), encoding="utf-8")
        for written in folder.iterdir():
            written.replace(path.parent / written.name)
    return scale


def advice(scale: scales.Scale, suffix: str) -> str:
    """What to enter in each engine."""
    x, y = scale.cell
    size = f"Wrote {scale.columns} × {scale.rows} samples."
    if suffix.lower() == ".exr":
        return f"{size} Godot: vertex spacing {x:.6g}, height scale 1, offset 0."
    # At a Z scale of 100, Unreal spreads the 16 bits over 512 m about the actor.
    return (
        f"{size} Unity: size {scale.width:.6g} × {scale.height:.6g} × {scale.length:.6g} "
        f"at Y {scale.base:.6g}, Flip Vertically on. "
        f"Unreal: scale {100 * x:.6g}, {100 * y:.6g}, {scale.height * 100 / 512:.6g} "
        f"at Z {100 * (scale.base + scale.height / 2):.6g}. "
        f"Godot: vertex spacing {x:.6g}, heights from {scale.base:.6g} to {scale.base + scale.height:.6g}."
    )
