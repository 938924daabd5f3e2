import numpy as np
import pyarrow as pa
import pyogrio
import pytest
import shapely
from django.contrib.gis.geos import GEOSGeometry
from django.db.models import F
from pyproj import CRS
from shapely import affinity, box

from buildings.lookalikes import index, search, vectors
from buildings.lookalikes.models import Signature
from buildings.models import Building, Layer
from buildings.tasks import import_layer, start_import
from core.crs import WGS84, reproject
from core.models import Job, Upload
from core.progress import silent
from tests import town
from tests.buildings.lookalikes.outlines import BLOCK, COURT, ELL

OUTLINES = {
    "ell": ELL,
    "block": BLOCK,
    "fat ell": BLOCK - box(12, 10, 30, 20),
    "turned ell": affinity.rotate(affinity.scale(ELL, -1, 1), 37),
    "large ell": affinity.scale(ELL, 2, 2),
    "court": COURT,
    **{f"shed {n}": box(0, 0, 3, 3) for n in range(12)},
}


def placed(outline, place):
    return affinity.translate(outline, town.EAST + 100 * place, town.NORTH)


def in_degrees(outline):
    return reproject(np.array([placed(outline, -1)]), CRS(town.CRS), WGS84)[0].wkt


@pytest.fixture
def layer(db, tmp_path):
    """Imported, but never classified."""
    outlines = [placed(outline, n) for n, outline in enumerate(OUTLINES.values())]
    table = pa.table({"name": list(OUTLINES), "geometry": shapely.to_wkb(outlines)})
    path = tmp_path / "town.gpkg"
    pyogrio.write_arrow(
        table, path, geometry_name="geometry", geometry_type="Polygon", crs=town.CRS
    )
    job = start_import(Upload.of(path, None), None)
    id = import_layer(job, silent, **job.arguments)["layer"]
    Job.objects.all().delete()
    return Layer.objects.get(pk=id)


@pytest.fixture
def ask(api, layer):
    def ask(like=None, **order):
        if like:
            order["building"] = layer.buildings.get(name=like).pk
        return api.post("/api/lookalikes/", {"layer": layer.pk, **order})

    return ask


def names(response):
    assert response.status_code == 200, response.data
    return [match["building"]["name"] for match in response.data["matches"]]


def revise(layer):
    Layer.objects.filter(pk=layer.pk).update(revision=F("revision") + 1)


def test_a_building_finds_the_likest_of_its_size_or_of_any_and_never_itself(ask):
    answer = ask("ell")
    assert names(answer) == ["turned ell", "fat ell"]
    assert answer.data["building"]["name"] == "ell"
    assert answer.data["area_m2"] == pytest.approx(ELL.area, rel=0.001)
    best = answer.data["matches"][0]
    assert best["likeness"] == 1
    laid, query = (shapely.Polygon(each["overlay"][0]) for each in (best, answer.data))
    assert laid.hausdorff_distance(query) < 0.01
    assert names(ask("ell", same_size=False, count=3)) == ["turned ell", "large ell", "fat ell"]
    assert names(ask("large ell")) == []


def test_a_drawn_outline_is_sought_at_any_turn_or_size(ask):
    assert names(ask(outline=in_degrees(affinity.rotate(COURT, 20))))[0] == "court"
    huge = in_degrees(affinity.scale(OUTLINES["fat ell"], 200, 200))
    assert names(ask(outline=huge, same_size=False))[0] == "fat ell"
    assert names(ask(outline=f"{in_degrees(BLOCK)[:-1]}, EMPTY)"))[0] == "block"


def test_equal_outlines_are_all_found_and_a_filter_loses_none(ask, layer, monkeypatch):
    assert names(ask("shed 0")) == [f"shed {n}" for n in range(1, 12)]
    monkeypatch.setattr(search, "SPARE_CANDIDATES", 1)
    assert names(ask("shed 0", search="court", same_size=False, count=2)) == ["court"]


def test_doubtful_detections_are_left_out_unless_they_are_asked_for(ask, layer):
    Layer.objects.update(min_confidence=0.5)
    layer.buildings.update(detection_confidence=0.9)
    layer.buildings.filter(name="turned ell").update(detection_confidence=0.3)
    assert names(ask("ell")) == ["fat ell"]
    assert names(ask("ell", min_confidence=0.2)) == ["turned ell", "fat ell"]


def test_a_large_layer_is_prepared_by_one_job_in_chunks(ask, finish, monkeypatch):
    monkeypatch.setattr(index, "JOB_FROM_BUILDINGS", 10)
    monkeypatch.setattr(index, "BLOCK_IDS", 7)
    first, second = ask("ell"), ask("block")
    assert first.data["id"] == second.data["id"]
    assert finish(first)["state"] == "succeeded"
    assert Signature.objects.count() == len(OUTLINES)
    assert names(ask("ell")) == ["turned ell", "fat ell"]


def test_only_what_was_added_or_reshaped_is_measured_again(ask, layer, monkeypatch):
    ask("ell")
    measured = []

    def counting(model, outlines, courtyards):
        measured.append(len(outlines))
        return vectors.vectors(model, outlines, courtyards)

    monkeypatch.setattr(index, "vectors", counting)
    revise(layer)
    assert names(ask("ell")) == ["turned ell", "fat ell"]
    assert measured == []

    ell = {"geometry": GEOSGeometry(in_degrees(ELL), 4326), "area_m2": ELL.area}
    layer.buildings.filter(name="shed 0").update(**ell)
    Building.objects.create(layer=layer, name="new", courtyards=0, attributes={}, **ell)
    layer.buildings.filter(name="turned ell").delete()
    revise(layer)
    assert names(ask("ell")) == ["shed 0", "new", "fat ell"]
    assert measured == [2]


def test_vectors_of_another_version_are_replaced(ask, monkeypatch):
    ask("ell")
    Signature.objects.update(vector=[1, 0])
    monkeypatch.setattr(vectors, "RECIPE", vectors.RECIPE + 1)
    assert names(ask("ell")) == ["turned ell", "fat ell"]


def test_a_question_that_cannot_be_answered_says_why(ask, layer):
    circle = shapely.Point(24, 60).buffer(0.001, quad_segs=600).wkt
    refusals = [
        ({}, "either a building or an outline"),
        ({"like": "ell", "outline": in_degrees(ELL)}, "either a building or an outline"),
        ({"building": 10**30}, "no such building"),
        ({"outline": "POINT(24 60)"}, "Give a polygon"),
        ({"outline": "POLYGON((24 60,24.1 60,24.2 60,24 60))"}, "encloses nothing"),
        ({"outline": "POLYGON((24 60,24.2 60.1,24.2 60,24 60.2,24 60))"}, "crosses itself"),
        ({"outline": box(0, 0, 90, 60).wkt}, "Zoom in"),
        ({"outline": placed(ELL, 0).wkt}, "in degrees"),
        ({"outline": circle}, "2,000 corners"),
        ({"like": "ell", "count": 501}, "500"),
        ({"like": "ell", "size": "any"}, "no such option"),
    ]
    for order, cause in refusals:
        answer = ask(**order)
        assert (answer.status_code, cause in str(answer.data)) == (400, True), order
    Layer.objects.update(deleted=True)
    assert "may have been deleted" in str(ask("ell").data)
