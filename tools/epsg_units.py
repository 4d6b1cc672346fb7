"""Lists the coordinate systems that are not in metres, from PROJ's copy of IOGP's EPSG dataset.

Run: python -m tools.epsg_units
"""

import json
import sqlite3
from pathlib import Path

import rasterio

from wave_scene.files.heightmaps.systems import UNITS_FILE

_SYSTEMS = """
    SELECT DISTINCT unit.conv_factor, crs.code FROM (
        SELECT auth_name, code, coordinate_system_auth_name AS owner, coordinate_system_code AS axes
        FROM projected_crs
        UNION SELECT auth_name, code, coordinate_system_auth_name, coordinate_system_code FROM vertical_crs
    ) AS crs
    JOIN axis ON axis.coordinate_system_auth_name = crs.owner AND axis.coordinate_system_code = crs.axes
    JOIN unit_of_measure AS unit ON unit.auth_name = axis.uom_auth_name AND unit.code = axis.uom_code
    WHERE crs.auth_name = 'EPSG' AND unit.conv_factor != 1
"""

if __name__ == "__main__":
    database = sqlite3.connect(Path(rasterio.__file__).with_name("proj_data") / "proj.db")
    codes: dict[str, list[int]] = {}
    for metres, code in sorted(database.execute(_SYSTEMS), key=lambda row: int(row[1])):
        codes.setdefault(repr(metres), []).append(int(code))
    UNITS_FILE.write_text(json.dumps(codes) + "\n", encoding="utf-8")
