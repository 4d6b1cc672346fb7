"""Level files: XML that places height fields, with their textures and physics. Its axes are Y-up."""

import itertools
import math
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ..core.arrays import Array, Vector3
from ..core.errors import WaveSceneError, unknown_name
from ..core.terrain.field import HeightField
from ..core.terrain.rasters import resized
from ..core.terrain.voids import mended
from .bundled import TEXTURES
from .heightmaps.raster import Decode, ImportOptions
from .heightmaps.reading import read_raster

MAX_BYTES = 8 << 20
MAX_ELEMENTS = 20_000
MAX_TERRAINS = 256
MAX_SAMPLES = 2 * 2049**2
_TEXTURES = ("kdMap", "tileMap", "typeMap")
_NAMED = ("PhysicsHeightField", "PhysicsModel", "HeightFieldMesh", "ShadedMesh")
_KNOWN = {name.lower() for name in (*_NAMED, "NxHeightFieldShape", "Texture", "PhysicsEntity")}


@dataclass(frozen=True)
class LevelTerrain:
    name: str
    field: HeightField
    location: Vector3
    textures: dict[str, Path]
    """By the names kdMap, tileMap and typeMap."""


@dataclass
class Level:
    terrains: list[LevelTerrain] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Element:
    """An XML element whose names have no case and no namespace."""

    def __init__(self, element: ElementTree.Element) -> None:
        self._element = element
        self.tag = element.tag.rpartition("}")[2]
        self._attributes = {name.rpartition("}")[2].lower(): value.strip() for name, value in element.items()}

    def text(self, name: str) -> str:
        return self._attributes.get(name.lower(), "")

    def number(self, name: str, default: float, low: float = -1e7, high: float = 1e7) -> float:
        try:
            value = float(self.text(name) or default)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise WaveSceneError(
                f"{name} of {self.tag} '{self.text('name'):.40}' must be a number from {low:g} to {high:g}, "
                f"not '{self.text(name):.30}'."
            )
        return value

    def holding(self, tag: str) -> list["_Element"]:
        """At any depth, and no more than a level can use."""
        found = (item for item in self._element.iter() if item.tag.rpartition("}")[2].lower() == tag.lower())
        return list(map(_Element, itertools.islice(found, MAX_TERRAINS + 1)))


class _DataOnly(ElementTree.TreeBuilder):
    def doctype(self, *_declaration: object) -> None:
        raise WaveSceneError("Levels cannot have a DOCTYPE. Remove it.")


def read_level(path: Path, decode: Decode) -> Level:
    try:
        if not path.is_file():
            raise WaveSceneError("There is no such file.")
        if path.stat().st_size > MAX_BYTES:
            raise WaveSceneError("It is over the limit of 8 MB for a level.")
        try:
            root = ElementTree.parse(path, ElementTree.XMLParser(target=_DataOnly())).getroot()
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise WaveSceneError(f"It is not well-formed XML: {error}.") from error
        return _Reader(root, path.parent, decode).read()
    except WaveSceneError as error:
        raise WaveSceneError(f"Cannot import the level '{path.name}'. {error}") from error


class _Reader:
    def __init__(self, root: ElementTree.Element, folder: Path, decode: Decode) -> None:
        self._folder, self._decode, self._level = folder, decode, Level()
        self._by_tag: dict[str, list[_Element]] = defaultdict(list)
        self._named: dict[tuple[str, str], _Element] = {}
        for count, element in enumerate(map(_Element, root.iter())):
            if count == MAX_ELEMENTS:
                raise WaveSceneError(f"It is over the limit of {MAX_ELEMENTS:,} elements.")
            self._by_tag[element.tag.lower()].append(element)
            self._named.setdefault((element.tag.lower(), element.text("name").lower()), element)
        unknown = [
            found[-1].tag
            for tag, found in self._by_tag.items()
            if tag not in _KNOWN and len(found) > (tag == _Element(root).tag.lower())
        ]
        if unknown:
            self._note(f"Skipped unknown elements: {', '.join(unknown):.300}.")

    def read(self) -> Level:
        if len(self._by_tag["physicsentity"]) > MAX_TERRAINS:
            raise WaveSceneError(f"It is over the limit of {MAX_TERRAINS} entities.")
        placed = [
            (entity, shape) for entity in self._by_tag["physicsentity"] for shape in self._shapes(entity)
        ]
        if not placed:
            raise WaveSceneError("It places no terrain. It needs a PhysicsEntity with a height field.")
        sources = [
            self._find("PhysicsHeightField", shape.text("heightField"))
            for _, shape in placed[: MAX_TERRAINS + 1]
        ]
        if len(placed) > MAX_TERRAINS or sum(math.prod(_size(source)) for source in sources) > MAX_SAMPLES:
            raise WaveSceneError(
                f"It is over the limit of {MAX_TERRAINS} terrains or {MAX_SAMPLES:,} samples."
            )
        for (entity, shape), source in zip(placed, sources, strict=True):
            row_scale, column_scale, height_scale = _scales(shape)
            # The file's rows run along x.
            heights = mended((self._samples(source).T * (height_scale / 65535)).astype(np.float32))
            if not np.nanmax(np.abs(heights)) <= 5e6:
                raise WaveSceneError(
                    f"The heights of '{source.text('name'):.40}' are too large. Lower heightScale."
                )
            x, y, z = (entity.number(f"position.{axis}", 0.0) for axis in "xyz")
            ground = HeightField(heights, (row_scale, column_scale), (0.0, 0.0))
            name = entity.text("name")[:60] or "Terrain"
            self._level.terrains.append(LevelTerrain(name, ground, (x, z, y), self._textures(entity)))
        return self._level

    def _note(self, note: str) -> None:
        if note not in self._level.notes and len(self._level.notes) < 20:
            self._level.notes.append(note)

    def _find(self, tag: str, name: str) -> _Element:
        if element := self._named.get((tag.lower(), name.lower())):
            return element
        raise unknown_name(tag, name, [item.text("name")[:80] for item in self._by_tag[tag.lower()][:100]])

    def _shapes(self, entity: _Element) -> list[_Element]:
        """What gives the entity's height fields and scales: its mesh, or without one its physics."""
        model = entity.text("physicsModel")
        shapes = self._find("PhysicsModel", model).holding("NxHeightFieldShape") if model else []
        if not entity.text("shadedMesh"):
            return shapes
        wanted = self._find("ShadedMesh", entity.text("shadedMesh")).text("mesh")
        if not shapes and ("heightfieldmesh", wanted.lower()) not in self._named:
            self._note(
                f"Skipped '{entity.text('name'):.40}', whose mesh '{wanted:.40}' is not a height field."
            )
            return []
        mesh = self._find("HeightFieldMesh", wanted)
        if any(_scales(shape) != _scales(mesh) for shape in shapes):
            self._note(f"The physics of '{entity.text('name'):.40}' takes its mesh's scales, not its own.")
        return [mesh]

    def _file(self, name: str) -> Path | None:
        path = self._folder / name.replace("\\", "/")
        try:
            return path if path.is_file() else None
        except OSError:
            return None

    def _samples(self, source: _Element) -> Array:
        """(rows, columns), on the scale of 16-bit integers."""
        shape, name = _size(source), source.text("fileName")
        path = self._file(name)
        if path is None:
            self._note(f"There is no heightmap '{name:.80}', so the heights are random.")
            random = np.random.default_rng(zlib.crc32(source.text("name").lower().encode()))
            return random.integers(-32768, 32768, shape)
        bits = {1.0: "UINT8", 2.0: "AUTO", 4.0: "FLOAT32"}.get(path.stat().st_size / math.prod(shape))
        options = ImportOptions(raw_width=shape[1], raw_type=bits) if bits else ImportOptions()
        raster = read_raster(path, options, self._decode)
        if raster.values.shape != shape:
            self._note(f"Resampled '{path.name}' to the level's {shape[0]} rows and {shape[1]} columns.")
        samples = resized(raster.values, shape).astype(float) * (1 if raster.is_elevation else 65535)
        if np.isnan(samples).all():
            raise WaveSceneError(f"'{path.name}' has too few heights. Choose a region that has data.")
        return samples

    def _textures(self, entity: _Element) -> dict[str, Path]:
        found = {}
        shaded = entity.text("shadedMesh")
        for texture in self._find("ShadedMesh", shaded).holding("Texture") if shaded else ():
            kind = next((kind for kind in _TEXTURES if kind.lower() == texture.text("name").lower()), None)
            name = texture.text("file")
            path = self._file(name) or (
                TEXTURES / name if name in ("terrain_tiles.png", "terrain_type.png") else None
            )
            if kind and path:
                found[kind] = path
            else:
                self._note(
                    f"There is no texture '{name:.80}'."
                    if kind
                    else f"Skipped the texture '{texture.text('name'):.40}'."
                )
        return found


def _size(source: _Element) -> tuple[int, int]:
    rows, columns = (source.number(name, 128, 2, 8193) for name in ("numberOfRows", "numberOfColumns"))
    if not (rows.is_integer() and columns.is_integer()):
        raise WaveSceneError(f"'{source.text('name'):.40}' must have whole numbers of rows and columns.")
    return int(rows), int(columns)


def _scales(shape: _Element) -> Vector3:
    row_scale, column_scale = (shape.number(name, 16, 0.01, 5000) for name in ("rowScale", "columnScale"))
    return row_scale, column_scale, shape.number("heightScale", 20, -1e6, 1e6)
