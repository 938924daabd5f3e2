"""What surrounds a method. test_workers.py has the real ones."""

import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from core.errors import EavesError
from core.jobs import upkeep
from core.models import Job
from core.versions.models import Report, Version
from imagery.training import serializers
from imagery.training.models import Run

# The loss curve is written through a connection of its own.
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def train(api, finish, method):
    def train(address, **order):
        run = api.post(f"{address}train/", order).data
        finish()
        return api.get(f"/api/training-runs/{run['id']}/").data

    return train


def cautions(report):
    return " ".join(report["comparison"]["cautions"])


def test_a_failed_run_resumes_with_its_decisions_and_redraws_its_curve(
    api, add_set, train, method, finish, monkeypatch
):
    address = add_set()
    large, small = (each["id"] for each in api.get(f"{address}suspects/").data["results"])
    api.post(f"{address}decide/", {"suspects": [large], "is_building": True})
    method.seconds, method.error = [1, 2, 3], EavesError("No luck.")
    run = train(address)
    assert (run["job"]["error"], run["version"], len(run["curve"])) == ("No luck.", None, 3)

    api.post(f"{address}decide/", {"suspects": [small], "is_building": True})
    method.seconds, method.error = [2, 4], None
    api.post(f"/api/jobs/{run['job']['id']}/retry/")
    finish()
    assert [list(chosen.suspects.values()) for chosen, _ in method.lessons] == [["bare"], ["bare"]]

    def curve():
        points = api.get(f"/api/training-runs/{run['id']}/").data["curve"]
        return [(point["seconds"], point["loss"]) for point in points]

    assert curve() == [(1, 1), (2, 0.5), (4, 0.5)]
    monkeypatch.setattr(serializers, "MAX_POINTS", 2)
    assert curve() == [(1, 1), (4, 0.5)]


def test_checkpoints_wait_a_week_for_a_retry(add_set, train, method):
    address, method.error = add_set(), EavesError("No luck.")
    old, recent = (Run.objects.get(pk=train(address)["id"]) for _ in "ab")
    Job.objects.filter(pk=old.job_id).update(finished=timezone.now() - timedelta(days=8))
    upkeep.tidy()
    assert (old.checkpoints.exists(), recent.checkpoints.exists()) == (False, True)


def test_ground_that_a_detector_has_seen_is_told_even_on_another_installation(
    api, add_set, train, upload, finish, tmp_path
):
    first = train(add_set())
    [trial] = first["report"]["comparison"]["trials"]
    assert (trial["candidate"]["score"], trial["candidate"]["confusion"][0]) == (1, [4, 0])
    assert "trained on" not in cautions(first["report"])
    shutil.copy(Version.objects.get().archive.path, tmp_path / "detector.zip")
    for model in (Run, Report, Version):
        model.objects.all().delete()

    other = add_set(held_out=1)
    loaded = finish(api.post("/api/versions/", {"upload": upload(tmp_path / "detector.zip")}))
    version = loaded["result"]["version"]
    assert "This version was trained on 100%" in cautions(vars(Report.objects.get()))
    api.post("/api/models/detector/switch/", {"version": version, "confirm": True})
    assert "in use was trained on 100%" in cautions((fresh := train(other))["report"])
    assert "This version" not in cautions(fresh["report"])
    assert "This version" in cautions(train(other, weights=f"versions/{version}")["report"])


def test_a_run_that_cannot_be_set_beside_the_detector_in_use_needs_consent(
    api, add_set, train, put_in_use
):
    put_in_use(inputs=["nir", "red", "green"])
    run = train(add_set())
    assert (run["report"]["current"], "near-infrared" in cautions(run["report"])) == (None, True)
    refusal = api.post("/api/models/detector/switch/", {"version": run["version"]})
    assert "not been compared" in refusal.data["detail"]


def test_weights_are_never_a_path(api, add_set, train, method, upload, tmp_path, django_user_model):
    address, file = add_set(), tmp_path / "resnet.pth"
    file.write_bytes(b"weights")
    uploaded = f"uploads/{upload(file)}"

    def refusal(weights, method="maskrcnn"):
        return api.post(f"{address}train/", {"method": method, "weights": weights}).data["detail"]

    for path in (str(file), "imagery/detection/weights", "hub/../weights", "models/../.."):
        assert "There is no detector" in refusal(path)
    assert "Only Mask R-CNN" in refusal(uploaded, "fast")
    assert [each["starts_from"] for each in api.get("/api/training-methods/").data][-1] == []
    assert "no weights" in refusal("shipped", "pixels")

    for weights in (uploaded, "hub/timm/resnet18.a1_in1k"):
        assert train(address, method="maskrcnn", weights=weights)["version"]
    names = [order.weights for _, order in method.lessons]
    assert (Path(names[0]).read_bytes(), names[1]) == (b"weights", "timm/resnet18.a1_in1k")

    api.force_authenticate(django_user_model.objects.create(username="planner", role="editor"))
    assert "administrator" in refusal(uploaded)
