"""Elevation files as GDAL writes them come in as GDAL reads them."""

import bpy
import numpy as np
import pytest
from helpers import world_points

from wave_scene.blender.lib import images
from wave_scene.files.heightmaps import tiff_pixels
from wave_scene.files.heightmaps.raster import ImportOptions
from wave_scene.files.heightmaps.reading import read_heightmap, read_raster

rasterio = pytest.importorskip("rasterio")
pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")

ROW, COLUMN = np.indices((60, 80))
HILL = np.round(200 + 60 * np.sin(ROW / 9) * np.cos(COLUMN / 11) + COLUMN).astype(np.float32)
SURVEY_FOOT = 1200 / 3937


def write(path, heights=HILL, crs="EPSG:32633", west=5e5, north=5e6, cell=10, edit=None, **options):
    options = {
        "driver": "GTiff",
        "count": 1,
        "transform": rasterio.Affine(cell, 0, west, 0, -cell, north),
    } | options
    rows, columns = heights.shape
    with rasterio.open(
        path, "w", width=columns, height=rows, crs=crs, dtype=heights.dtype, **options
    ) as file:
        file.write(heights, 1)
        if edit:
            edit(file)
    return path


def ours(path):
    return read_raster(path, ImportOptions(), images.decode)


def gdals(path):
    with rasterio.open(path) as file:
        return file.read(1, masked=True).astype(float).filled(np.nan) * file.scales[0] + file.offsets[0]


def imported(*paths):
    files = [{"name": path.name} for path in paths]
    bpy.ops.wave_scene.import_heightmap(directory=str(paths[0].parent), files=files)
    return bpy.context.object


@pytest.mark.parametrize(
    ("crs", "unit", "across", "up"),
    [
        ("EPSG:2263+6360", None, SURVEY_FOOT, SURVEY_FOOT),
        ("EPSG:26913+6360", None, 1, SURVEY_FOOT),
        ("EPSG:2263+5703", None, SURVEY_FOOT, 1),
        ("EPSG:2222+8228", None, 0.3048, 0.3048),
        ("EPSG:26913", "US survey foot", 1, SURVEY_FOOT),
        ("EPSG:26913", "ft", 1, 0.3048),
        ("EPSG:2263", "metre", SURVEY_FOOT, 1),
    ],
)
def test_units(tmp_path, crs, unit, across, up):
    found = [
        ours(write(tmp_path / "a.tif", crs=crs, edit=unit and (lambda file: setattr(file, "units", [unit]))))
    ]
    if not unit:
        for version in ("WKT1_GDAL", "WKT1_ESRI", "WKT2_2019"):
            write(tmp_path / "a.asc", driver="AAIGrid")
            (tmp_path / "a.prj").write_text(rasterio.CRS.from_string(crs).to_wkt(version=version))
            found.append(ours(tmp_path / "a.asc"))
    for raster in found:
        assert raster.cell == pytest.approx((10 * across,) * 2, rel=1e-7)
        np.testing.assert_allclose(raster.values, HILL * up, rtol=3e-7)


def test_web_mercator_is_at_its_size_on_the_ground(tmp_path):
    # At 60° north the map is twice as large as the ground.
    for name, driver in (("a.asc", "AAIGrid"), ("a.tif", "GTiff")):
        path = write(tmp_path / name, crs="EPSG:3857", north=8_400_038, driver=driver)
        assert ours(path).cell == pytest.approx((5, 5), rel=1e-4)


MASK = (ROW > 9) | (COLUMN > 19)


def with_alpha(file):
    file.colorinterp = [rasterio.enums.ColorInterp.gray, rasterio.enums.ColorInterp.alpha]
    file.write(MASK.astype(file.dtypes[0]) * 255, 2)


def scaled(file):
    file.scales, file.offsets = [0.1], [-50]


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("f4", {"edit": lambda file: file.write_mask(MASK)}),
        ("u2", {"edit": with_alpha, "count": 2, "alpha": "YES"}),
        ("u1", {"edit": with_alpha, "count": 2, "alpha": "YES", "compress": "lzw"}),
        ("i2", {"edit": scaled}),
        ("u2", {"edit": scaled, "crs": "EPSG:32633+5703"}),
        ("u2", {"profile": "BASELINE", "tfw": "YES"}),
        ("i2", {"driver": "EHdr", "nodata": 200}),
        ("f4", {"driver": "EHdr"}),
    ],
)
@pytest.mark.parametrize("is_inside", [False, True])
def test_masks_scales_and_side_files(tmp_path, dtype, options, is_inside):
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=is_inside):
        path = write(
            tmp_path / ("a.bil" if "driver" in options else "a.tif"), (HILL % 256).astype(dtype), **options
        )
    raster = ours(path)
    assert raster.is_elevation and raster.cell == pytest.approx((10, 10))
    np.testing.assert_allclose(raster.values, gdals(path), atol=1e-4)


@pytest.mark.parametrize("layout", [{"tiled": True, "blockxsize": 16, "blockysize": 16}, {"blockysize": 8}])
@pytest.mark.parametrize(("dtype", "nodata"), [("f4", -9999), ("f8", None), ("i2", -1)])
def test_sparse_files(tmp_path, layout, dtype, nodata):
    heights = np.where(ROW < 16, nodata or 0, HILL).astype(dtype)
    path = write(tmp_path / "a.tif", heights, nodata=nodata, sparse_ok=True, compress="lzw", **layout)
    np.testing.assert_array_equal(ours(path).values, gdals(path))


def test_a_float_grid_with_its_header(tmp_path):
    HILL.astype("<f4").tofile(tmp_path / "a.flt")
    header = "ncols 80\r\nnrows 60\r\nxllcorner 100\r\nyllcorner 50\r\ncellsize 2\r\nNODATA_value 200\r\n"
    (tmp_path / "A.HDR").write_text(header + "byteorder LSBFIRST\r\n")
    raster = ours(tmp_path / "a.flt")
    np.testing.assert_array_equal(raster.values, np.where(HILL == 200, np.nan, HILL))
    assert raster.place.transform.tolist() == [[2, 0, 101], [0, -2, 169]]


@pytest.mark.parametrize("angle", [30, -100, 180])
def test_a_turned_grid_lies_as_on_the_map(scene, tmp_path, angle):
    transform = (
        rasterio.Affine.translation(5e5, 5e6)
        * rasterio.Affine.rotation(angle)
        * rasterio.Affine.scale(10, -10)
    )
    terrain = imported(write(tmp_path / "a.tif", transform=transform))
    places = np.transpose(transform * (COLUMN[1:-1, 1:-1].ravel() + 0.5, ROW[1:-1, 1:-1].ravel() + 0.5))
    found = terrain.wave_scene.ground_height(places - transform * (40, 30))
    np.testing.assert_allclose(found, HILL[1:-1, 1:-1].ravel(), atol=0.01)


QUARTERS = [(slice(top, top + 30), slice(left, left + 40)) for top in (0, 30) for left in (0, 40)]


@pytest.mark.parametrize("order", [None, (0, 1, 2, 3), (3, 0, 2, 1)])
@pytest.mark.parametrize(
    ("crs", "west", "north", "cell"), [("EPSG:32633", 5e5, 5e6, 10), ("EPSG:4326", 7, 47, 1e-4)]
)
def test_tiles_make_one_land_with_no_gap(scene, tmp_path, order, crs, west, north, cell):
    whole = imported(write(tmp_path / "whole.tif", HILL, crs, west, north, cell))
    expected = world_points(whole)
    bpy.data.objects.remove(whole)
    paths = [
        write(
            tmp_path / f"{index}.tif",
            HILL[rows, columns],
            crs,
            west + columns.start * cell,
            north - rows.start * cell,
            cell,
        )
        for index, (rows, columns) in enumerate(QUARTERS)
    ]
    terrains = [imported(paths[index]) for index in order] if order else [imported(*paths)]
    corner = np.concatenate([world_points(terrain) for terrain in terrains])[:, :2].min(axis=0)
    grid = (expected[:, :2] - expected[:, :2].min(axis=0) + corner).reshape(60, 80, 2)

    def heights(points):
        return np.fmax.reduce(
            [terrain.wave_scene.ground_height(points.reshape(-1, 2)) for terrain in terrains]
        )

    errors = np.sort(np.abs(heights(grid[1:-1, 1:-1]) - HILL[::-1][1:-1, 1:-1].ravel()))
    # A tile that closes a corner before the fourth has come must extrapolate that one sample.
    assert errors[-2] < 0.05
    assert errors[-1] < (3.05 if order == (3, 0, 2, 1) else 0.05)
    assert np.isfinite(heights((grid[1:, 1:] + grid[:-1, :-1]) / 2)).all()


def test_a_file_that_is_imported_again_goes_to_the_cursor(scene, tmp_path):
    imported(write(tmp_path / "a.tif"))
    scene.cursor.location.x = 5000
    assert world_points(imported(tmp_path / "a.tif"))[:, 0].mean() == pytest.approx(5000, abs=0.01)


def test_a_lone_spike_is_reported(tmp_path):
    heights = np.where((ROW == 30) & (COLUMN == 40), 8000, HILL).astype("f4")
    assert (
        "row 31, column 41 is 8,000 m"
        in read_heightmap(write(tmp_path / "a.tif", heights), ImportOptions(), images.decode)[1][0]
    )
    assert not read_heightmap(write(tmp_path / "a.tif"), ImportOptions(), images.decode)[1]


@pytest.mark.parametrize(("dtype", "copies"), [("<u2", 1), (">u2", 1), ("u1", 3)])
def test_a_raw_with_alpha(tmp_path, dtype, copies):
    full = np.iinfo(dtype).max
    grey = np.round(HILL[:, :60] / 400 * full)
    np.dstack([*[grey] * copies, np.full_like(grey, full)]).astype(dtype).tofile(tmp_path / "a.raw")
    np.testing.assert_allclose(ours(tmp_path / "a.raw").values, grey / full, atol=1e-6)


def test_a_scale_in_the_z_tags(tmp_path):
    path = write(tmp_path / "a.tif", HILL.astype("u2"), crs="EPSG:32633+5703")
    with tiff_pixels.library().TiffFile(path, mode="r+") as file:
        file.pages.first.tags["ModelPixelScaleTag"].overwrite((10.0, 10.0, 0.25))
    assert gdals(path).max() == HILL.max() / 4
    np.testing.assert_allclose(ours(path).values, gdals(path), atol=1e-4)
