"""Detection as a job, and the layer that it fills."""

import numpy as np
import pyogrio
import pytest
import shapely
from django.db.models import Q
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS

from buildings.formats.read import read_footprints
from buildings.formats.write import FORMATS
from buildings.models import Building, Layer
from core.crs import WGS84, reproject
from core.jobs import child, supervisor
from core.models import Job
from core.progress import silent
from imagery import detecting
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, load_detector
from imagery.detection.survey import Survey
from imagery.detection.windows import WINDOWS_AT_ONCE
from imagery.rasters.mosaic import open_mosaic
from tests import scenes, town
from tests.buildings.test_tiles import address
from tests.imagery import blocks
from tests.installed import eaves


@pytest.fixture
def collection(collect, orthophoto):
    return collect(orthophoto, date="2026-05-31", attribution="Flown by Test")


@pytest.fixture
def detect(api, finish, collection, bright):
    def detect(**order):
        job = finish(api.post(f"{collection}detect/", {"detector": bright, **order}))
        assert job["state"] == "succeeded", job
        return f"/api/layers/{job['result']['layer']}/"

    return detect


def steps(count):
    for _ in range(count):
        child.execute(supervisor._claim(Q()), silent)


def in_degrees(*box):
    return reproject(np.array([shapely.box(*box)]), CRS(town.CRS), WGS84)[0].wkt


def facts(outlines, confidences):
    return sorted(zip(shapely.to_wkt(outlines, 4), confidences, strict=True))


def stored():
    rows = Building.objects.values_list("source_geometry", "detection_confidence")
    return facts([shapely.from_wkb(bytes(row[0])) for row in rows], [row[1] for row in rows])


def surveyed(path, *folder):
    found = Survey(open_mosaic([path]), load_detector(*folder)).run()
    return facts(found.outlines, found.confidences)


def test_a_detection_is_a_classified_layer_with_the_buildings_of_a_survey(
    api, detect, orthophoto, settings
):
    address = detect()
    assert stored() == surveyed(orthophoto, settings.MODELS_DIR / "bright")
    layer = api.get(address).data
    assert (layer["name"], layer["file"]) == ("Buildings in ortho", None)
    assert (layer["building_count"], layer["credits"]) == (blocks.SURE, "Flown by Test")
    told = {
        "version": "bright-1",
        "date": "2026-05-31",
        "min_confidence": DEFAULT_MIN_CONFIDENCE,
        "complete": True,
    }
    assert told.items() <= layer["detection"].items()
    rows = api.get(f"{address}buildings/", {"min_confidence": 0}).data["results"]
    assert [row["source_id"] for row in rows] == [str(n + 1) for n in range(blocks.ALL)]
    assert all(row["use"] and row["shape"] for row in rows)
    history = api.get(f"{address}history/").data["results"]
    assert [change["action"] for change in history] == ["classified", "detected"]


def test_buildings_land_chunk_by_chunk_and_a_retry_finds_the_rest(
    api, finish, collection, bright, orthophoto, settings
):
    job = api.post(f"{collection}detect/", {"detector": bright}).data
    layer = f"/api/layers/{job['layer']}/"
    steps(4)
    api.post(f"/api/jobs/{job['id']}/cancel/")
    part, first = api.get(layer).data, set(Building.objects.values_list("id", flat=True))
    assert 0 < part["building_count"] < blocks.SURE
    assert (part["revision"], part["detection"]["complete"]) == (4, False)

    api.post(f"/api/jobs/{part['detection']['job']}/retry/")
    finish()
    assert stored() == surveyed(orthophoto, settings.MODELS_DIR / "bright")
    assert first < set(Building.objects.values_list("id", flat=True))
    assert api.get(layer).data["detection"]["complete"]


def test_confidence_filters_counts_search_and_downloads(api, detect, download):
    layer = detect()
    for query, count in (({}, blocks.SURE), ({"min_confidence": 0.1}, blocks.ALL)):
        assert api.get(f"{layer}summary/", query).data["total"] == count
        assert api.get(f"{layer}buildings/", query).data["count"] == count
        assert len(town.read(download(layer, **query))[0]) == count
    faint = {"search": Building.objects.filter(detection_confidence__lt=0.5).last().source_id}
    assert (
        api.get(f"{layer}buildings/", faint | {"min_confidence": 0}).data["count"]
        > (api.get(f"{layer}buildings/", faint).data["count"])
    )
    assert api.get(f"{layer}summary/", {"min_confidence": 2}).status_code == 400


def test_every_format_has_the_confidence_and_the_imagerys_crs(detect, download):
    layer = detect()
    for format in FORMATS:
        found = read_footprints(download(layer, format=format))
        confidences = found.attributes["confidence"].to_numpy().astype(float)
        assert (len(confidences), confidences.min() >= 0.5) == (blocks.SURE, True)
        assert format == "geojson" or found.crs == CRS(town.CRS)


@pytest.mark.parametrize("zoom", [11, 13])
def test_tiles_carry_every_building_with_its_confidence(api, detect, tmp_path, zoom):
    z, x, y = address(zoom, *blocks.CENTRE)
    path = tmp_path / f"{z}-{x}-{y}.pbf"
    path.write_bytes(api.get(f"{detect()}tiles/{z}/{x}/{y}.mvt").content)
    rows = pyogrio.read_arrow(path)[1].to_pylist()
    assert sum(row.get("buildings", 1) for row in rows) == blocks.ALL
    assert {row["detection_confidence"] >= 0.5 for row in rows} == {True, False}


def test_an_area_limits_the_estimate_and_the_buildings(api, collection, detect, bright):
    west, north = blocks.WEST, blocks.NORTH
    area = in_degrees(west - 500, north - 80, west + 110, north + 500)
    estimate = api.post(f"{collection}estimate/", {"area": area, "detector": bright}).data
    assert estimate["square_km"] == pytest.approx(0.08 * 0.11, rel=0.02)
    assert estimate["seconds"] > 0
    detect(area=area)
    assert Building.objects.count() == 6


def test_what_cannot_work_is_refused_before_there_is_a_layer(api, collection):
    for order, message in (
        ({"area": shapely.box(0, 0, 1, 1).wkt}, "outside the imagery"),
        ({"detector": "models/none"}, "There is no detector"),
    ):
        assert message in api.post(f"{collection}detect/", order).data["detail"]
    assert not Layer.objects.exists()


def test_empty_ground_gives_an_empty_layer_and_says_so(api, collect, finish, bright, tmp_path):
    collection = collect(blocks.write_sheet(tmp_path / "fields.tif", outlines=[]))
    job = finish(api.post(f"{collection}detect/", {"detector": bright}))
    assert (job["state"], job["message"][:18]) == ("succeeded", "Found no buildings")
    layer = f"/api/layers/{job['result']['layer']}/"
    assert api.get(f"{layer}summary/").data["total"] == 0
    assert not Job.objects.filter(state="failed").exists()
    assert "no buildings" in finish(api.post(f"{layer}classify/"))["error"]


def test_a_detection_takes_context_from_an_extract(api, load, helsinki, detect):
    extract = api.get(load(helsinki)).data
    assert api.get(detect()).data["context"] == extract["id"]


def test_a_job_stops_if_its_layer_is_deleted_or_its_detector_replaced(
    api, finish, collection, bright, settings
):
    deleted, replaced = (api.post(f"{collection}detect/", {"detector": bright}).data for _ in "ab")
    steps(3)
    api.delete(f"/api/layers/{deleted['layer']}/")
    blocks.write_detector(settings.MODELS_DIR / "bright", version="bright-2")
    finish()
    assert "layer has been deleted" in Job.objects.get(pk=deleted["id"]).error
    assert "has been replaced" in Job.objects.get(pk=replaced["id"]).error


@pytest.mark.parametrize(("cuda", "queue"), [(True, "gpu"), (False, "cpu")])
def test_chunks_go_to_the_gpu_where_there_is_one(api, collection, monkeypatch, cuda, queue):
    monkeypatch.setattr(detecting, "has_cuda", lambda: cuda)
    api.post(f"{collection}detect/")
    steps(1)
    assert {chunk.queue for chunk in Job.objects.active().exclude(whole=None)} == {queue}


def test_only_detectors_are_listed(api, bright, settings):
    (settings.MODELS_DIR / "not a model").mkdir()
    listed = api.get("/api/detectors/").data
    assert [(each["id"], each["shipped"]) for each in listed] == [
        ("shipped", True),
        (bright, False),
    ]
    assert listed[1]["card"]["version"] == "bright-1"


@given(st.integers(1, 500), st.integers(0, 100))
def test_batches_hold_each_window_once_and_start_small(count, largest):
    batches = list(detecting.growing_batches(range(count), largest))
    assert [window for batch in batches for window in batch] == list(range(count))
    assert len(batches[0]) <= WINDOWS_AT_ONCE
    assert max(map(len, batches)) <= max(largest, WINDOWS_AT_ONCE)


@pytest.mark.slow
def test_import_detects_in_real_processes_what_a_survey_finds(tmp_path):
    scene, data_dir = tmp_path / "suburb.tif", tmp_path / "data"
    scenes.write_scene(scene)
    imported = eaves("import", scene, "--date=2026-05-31", "--detect", data_dir=data_dir)
    assert imported.stdout == "imagery 1\tsuburb\n1\tBuildings in suburb\n", imported.stderr
    eaves("export", 1, "-o", tmp_path / "all.gpkg", "--min-confidence=0", data_dir=data_dir)
    rows, outlines, _ = town.read(tmp_path / "all.gpkg")
    assert facts(outlines, [row["confidence"] for row in rows]) == surveyed(scene)
