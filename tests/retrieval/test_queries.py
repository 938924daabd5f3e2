from datetime import timedelta

import cv2
import numpy as np
import pytest
from django.db.models import F
from rest_framework.test import APIClient

from core.jobs import upkeep
from core.models import Job, Upload
from retrieval import queries
from retrieval.models import Entry, Likeness, Query

pytestmark = pytest.mark.django_db


@pytest.fixture
def library(add, gallery, model_file):
    add(*(model_file(f"{name}.glb") for name in ("castle", "church", "court", "shed", "twins")))
    return gallery()


@pytest.fixture
def ask(api, upload, finish):
    """Query with files, and give the query's address once they are read."""

    def ask(*paths, **order):
        query = api.post("/api/queries/", {"uploads": list(map(upload, paths)), **order}).data
        assert query["state"] == "reading"
        finish()
        return f"/api/queries/{query['id']}/"

    return ask


def names(response):
    distances = [match["distance"] for match in response.data]
    assert distances == sorted(distances)
    return [match["model"]["name"] for match in response.data]


def test_a_model_is_ranked_by_either_measure_and_filtered(api, library, ask, model_file):
    query = ask(model_file("mine.stl", "castle"))
    own = f"/api/library/{library['castle']['id']}/matches/"
    for by in ("topology", "form"):
        found = names(api.get(f"{query}matches/", {"by": by}))
        assert (found[0], len(found)) == ("castle", 5)
        assert names(api.get(own, {"by": by})) == found[1:]
    assert names(api.get(own, {"top": "hole"})) == ["court"]
    assert names(api.get(own, {"top": ["hole", "convex"], "side": "convex", "limit": 1})) == [
        "court"
    ]
    assert api.get(own, {"top": "separated", "side": "hole"}).data == []
    assert api.get(own, {"by": "colour"}).status_code == 400


def test_a_picture_finds_a_top_or_a_side(api, library, ask, tmp_path):
    yard, towers = np.full((2, 300, 300), 255, np.uint8)
    yard[50:250, 25:275], yard[110:190, 85:215] = 0, 255
    towers[15:285, 80:140] = towers[60:285, 158:218] = 0
    cv2.imwrite(str(tmp_path / "yard.png"), yard)
    cv2.imwrite(str(tmp_path / "towers.png"), towers)

    query = ask(tmp_path / "yard.png")
    assert api.get(query).data["picture"]["label"] == "hole"
    from_above = api.get(f"{query}matches/")
    assert set(names(from_above)[:2]) == {"castle", "court"}
    assert {match["view"] for match in from_above.data} == {0}
    assert "no such 3D model" in api.post(f"{query}keep/").data["detail"]

    from_the_side = api.get(f"{ask(tmp_path / 'towers.png')}matches/", {"view": "side"})
    assert sorted(names(from_the_side)) == sorted(library)
    best = from_the_side.data[0]
    assert best["model"]["views"][best["view"]]["label"] == "separated"


def test_nobody_else_sees_a_query(api, ask, gallery, model_file, django_user_model):
    other = APIClient()
    other.force_authenticate(django_user_model.objects.create_superuser("other"))
    query = ask(model_file("secret.glb", "church"))
    (draft,) = api.get(query).data["models"]
    entry = f"/api/library/{draft['id']}/"
    files = (draft["glb"], draft["thumbnail"], draft["views"][1]["silhouette"], draft["original"])
    for address in (query, f"{query}matches/", entry, f"{entry}matches/", *files):
        assert (api.get(address).status_code, other.get(address).status_code) == (200, 404)
    assert other.post(f"{query}keep/").status_code == other.delete(query).status_code == 404
    assert not other.get("/api/jobs/").data["count"]
    assert other.get(f"/api/jobs/{Job.objects.get().pk}/").status_code == 404
    assert not gallery()
    assert not other.get("/api/library/summary/").data["count"]


@pytest.mark.parametrize("how", ["deleted", "expired"])
def test_a_query_leaves_nothing_behind(api, ask, model_file, how):
    query = ask(model_file("church.glb"))
    stored = Upload.objects.get().gdal_path()
    if how == "deleted":
        api.delete(query)
    for model in (Query, Job):
        model.objects.update(created=F("created") - timedelta(minutes=61))
    assert api.get(query).status_code == 404
    assert stored.exists() == (how == "expired")
    upkeep.tidy()
    assert not stored.exists()
    assert not any(model.objects.exists() for model in (Upload, Entry, Likeness, Query, Job))


def test_a_kept_model_outlives_its_query(api, ask, fetch, gallery, model_file):
    path = model_file("church.glb")
    first, second = ask(path), ask(path)
    kept = [api.post(f"{query}keep/").data for query in (first, first, second)]
    assert {(each["id"], each["in_library"]) for each in kept} == {(kept[0]["id"], True)}
    assert names(api.get(f"{first}matches/")) == []
    assert names(api.get(f"{second}matches/")) == ["church"]
    api.delete(first)
    api.delete(second)
    assert fetch(gallery()["church"]["original"])[1] == path.read_bytes()
    assert Upload.objects.count() == Entry.objects.count() == 1
    turned = api.post(f"{ask(path, up='-y')}keep/").data
    assert (turned["id"], turned["up"]) == (kept[0]["id"], "-y")
    assert api.post(f"{ask(path)}keep/").data["up"] == "-y"


def test_a_preview_shows_the_first_models_and_hands_its_files_on(
    api, upload, finish, report, model_file, zipped, monkeypatch
):
    monkeypatch.setattr(queries, "MAX_MODELS", 2)
    members = {f"{name}.stl": model_file(f"{name}.stl") for name in ("castle", "church", "court")}
    order = {"uploads": [upload(zipped({"bad.stl": "?", **members}))]}
    ids = [api.post("/api/queries/", order | {"up": up}).data["id"] for up in ("", "x")]
    evident, chosen = (f"/api/queries/{id}/" for id in ids)
    finish()
    seen = api.get(evident).data
    assert [(each["name"], each["up"]) for each in seen["models"]] == [
        ("castle", "z"),
        ("church", "z"),
    ]
    assert (seen["more"], seen["skipped"][0]["name"]) == (True, "bad.stl")
    api.delete(evident)
    assert {each["up"] for each in api.get(chosen).data["models"]} == {"x"}
    adding = api.post("/api/library/", order)
    api.delete(chosen)
    assert report(adding)["added"] == 3


def test_a_bad_query_is_explained(api, ask, upload, finish, tmp_path):
    for name in ("bad.glb", "bad.png"):
        (tmp_path / name).write_text("?")
        failed = api.get(query := ask(tmp_path / name)).data
        assert (failed["state"], name in failed["error"]) == ("failed", True)
        assert api.get(f"{query}matches/").status_code == 400
    uploads = [upload(tmp_path / "bad.glb")]
    for order in ({}, {"uploads": []}, {"building": 10**30}, {"uploads": uploads, "height_m": 3}):
        assert api.post("/api/queries/", order).status_code == 400
    waiting = api.post("/api/queries/", {"uploads": uploads}).data
    api.delete(f"/api/queries/{waiting['id']}/")
    assert Job.objects.first().state == "cancelled"
