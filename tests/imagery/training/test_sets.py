import json
from pathlib import Path
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
import shapely

from core.models import Job
from imagery.coaching.coco import read_coco
from imagery.training.models import StoredSet
from tests import town
from tests.imagery import blocks

NEAR = shapely.Point(blocks.CENTRE).buffer(0.0001).wkt
FAR = shapely.box(0, 0, 1, 1).wkt


def test_suspects_are_listed_decided_and_exported_as_decided(api, add_set, download):
    address = add_set()
    stored = api.get(address).data
    assert [stored[key] for key in ("buildings", "held_out", "suspects", "runs")] == [6, 4, 2, []]
    large, small = api.get(f"{address}suspects/").data["results"]
    assert [(s["kind"], s["area_m2"]) for s in (large, small)] == [("unlisted", 120), ("bare", 60)]
    assert large["place"] == pytest.approx(blocks.CENTRE, abs=0.001)
    assert api.get(small["picture"]).content.startswith(b"RIFF")

    def decide(suspect, verdict):
        return api.post(f"{address}decide/", {"suspects": [suspect], "is_building": verdict}).data

    decide(large["id"], True)
    assert decide(small["id"], False)["undecided"] == 0
    exported = read_coco(download(address))
    labels = min(exported.chips, key=lambda chip: chip.grid.bounds).example.labels
    roofs_m2 = np.unique(labels[labels > 0], return_counts=True)[1] / 4
    assert (sorted(roofs_m2), exported.suspects) == ([90, 120, 150], {})

    assert decide(small["id"], None)["undecided"] == 1
    assert list(read_coco(download(address)).suspects.values()) == ["bare"]
    assert "not among" in decide(0, True)["detail"]


def test_a_set_from_elsewhere_asks_for_its_resolution(api, upload, finish, tmp_path):
    images = [{"id": id, "file_name": f"{id}.png", "width": 64, "height": 64} for id in range(12)]
    outline = {"category_id": 1, "segmentation": [[9, 9, 40, 9, 40, 40, 9, 40]]}
    with ZipFile(tmp_path / "other.zip", "w") as archive:
        for image in images:
            archive.writestr(
                image["file_name"], cv2.imencode(".png", np.ones((64, 64, 3), "u1"))[1]
            )
        annotations = [outline | {"image_id": image["id"]} for image in images]
        document = {"images": images, "annotations": annotations}
        archive.writestr("a.json", json.dumps(document | {"categories": [{"id": 1, "name": "x"}]}))

    def send(**order):
        order |= {"upload": upload(tmp_path / "other.zip"), "train": None}
        address = f"/api/training-sets/{api.post('/api/training-sets/', order).data['id']}/"
        finish()
        return address, api.get(address).data

    address, unread = send()
    assert unread["job"]["question"]["option"] == "metres-per-pixel"
    assert "never made" in api.post(f"{address}train/").data["detail"]
    assert "not been made" in api.post(f"{address}export/").data["detail"]
    assert send(metres_per_pixel=0.3)[1]["held_out"] == 3


def test_what_cannot_work_is_refused_at_once(api, collect, orthophoto, load, tmp_path):
    imagery = {"collection": int(collect(orthophoto).split("/")[-2])}
    layer = int(load(town.write_register(tmp_path / "register.gpkg")).split("/")[-2])
    register, patches = imagery | {"layer": layer}, imagery | {"building_patches": [NEAR]}
    for order, message in (
        (imagery, "Give imagery with"),
        (patches, "patches of both"),
        (patches | {"other_patches": [NEAR], "layer": layer}, "Give imagery with"),
        (patches | {"other_patches": ["POINT (1 1)"]}, "Give a polygon"),
        (patches | {"other_patches": [NEAR], "train": {"method": "fast"}}, "whole footprints"),
        (register | {"area": FAR}, "outside the imagery"),
        (register | {"train": {"bands": "nrg"}}, "only the bands"),
        (register | {"train": {"minutes": 0}}, "Give a time"),
        (register | {"train": {"options": {"preset": "paper"}}}, "no choice of preset"),
        (register | {"train": {"minuets": 3}}, "no such option"),
    ):
        response = api.post("/api/training-sets/", order)
        assert (response.status_code, message in str(response.data)) == (400, True), response.data
    assert not StoredSet.objects.exists()
    assert not Job.objects.active().exists()


def test_deleting_a_set_stops_its_runs_and_frees_its_file(api, add_set):
    address = add_set()
    job, path = api.post(f"{address}train/").data["job"], Path(StoredSet.objects.get().archive.path)
    assert api.delete(address).status_code == 204
    assert Job.objects.get(pk=job["id"]).state == "cancelled"
    assert (path.exists(), api.get("/api/training-runs/").data["count"]) == (False, 0)
