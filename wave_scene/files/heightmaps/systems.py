"""What a file's coordinates and heights are measured in, from GeoTIFF keys or a .prj file."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...core.cache import cached
from ...core.errors import WaveSceneError

FOOT, SURVEY_FOOT = 0.3048, 1200 / 3937
# Metres in a unit, with the EPSG codes of the systems that use it.
UNITS_FILE = Path(__file__).with_name("epsg_units.json")

_EARTH_RADIUS = 6378137.0
_UNIT_CODES = {9001: 1.0, 9002: FOOT, 9003: SURVEY_FOOT, 9014: 1.8288, 9036: 1000.0}
_GEOGRAPHIC_MODEL, _USER_DEFINED = 2, 32767
_MERCATORS = (3395, 3785, 3857, 900913)
_UNIT_NAMES = (
    (r"survey|us.?f(ee|oo)?t|f(ee|oo)?t.?us", SURVEY_FOOT),
    (r"^(international )?f(ee|oo)?t", FOOT),
    (r"^(m|met(er|re)s?)$", 1.0),
    (r"^(cm|centimet)", 0.01),
    (r"^(dm|decimet)", 0.1),
    (r"^(mm|millimet)", 0.001),
    (r"^(km|kilomet)", 1000.0),
)


@dataclass(frozen=True)
class System:
    """Files whose systems have the same `name` can lie side by side. `height_unit` is None unless stated."""

    name: str = ""
    kind: Literal["plane", "degrees", "mercator"] = "plane"
    unit: float = 1.0
    height_unit: float | None = None

    def metres_per_unit(self, y: float) -> tuple[float, float]:
        """East and north, on the ground at the coordinate `y`."""
        if self.kind == "degrees":
            return degrees_to_metres((1.0, 1.0), y)
        stretch = math.cosh(min(abs(y * self.unit) / _EARTH_RADIUS, 4.0)) if self.kind == "mercator" else 1.0
        return self.unit / stretch, self.unit / stretch


DEGREES = System("degrees", "degrees")


def degrees_to_metres(cell: tuple[float, float], latitude: float) -> tuple[float, float]:
    """On the WGS 84 ellipsoid."""
    if not abs(latitude) < 90:
        raise WaveSceneError(f"Its latitude of {latitude:g}° is not on the Earth. Export it again.")
    squash = 1 - 0.00669438 * math.sin(math.radians(latitude)) ** 2
    degree = math.radians(_EARTH_RADIUS) / math.sqrt(squash)
    return cell[0] * degree * math.cos(math.radians(latitude)), cell[1] * degree * (1 - 0.00669438) / squash


def unit_named(name: str) -> float | None:
    return next((metres for pattern, metres in _UNIT_NAMES if re.search(pattern, name.strip().lower())), None)


@cached(1)
def _units_by_code() -> dict[int, float]:
    table = json.loads(UNITS_FILE.read_text(encoding="utf-8"))
    return {code: float(metres) for metres, codes in table.items() for code in codes}


def from_geo_keys(keys: dict[str, Any]) -> System | None:
    """None if they do not say."""
    vertical = keys.get("VerticalCSTypeGeoKey")
    height_unit = _UNIT_CODES.get(keys.get("VerticalUnitsGeoKey", 0))
    if height_unit is None and vertical not in (None, _USER_DEFINED):
        height_unit = _units_by_code().get(vertical, 1.0)
    if keys.get("GTModelTypeGeoKey") == _GEOGRAPHIC_MODEL:
        return System(DEGREES.name, "degrees", 1.0, height_unit)
    code = int(keys.get("ProjectedCSTypeGeoKey", _USER_DEFINED))
    projection = {name: value for name, value in keys.items() if name.startswith("Proj")}
    if not (projection or height_unit or "GTModelTypeGeoKey" in keys):
        return None
    unit = _UNIT_CODES.get(keys.get("ProjLinearUnitsGeoKey", 0)) or keys.get("ProjLinearUnitSizeGeoKey")
    name = repr(projection) if code == _USER_DEFINED else f"EPSG:{code}"
    kind: Any = "mercator" if code in _MERCATORS else "plane"
    return System(name, kind, unit or _units_by_code().get(code, 1.0), height_unit)


def from_text(text: str) -> System | None:
    """From well-known text, or the list of keywords that ArcInfo writes."""
    text = text.upper()
    if "[" not in text:
        words = dict(re.findall(r"(?m)^\s*(\w+)[^\S\n]+(\S+)", text))
        height_unit = unit_named(words.get("ZUNITS", ""))
        if words.get("PROJECTION") == "GEOGRAPHIC":
            return System(DEGREES.name, "degrees", 1.0, height_unit)
        unit = unit_named(words.get("UNITS", ""))
        return (
            System(" ".join(text.split()), "plane", unit or 1.0, height_unit)
            if "PROJECTION" in words
            else None
        )
    flat, *vertical = re.split(r"VERT_?CR?S\s*\[", text, maxsplit=1)
    height_unit = _last_unit(vertical[0]) if vertical else None
    if not (projected := re.search(r'PROJCR?S\s*\[\s*"([^"]*)', flat)):
        return System(DEGREES.name, "degrees", 1.0, height_unit) if "GEOG" in flat else None
    is_mercator = re.search(r"(PSEUDO|WEB|WORLD).MERCATOR|AUXILIARY.SPHERE", flat)
    return System(projected[1], "mercator" if is_mercator else "plane", _last_unit(flat) or 1.0, height_unit)


def _last_unit(text: str) -> float | None:
    """The degrees of the datum come before the projection's own unit."""
    found = re.findall(r'(?<!ANGLE)(?<!SCALE)UNIT\s*\[\s*"([^"]*)"\s*,\s*(\d+\.?\d*(?:E-?\d+)?)', text)
    return float(found[-1][1]) if found and "DEGREE" not in found[-1][0] else None
