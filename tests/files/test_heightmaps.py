import csv
import gzip
import json
import zipfile

import bpy
import numpy as np
import pytest
import tifffile
from helpers import add, attribute, world_points
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from wave_scene.blender.lib import images
from wave_scene.blender.parts.terrain import material
from wave_scene.core.errors import WaveSceneError
from wave_scene.core.terrain import voids
from wave_scene.files.heightmaps.raster import ImportOptions
from wave_scene.files.heightmaps.reading import read_heightmap, read_raster
from wave_scene.files.heightmaps.systems import degrees_to_metres

ROW, COLUMN = np.indices((20, 30))
HILL = np.round(60 + 40 * np.sin(ROW / 5) * np.cos(COLUMN / 7) + COLUMN / 2)


def read(path, **options):
    """Heights with the northern row first, the cell, and the notes."""
    field, notes = read_heightmap(path, ImportOptions(**options), images.decode)
    return field.heights[::-1], field.cell, " ".join(notes)


def imported(path, **options):
    bpy.ops.wave_scene.import_heightmap(filepath=str(path), **options)
    return bpy.context.object


def geotags(cell=(10.0, 10.0), top=0.0, nodata=None, keys=((1024, 1),)):
    directory = [1, 1, 0, len(keys), *(number for key, value in keys for number in (key, 0, 1, value))]
    tags = [
        (33550, "d", 3, (*cell, 0)),
        (33922, "d", 6, (0, 0, 0, 0, top, 0)),
        (34735, "H", len(directory), directory),
    ]
    return tags + ([(42113, "s", 0, nodata)] if nodata else [])


def table(values, separator=","):
    return "".join(separator.join(f"{value:.10g}" for value in row) + "\n" for row in values)


def asc(values=HILL, header="xllcorner 5000\nyllcorner 7000\ncellsize 10\nNODATA_value -1\n"):
    return f"ncols {values.shape[1]}\nnrows {len(values)}\n{header}{table(values, ' ')}"


POINTS = np.stack([500_000 + 10 * COLUMN, 4_000_000 - 10 * ROW, HILL], axis=-1).reshape(-1, 3)


def test_public_files_match_their_true_values(shared):
    with (shared / "heightmaps/SOURCES.tsv").open() as sources:
        rows = list(csv.DictReader(sources, delimiter="\t"))
    assert len(rows) >= 12
    for row in rows:
        raster = read_raster(shared / "heightmaps" / row["file"], ImportOptions(), images.decode)
        full = 65535 if "16" in row["format"] else 255 if "8-bit" in row["format"] else 1
        values = raster.values * (1.0 if raster.is_elevation else np.float64(full))
        mean = float(row["notes"].split("mean ")[1].split(";")[0])
        top_left = np.nan if row["top_left"] == "nodata" else float(row["top_left"])
        assert values.shape == (int(row["height"]), int(row["width"])), row["file"]
        assert np.isnan(values).sum() == int(row["nodata_count"]), row["file"]
        np.testing.assert_allclose(
            [np.nanmin(values), np.nanmax(values), np.nanmean(values, dtype=float), values[0, 0]],
            [float(row["true_min"]), float(row["true_max"]), mean, top_left],
            rtol=1e-6,
            err_msg=row["file"],
        )


@pytest.mark.parametrize(
    ("name", "low", "high", "known", "cell"),
    [
        ("terra_elev_int16_lzw_nodata.tif", 141, 547, 95 * 90 - 3942, (599.7, 926.9)),
        ("gazebo_unfinished_f32_undeclared_voids.tif", -10, 1909, 33 * 33 - 282, (2681.8, 3366.1)),
        ("landlab_hugo_site.asc", 1660, 1711, 76 * 55 - 2028, (10, 10)),
    ],
)
def test_public_files_import_at_true_size(scene, shared, name, low, high, known, cell):
    points = world_points(imported(shared / "heightmaps" / name))
    assert (points[:, 2].min(), points[:, 2].max()) == (low, high)
    assert len(points) >= known
    assert [np.diff(np.unique(points[:, axis])).min() for axis in range(2)] == pytest.approx(cell, rel=1e-3)


def test_an_import_is_north_up_with_a_vertex_a_sample_and_can_be_scaled(scene, tmp_path):
    (tmp_path / "hill.asc").write_text(asc())
    scene.cursor.location = (0, 0, 50)
    terrain = imported(tmp_path / "hill.asc")
    expected = np.stack([10 * COLUMN - 145, 95 - 10 * ROW, HILL], axis=-1)[::-1].reshape(-1, 3)
    np.testing.assert_array_equal(world_points(terrain), expected)
    terrain.wave_scene.terrain.height *= 2
    np.testing.assert_array_equal(world_points(terrain), expected * (1, 1, 2))


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"compression": "zlib", "tile": (16, 16), "byteorder": ">"},
        {"bigtiff": True, "compression": "lzma"},
    ],
)
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
def test_geotiff_of_any_number_type(tmp_path, dtype, layout):
    heights = HILL if dtype[0] == "u" else HILL - 70
    predictor = "compression" in layout and dtype[0] != "f" and dtype[1] != "8"
    tifffile.imwrite(
        tmp_path / "a.tif", heights.astype(dtype), extratags=geotags(), predictor=predictor, **layout
    )
    found, cell, _ = read(tmp_path / "a.tif")
    np.testing.assert_array_equal(found, heights)
    assert cell == (10, 10)


@pytest.mark.parametrize("predictor", [2, 3])
def test_predicted_float64_tiff(tmp_path, predictor):
    """tifffile cannot write these by itself, so the differences are taken here."""
    heights = HILL + 0.25
    if predictor == 2:
        stored = np.diff(heights.view("u8"), axis=1, prepend=np.uint64(0))
    else:
        planes = heights.astype(">f8").view("u1").reshape(20, 30, 8).swapaxes(1, 2).reshape(20, -1)
        stored = np.diff(planes, axis=1, prepend=np.uint8(0))
    tags = [*geotags(), (316, "H", 1, predictor)]
    tifffile.imwrite(tmp_path / "a.tif", stored.view("f8"), compression="zlib", extratags=tags)
    data = (tmp_path / "a.tif").read_bytes()
    (tmp_path / "a.tif").write_bytes(data.replace(b"\x3c\x01\x03\x00", b"\x3d\x01\x03\x00", 1))
    np.testing.assert_array_equal(read(tmp_path / "a.tif")[0], heights)


@pytest.mark.parametrize(
    ("tags", "cell", "heights"),
    [
        (geotags((0.001, 0.001), 60.01, keys=((1024, 2),)), (55.8, 111.41), HILL),
        (geotags((10.0, -10.0)), (10, 10), HILL[::-1]),
        (geotags(keys=((1024, 1), (3076, 9002))), (3.048, 3.048), HILL * 0.3048),
        (geotags(keys=((1024, 1), (3076, 9002), (4099, 9001))), (3.048, 3.048), HILL),
        (geotags(top=8399838.0, keys=((1024, 1), (3072, 3857))), (5, 5), HILL),
        (
            [*geotags(), (42112, "s", 0, '<GDALMetadata><Item role="scale">0.5</Item></GDALMetadata>')],
            (10, 10),
            HILL / 2,
        ),
        ([(34264, "d", 16, (4, 0, 0, 0, 0, -2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1))], (4, 2), HILL),
    ],
)
def test_geotiff_units(tmp_path, tags, cell, heights):
    tifffile.imwrite(tmp_path / "a.tif", HILL.astype("i2"), extratags=tags)
    found, found_cell, _ = read(tmp_path / "a.tif")
    np.testing.assert_allclose(found, heights, rtol=1e-6)
    assert found_cell == pytest.approx(cell, rel=1e-3)


def test_inner_voids_are_filled_and_the_outside_is_cut_away(tmp_path):
    plane = 100.0 + 2 * COLUMN + ROW
    outside, inner = ROW + COLUMN < 8, (abs(ROW - 10) < 3) & (abs(COLUMN - 15) < 3)
    tifffile.imwrite(
        tmp_path / "a.tif",
        np.where(outside, 7, np.where(inner, -9999, plane)).astype("f4"),
        extratags=geotags(nodata="7"),
    )
    found, _, notes = read(tmp_path / "a.tif")
    np.testing.assert_array_equal(np.isnan(found), outside)
    np.testing.assert_allclose(found[~outside], plane[~outside], atol=1)
    assert "filled 25 and cut away 36" in notes


@given(st.integers(0, 999), st.integers(2, 40), st.integers(2, 40), st.floats(0, 0.95))
def test_mending_keeps_known_heights_and_makes_no_spike(seed, rows, columns, share):
    random = np.random.default_rng(seed)
    heights = random.uniform(10, 20, (rows, columns)).astype("f4")
    missing = random.random(heights.shape) < share
    missing[0, 0] = False
    mended = voids.mended(np.where(missing, np.float32("nan"), heights))
    np.testing.assert_array_equal(mended[~missing], heights[~missing])
    assert np.nanmin(mended) >= 10 and np.nanmax(mended) <= 20


@pytest.mark.parametrize("suffix", ["png", "bmp", "tif", "jpg"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_pictures(tmp_path, suffix, mode):
    Image.fromarray(HILL.astype("u1")).convert(mode).save(
        tmp_path / f"a.{suffix}", **({"quality": 98} if suffix == "jpg" else {})
    )
    np.testing.assert_allclose(
        read(tmp_path / f"a.{suffix}", height=255)[0], HILL, atol=2.01 if suffix == "jpg" else 1e-4
    )


@pytest.mark.parametrize("number", [(HILL * 7.3 + 10000) * 10, (HILL * 7.3 + 32768) * 256])
def test_colour_codes_are_told_apart(tmp_path, number):
    digits = np.rint(number).astype(int)[..., None] >> (16, 8, 0) & 255
    Image.fromarray(digits.astype("u1")).save(tmp_path / "a.png")
    np.testing.assert_allclose(read(tmp_path / "a.png")[0], HILL * 7.3, atol=0.003)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("a.r16", "<u2"),
        ("a.r16", ">u2"),
        ("a.raw", "<u2"),
        ("a.raw", "u1"),
        ("a.raw", "<f4"),
        ("a.r32", "<f4"),
        ("a.R32", ">f4"),
    ],
)
def test_raw_types_are_told_apart(tmp_path, name, dtype):
    square = HILL[:, :20] * (1 if dtype == "u1" else 301.0)
    square.astype(dtype).tofile(tmp_path / name)
    np.testing.assert_allclose(
        read(tmp_path / name, height=255 if dtype == "u1" else 65535)[0], square, rtol=1e-6
    )


@pytest.mark.parametrize(
    ("name", "rows", "columns"), [("a.r16", 20, 30), ("a.raw", 32, 64), ("a.r16", 32, 128)]
)
def test_a_raw_that_is_not_square_asks_for_its_width(tmp_path, name, rows, columns):
    row, column = np.indices((rows, columns))
    samples = (30000 + 20000 * np.sin(column / 13) + 90 * row).astype("<u2")
    samples.tofile(tmp_path / name)
    with pytest.raises(WaveSceneError, match="Set Raw Width"):
        read(tmp_path / name)
    np.testing.assert_allclose(read(tmp_path / name, raw_width=columns, height=65535)[0], samples, rtol=1e-6)


def test_hgt_plain_and_packed(tmp_path):
    samples = HILL[:, :20].astype(">i2")
    samples[0, 0] = -32768
    (tmp_path / "S61W002.hgt").write_bytes(samples.tobytes())
    (tmp_path / "S61W002.hgt.gz").write_bytes(gzip.compress(samples.tobytes()))
    with zipfile.ZipFile(tmp_path / "tile.zip", "w") as archive:
        archive.writestr("../folder/S61W002.hgt", samples.tobytes())
    for name in ("S61W002.hgt", "S61W002.hgt.gz", "tile.zip"):
        found, cell, _ = read(tmp_path / name)
        np.testing.assert_array_equal(found[1:], samples[1:])
        assert found[0, 0] == pytest.approx(60, abs=8)
        assert cell == pytest.approx((54_950 / 19, 111_420 / 19), rel=1e-3)


INDEXED = "," + table([range(30)]) + table(np.hstack([ROW[:, :1], HILL]))


@pytest.mark.parametrize(
    ("name", "text", "cell"),
    [
        ("a.asc", "\ufeff" + asc().upper().replace("\n", "\r\n"), (10, 10)),
        ("a.asc", asc(header="xllcenter 0\nyllcenter 0\ndx 2,5\ndy 4\n"), (2.5, 4)),
        (
            "a.asc",
            asc(header="xllcorner 8\nyllcorner 45.99\ncellsize 0.001\n"),
            degrees_to_metres((0.001, 0.001), 46),
        ),
        ("a.xyz", table(POINTS, " "), (10, 10)),
        ("a.xyz", "X Y Z\n" + table(np.random.default_rng(0).permutation(POINTS), "  "), (10, 10)),
        ("a.csv", table(POINTS), (10, 10)),
        (
            "a.csv",
            "Survey\n\nid;Elevation (m);Northing;Easting\n"
            + "".join(f"P1;{line},0\n" for line in table(POINTS[:, ::-1], ";").split()),
            (10, 10),
        ),
        ("a.csv", table(HILL), None),
        ("a.csv", table(HILL).replace("\n", ",\n") + ",,,\n", None),
        ("a.csv", INDEXED, None),
        ("a.csv", table([range(30)]) + table(HILL), None),
        (
            "a.csv",
            '""'
            + ',"V"' * 30
            + "\n"
            + "".join(f'"{n + 1}",{line}\n' for n, line in enumerate(table(HILL).split())),
            None,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 6 else "",
)
def test_text_formats(tmp_path, name, text, cell):
    (tmp_path / name).write_bytes(text.encode())
    found, found_cell, notes = read(tmp_path / name)
    np.testing.assert_array_equal(found, HILL)
    assert found_cell == pytest.approx(cell) if cell else "states no size" in notes


def test_a_long_narrow_table_is_not_guessed_at(tmp_path):
    (tmp_path / "a.csv").write_text(table(np.hstack([POINTS, POINTS[:, :1]])))
    with pytest.raises(WaveSceneError, match="set Table"):
        read(tmp_path / "a.csv")
    np.testing.assert_array_equal(read(tmp_path / "a.csv", table="POINTS")[0], HILL)


def test_scattered_points_are_gridded(tmp_path):
    x, y = np.random.default_rng(1).uniform(0, 300, (2, 2000))
    (tmp_path / "a.xyz").write_text(table(np.stack([x, y, y / 3], axis=1), " "))
    found, _, notes = read(tmp_path / "a.xyz")
    assert np.abs(found - np.linspace(100, 0, len(found))[:, None]).max() < 4
    assert "scattered" in notes


def test_a_large_file_is_resampled_and_one_past_the_limit_refused(tmp_path):
    (tmp_path / "a.asc").write_text(asc())
    found, cell, notes = read(tmp_path / "a.asc", resolution=10)
    assert "Resampled from 30 × 20 to 12 × 8" in notes
    assert (cell[0] * 11, cell[1] * 7, found[-1, -1]) == pytest.approx((290, 190, HILL[-1, -1]))
    (tmp_path / "a.asc").write_text("ncols 20000\nnrows 20000\ncellsize 1\n1 2")
    with pytest.raises(WaveSceneError, match="over the limit"):
        read(tmp_path / "a.asc")


@pytest.mark.parametrize(
    "suffix", ["png", "jpg", "bmp", "tif", "exr", "r16", "hgt", "zip", "asc", "xyz", "csv"]
)
def test_truncated_empty_and_wrong_files_change_nothing(scene, tmp_path, suffix):
    path = tmp_path / f"N01E001.{suffix}"
    if suffix in ("png", "jpg", "bmp", "tif"):
        Image.fromarray(HILL.astype("u1")).save(path)
    elif suffix == "exr":
        images.encode(path, HILL, 32)
    elif suffix == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("a.asc", asc())
    else:
        texts = {"asc": asc(), "xyz": table(POINTS, " "), "csv": table(HILL)}
        path.write_bytes(texts[suffix].encode() if suffix in texts else HILL[:, :20].astype(">i2").tobytes())
    whole = path.read_bytes()
    read(path)
    for data in (whole[:-60], whole[: len(whole) // 2 + 7], b"", b"<html>Not found</html>\n"):
        path.write_bytes(data)
        with pytest.raises(RuntimeError, match=f"Cannot import 'N01E001.{suffix}'"):
            imported(path)
        assert not [*bpy.data.objects, *bpy.data.meshes, *bpy.data.images]


@pytest.mark.parametrize("suffix", ["png", "r16", "exr"])
def test_export_then_import_returns_the_heights(scene, tmp_path, suffix):
    (tmp_path / "hill.asc").write_text(asc(HILL * 13.37 - 500))
    for terrain in (add("terrain", resolution=65), imported(tmp_path / "hill.asc")):
        terrain.location.z = 12
        bpy.context.view_layer.objects.active = terrain
        before = world_points(terrain)
        bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / f"out.{suffix}"))
        after = world_points(imported(tmp_path / f"out.{suffix}"))
        assert np.abs(after[:, 2] - before[:, 2]).max() <= np.ptp(before[:, 2]) / 65535 * 0.52
        np.testing.assert_allclose(np.ptp(after, axis=0), np.ptp(before, axis=0), rtol=1e-5)


def test_exports_are_what_engines_take(scene, tmp_path):
    terrain = add("terrain", resolution=129)
    heights, types = (
        values.reshape(129, 129)[::-1] for values in (attribute(terrain)[:, 2], attribute(terrain, "type"))
    )
    paint = images.pixels_of(material.type_map_of(terrain))
    paint[-100:] = (0.75, 0.75, 0.75, 1)
    material.type_map_of(terrain).pixels.foreach_set(paint.ravel())
    bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / "a.png"))
    steps = (heights.astype(float) - heights.min()) / np.ptp(heights) * 65535
    assert (tmp_path / "a.png").read_bytes()[24:26] == bytes([16, 0])
    np.testing.assert_allclose(Image.open(tmp_path / "a.png"), steps, atol=0.52)
    written, weights = (np.array(Image.open(tmp_path / f"a_{kind}.png")) / 255 for kind in ("type", "splat"))
    np.testing.assert_allclose(written[14:], types[14:], atol=0.004)
    np.testing.assert_allclose(written[:12], 0.75, atol=0.004)
    np.testing.assert_allclose(weights.sum(axis=-1), 1, atol=0.01)
    terrain.wave_scene.terrain.resolution = 120
    for engine, side in (("UNITY", 129), ("UNREAL", 127)):
        bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / "a.r16"), engine=engine)
        assert (tmp_path / "a.r16").stat().st_size == 2 * side**2


def test_export_spares_a_file_of_the_users(scene, tmp_path):
    add("terrain", resolution=8)
    (tmp_path / "a_type.png").write_text("mine")
    with pytest.raises(RuntimeError, match="would overwrite"):
        bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / "a.png"))
    assert [path.name for path in tmp_path.iterdir()] == ["a_type.png"]


def test_an_export_keeps_a_side_file_that_was_retouched(scene, tmp_path):
    add("terrain", resolution=16)
    bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / "a.png"))
    bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / "a.png"))
    (tmp_path / "a_type.png").write_text("retouched")
    for name in ("a.png", "a.raw"):
        with pytest.raises(RuntimeError, match=r"would overwrite 'a_type\.png'"):
            bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / name))
    assert (tmp_path / "a_type.png").read_text() == "retouched"
    bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / "a.raw"), overwrite=True)
    assert (tmp_path / "a_type.png").read_bytes().startswith(b"\x89PNG")


def test_the_engine_picks_the_format(scene, tmp_path):
    add("terrain", resolution=16)
    for engine, name in (("UNITY", "unity.raw"), ("GODOT", "godot.exr"), ("UNREAL", "unreal.png")):
        bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / engine.lower()), engine=engine)
        assert (tmp_path / name).is_file()
    bpy.ops.wave_scene.export_heightmap(filepath=str(tmp_path / "bare.r16"), engine="UNREAL")
    assert json.loads((tmp_path / "bare.json").read_text()) == {"width": 127, "height": 127, "bbp": 16}
    assert not list(tmp_path.glob(".*"))
