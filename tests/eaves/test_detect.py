"""`detect`, `train detector` and `evaluate detector`, run as a user runs them."""

import json

import cv2
import numpy as np
import pyarrow as pa
import pytest
import shapely
from pyproj import CRS

from buildings.formats.read import read_footprints
from buildings.formats.write import write_layer
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, SHIPPED, load_detector
from imagery.detection.rendering.town import SUBURB, render
from imagery.detection.scores import tally
from tests import scenes
from tests.installed import eaves

TARGET_F1 = 0.65


@pytest.fixture
def scene(tmp_path):
    return tmp_path / "scene.tif", scenes.write_scene(tmp_path / "scene.tif")


def write_outlines(path, outlines):
    write_layer(path, pa.table({"n": range(len(outlines))}), np.array(outlines), CRS(scenes.CRS))
    return path


def table(result):
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in result.stdout.splitlines()
    )
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def test_buildings_are_detected_with_no_database_django_or_torch(scene, tmp_path):
    image, truth = scene
    result = eaves("detect", image, "-o", tmp_path / "out.gpkg", PYTHONPROFILEIMPORTTIME="1")
    assert (result.returncode, result.stdout) == (0, "")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"django", "torch", "lightgbm"}

    found = read_footprints(tmp_path / "out.gpkg")
    assert found.crs == scenes.CRS
    assert tally(truth, found.geometry).f1 > TARGET_F1
    assert all(DEFAULT_MIN_CONFIDENCE <= c <= 1 for c in found.attributes["confidence"].to_pylist())


def test_an_area_limits_the_search(scene, tmp_path):
    image, truth = scene
    west, south, east, north = shapely.total_bounds(truth)
    half = shapely.box(west - 50_000, south - 1000, east + 50_000, (south + north) / 2)
    area = write_outlines(tmp_path / "area.gpkg", [half])
    eaves("detect", image, "-o", tmp_path / "out.fgb", "--area", area)
    found = read_footprints(tmp_path / "out.fgb").geometry
    assert half.intersects(found).all()
    assert len(found) == pytest.approx(half.contains(shapely.centroid(truth)).sum(), rel=0.3)


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "fgb", "parquet", "csv", "zip"])
def test_a_meadow_gives_an_empty_file(tmp_path, suffix):
    scenes.write_meadow(tmp_path / "meadow.tif")
    result = eaves("detect", tmp_path / "meadow.tif", "-o", tmp_path / f"out.{suffix}")
    assert result.returncode == 0
    assert "Found no buildings" in result.stderr
    assert (tmp_path / f"out.{suffix}").exists()


def test_a_picture_with_no_place_is_refused_in_one_line(tmp_path):
    cv2.imwrite(tmp_path / "photo.jpg", render(np.random.default_rng(0), 128, SUBURB).pixels)
    result = eaves("detect", tmp_path / "photo.jpg", "-o", tmp_path / "out.gpkg")
    assert result.returncode == 1
    (message,) = result.stderr.splitlines()
    assert "georeferenc" in message
    assert not (tmp_path / "out.gpkg").exists()


@pytest.mark.parametrize(
    ("output", "cause"), [("scene.shp", "scene.prj"), ("scene.prj/out.gpkg", "Cannot write")]
)
def test_a_harmful_or_hopeless_output_is_refused_before_the_search(scene, tmp_path, output, cause):
    (tmp_path / "scene.prj").write_text(wkt := CRS(scenes.CRS).to_wkt())
    result = eaves("detect", scene[0], "-o", tmp_path / output)
    (message,) = result.stderr.splitlines()
    assert cause in message
    assert (tmp_path / "scene.prj").read_text() == wkt


def test_a_detector_is_scored_on_a_scene(scene, tmp_path):
    image, truth = scene
    outlines = write_outlines(tmp_path / "truth.gpkg", truth)
    row = table(eaves("evaluate", "detector", "--images", image, "--buildings", outlines))[
        image.name
    ]
    assert int(row["buildings"]) == (shapely.area(truth) >= 10).sum()
    assert float(row["object F1"]) > TARGET_F1
    assert float(row["pixel IoU"]) > 2 * float(row["trivial IoU"])


def test_training_learns_only_from_open_tiles_and_writes_a_detector(tmp_path):
    rows = ["source,split,image,mask,metres_per_pixel,bands,licence_class"]
    kinds = [
        ("free", "train", "open"),
        ("closed", "train", "unknown"),
        ("closed", "test", "unknown"),
    ]
    for seed, (source, split, licence) in enumerate(kinds):
        town = render(np.random.default_rng(seed), 400, SUBURB)
        cv2.imwrite(tmp_path / f"{seed}.jpg", town.pixels[..., ::-1])
        cv2.imwrite(tmp_path / f"{seed}.png", town.labels.astype(np.uint16))
        rows.append(f"{source},{split},{seed}.jpg,{seed}.png,0.25,RGB,{licence}")
    (tmp_path / "tiles.csv").write_text("\n".join(rows))

    model = tmp_path / "model"
    flags = ["--minutes=0.05", "--weights", SHIPPED, "--average", "--credit=A city", "-o", model]
    assert eaves("train", "detector", tmp_path, *flags).returncode == 0
    card, shipped = load_detector(model).card, load_detector().card
    assert "1 tiles of free," in card.data
    assert card.version != shipped.version
    assert card.credits == [*shipped.credits, "A city"]
    assert card.scores["closed test"]["object F1"] > 0.4

    scored = table(eaves("evaluate", "detector", tmp_path, "--model", model))
    assert json.loads(scored["closed test"]["object F1"]) == card.scores["closed test"]["object F1"]


def test_the_shipped_detector_is_small():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 15e6
