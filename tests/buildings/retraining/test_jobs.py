import json
import shutil
from zipfile import ZipFile

import numpy as np
import pytest

from buildings.classification import Models
from buildings.models import Building
from buildings.retraining.kinds import SHAPE, USE
from core.versions.models import Version
from tests import odd_town

pytestmark = pytest.mark.django_db


def overview(api, task="use"):
    return next(each for each in api.get("/api/models/").data if each["task"] == task)


def test_retrain_switch_classify_and_go_back(api, load, finish, tmp_path):
    outlines, home = odd_town.layout()
    recorded = np.arange(400) % 4 > 0
    path = odd_town.write(tmp_path / "town.gpkg", outlines, home, recorded)
    town = load(path, columns=odd_town.COLUMNS)
    outlines, home = odd_town.layout(side=10, seed=1)
    fresh = load(odd_town.write(tmp_path / "fresh.gpkg", outlines, home, recorded=False))
    corrected = Building.objects.filter(layer__name="town").order_by("id")[0]
    api.post(f"/api/buildings/{corrected.pk}/correct/", {"field": "use", "value": "residential"})

    [known] = api.get("/api/retraining/known/").data["layers"]
    assert (known["residential"] + known["others"], known["corrected"]) == (301, 1)
    id = finish(api.post("/api/retraining/", {}))["result"]["version"]
    new, _ = overview(api)["versions"]
    assert (new["id"], new["owner"], overview(api)["in_use"]) == (id, "admin", None)
    assert new["data"].startswith("301 known uses in town")
    assert np.sum(new["report"]["comparison"]["trials"][0]["current"]["confusion"]) == 301

    def share_right_with(version):
        order = {"version": version, "confirm": True}
        assert api.post("/api/models/use/switch/", order).status_code == 201
        finish(api.post(f"{fresh}classify/", {}))
        uses = Building.objects.filter(layer__name="fresh").order_by("id")
        return np.mean([building.use == "residential" for building in uses] == home)

    assert share_right_with(id) > 0.85
    finish(api.post(f"{town}classify/", {}))
    assert api.get(town).data["classification"]["use_version"].startswith(new["name"])
    corrected.refresh_from_db()
    assert (corrected.use, corrected.use_source) == ("residential", "corrected")

    # The predictions have all changed since, and they teach it nothing.
    again = finish(api.post("/api/retraining/", {}))
    assert (again["result"]["version"], Version.objects.count()) == (id, 1)
    assert share_right_with(None) < 0.75

    ZipFile(Version.objects.get().archive.path).extractall(tmp_path / "model")
    assert Models.load([tmp_path / "model"]).use.card.version == new["name"]


def test_too_few_uses_are_refused_at_once(api, register):
    refusal = api.post("/api/retraining/", {})
    assert "has 1 and 2. Give some more buildings their use under Review" in refusal.data["detail"]
    api.delete(register)
    assert api.get("/api/retraining/known/").data["layers"] == []
    assert api.post("/api/retraining/", {"layers": [register.split("/")[-2]]}).status_code == 400


@pytest.mark.parametrize(("task", "kind"), [("use", USE), ("shape", SHAPE)])
def test_a_trained_folder_is_checked_and_then_classifies(
    api, upload, finish, register, tmp_path, task, kind
):
    [shipped] = overview(api, task)["versions"]
    assert len(shipped["figures"]) >= 2
    assert "OpenStreetMap" in " ".join(shipped["credits"])
    folder = shutil.copytree(kind.shipped, tmp_path / "mine")
    card = json.loads((folder / "card.json").read_bytes())
    (folder / "card.json").write_text(json.dumps(card | {"version": "mine-1"}))

    def load_zip():
        path = tmp_path / "mine.zip"
        shutil.make_archive(folder, "zip", tmp_path, "mine")
        return finish(api.post("/api/versions/", {"upload": upload(path)}))

    id = load_zip()["result"]["version"]
    api.post(f"/api/models/{task}/switch/", {"version": id, "confirm": True})
    finish(api.post(f"{register}classify/", {}))
    assert api.get(register).data["classification"][f"{task}_version"] == "mine-1"

    for weights in [*folder.glob("*.txt"), *folder.glob("*.onnx")]:
        weights.write_bytes(weights.read_bytes()[:5000])
    error = load_zip()["error"]
    assert "mine.zip" in error
    assert "again." in error
