"""Heightmaps as game engines take them."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import WaveSceneError
from ...core.terrain.field import HeightField
from ...core.terrain.voids import filled
from ..staging import folder_beside
from . import scales

SUFFIXES = (".png", ".r16", ".raw", ".exr")
ENGINES = {
    "ANY": "One sample for each point of the terrain's grid",
    "UNITY": "A .raw, resampled to a square of 2ⁿ + 1 samples",
    "UNREAL": "A .png or .r16, resampled to a size that fills whole landscape components",
    "GODOT": "An .exr, as Godot reads a PNG as 8 bits",
}
# What each engine's importer takes at full precision, the usual one first.
FORMATS = {"ANY": SUFFIXES, "UNITY": (".raw",), "UNREAL": (".png", ".r16", ".raw"), "GODOT": (".exr",)}
_SIDES = {"UNITY": (33, 65, 129, 257, 513, 1025, 2049, 4097), "UNREAL": (127, 253, 505, 1009, 2017, 4033)}

Encode = Callable[[Path, Array, int], None]
"""Writes (rows, columns) grey or (rows, columns, RGBA) data, top row first, with this many bits a channel."""


def shape_for(engine: str, shape: tuple[int, int]) -> tuple[int, int]:
    def side(count: int) -> int:
        return next((side for side in _SIDES[engine] if side >= 0.95 * count), _SIDES[engine][-1])

    if engine not in _SIDES:
        return shape
    return (side(max(shape)),) * 2 if engine == "UNITY" else (side(shape[0]), side(shape[1]))


def _refuse_to_replace(path: Path, side_files: list[Path]) -> None:
    """The user named `path` alone. Of the others, only those that an export left, unchanged, may go."""
    siblings = [path.with_suffix(suffix) for suffix in (path.suffix, *SUFFIXES)]
    exported = {pair for sibling in siblings for pair in scales.side_files(sibling).items()}
    for other in filter(Path.exists, side_files):
        is_ours = (
            scales.read_beside(path)
            if other == scales.path_beside(path)
            else (other.name, _checksum(other)) in exported
        )
        if not is_ours:
            raise WaveSceneError(
                f"The export would overwrite '{other.name}'. Choose another name, or turn Overwrite on."
            )


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


def write_heightmap(
    path: Path,
    field: HeightField,
    types: Array,
    tile_count: int,
    encode: Encode,
    engine: str = "ANY",
    *,
    overwrite: bool = False,
) -> scales.Scale:
    """Write the heights, their scale, the type map and the weights of its first four tiles: all, or none."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise WaveSceneError(f"Cannot export '{path.name}'. End its name in one of {', '.join(SUFFIXES)}.")
    if not path.parent.is_dir():
        raise WaveSceneError(f"The folder '{path.parent}' does not exist. Make it, or choose another.")
    type_map, splat_map = (path.with_name(f"{path.stem}_{kind}.png") for kind in ("type", "splat"))
    # Unreal takes the size of a file of bare samples from this.
    unreal_header = path.with_suffix(".json")
    side_files = [type_map, splat_map, *[unreal_header] * (engine == "UNREAL" and suffix in (".r16", ".raw"))]
    if not overwrite:
        _refuse_to_replace(path, [*side_files, scales.path_beside(path)])
    heights, types = filled(field.heights[::-1]).astype(float), types[::-1]
    low, high = float(heights.min()), float(heights.max())
    scale = scales.Scale(heights.shape[1], len(heights), *field.extent, low, high - low)
    steps = np.rint((heights - low) * (65535 / (scale.height or 1)))
    distance = np.abs(types[..., None] * tile_count - np.arange(4))
    weights = np.clip(1 - np.minimum(distance, np.abs(tile_count - distance)), 0, 1) * (
        np.arange(4) < tile_count
    )
    with folder_beside(path) as folder:
        if suffix == ".exr":
            encode(folder / path.name, heights, 32)
        elif suffix == ".png":
            encode(folder / path.name, steps / 65535, 16)
        else:
            steps.astype("<u2").tofile(folder / path.name)
        encode(folder / type_map.name, types, 8)
        encode(folder / splat_map.name, weights, 8)
        if unreal_header in side_files:
            header = {"width": scale.columns, "height": scale.rows, "bbp": 16}
            (folder / unreal_header.name).write_text(json.dumps(header), encoding="utf-8")
        checksums = {other.name: _checksum(folder / other.name) for other in side_files}
        scales.path_beside(folder / path.name).write_text(scales.to_text(scale, checksums), encoding="utf-8")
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
        f"at Z {100 * (scale.base + scale.height / 2):.6g}."
    )
