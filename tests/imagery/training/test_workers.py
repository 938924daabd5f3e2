"""Each method, trained for a few seconds by the workers of a running Eaves, and then used."""

import os
import signal
from pathlib import Path

import pyogrio
import pytest
import shapely

from tests import scenes
from tests.blank import blank
from tests.installed import eaves, eventually, processes_of, serving

pytestmark = pytest.mark.slow

SILENCE_THE_JOBS = (
    "from core.models import Job;"
    "Job.objects.filter(state='running').update(heartbeat='2000-01-01T00:00Z')"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With one worker for short jobs, which a training must therefore leave alone."""
    with serving(blank(tmp_path_factory.mktemp("training")), EAVES_WORKERS="1") as server:
        server.sign_in()
        yield server


def ended(server, job):
    path = f"/api/jobs/{job['id']}/"
    eventually(lambda: server.call(path)["finished"], 240)
    job = server.call(path)
    assert job["state"] == "succeeded", job
    return job


def trainers(server):
    return [id for id, line in processes_of(server.data_dir).items() if "eaves training" in line]


@pytest.fixture(scope="module")
def stored(server, tmp_path_factory):
    """A training set of a suburb, which the same request has ordered the pixels to train on."""
    folder = tmp_path_factory.mktemp("suburb")
    outlines = scenes.write_scene(folder / "suburb.tif", size_m=200)
    pyogrio.raw.write(
        folder / "register.gpkg",
        shapely.to_wkb(outlines),
        [],
        [],
        crs=str(scenes.CRS),
        geometry_type="Unknown",
    )
    imagery = {"uploads": [server.upload(folder / "suburb.tif")], "attribution": "Flown by Test"}
    read = ended(server, server.call("/api/collections/", imagery))["result"]
    register = {"upload": server.upload(folder / "register.gpkg")}
    layer = ended(server, server.call("/api/layers/", register))["result"]["layer"]
    order = read | {"layer": layer, "train": {"method": "pixels", "minutes": 0.05}}
    stored = server.call("/api/training-sets/", order)
    ended(server, stored["job"])
    return stored


def train(server, stored, **order):
    run = server.call(f"/api/training-sets/{stored['id']}/train/", order)
    return f"/api/training-runs/{run['id']}/"


def finished(server, path):
    ended(server, server.call(path)["job"])
    return server.call(path)


def detect(server, stored, **order):
    started = server.call(f"/api/collections/{stored['collection']}/detect/", order)
    ended(server, started)
    return server.call(f"/api/layers/{started['layer']}/")


def test_one_request_cuts_trains_and_compares_but_does_not_switch(server, stored):
    run = finished(server, f"/api/training-runs/{stored['runs'][0]}/")
    [trial] = run["report"]["comparison"]["trials"]
    assert 0.1 < trial["candidate"]["score"] < trial["current"]["score"]
    assert [row["name"] for row in run["tables"][0]["rows"]][::3] == ["SVM", "stack"]
    hits = [each for each in run["pictures"] if each["case"] == "hit"]
    assert {each["side"] for each in hits} == {"candidate", "current"}
    assert server.open(hits[0]["url"]).read(4) == b"RIFF"

    [task] = (each for each in server.call("/api/models/") if each["task"] == "detector")
    version = task["versions"][0]
    assert (task["in_use"], version["credits"][-1]) == (None, "Flown by Test")
    assert "scores lower" in version["warning"]
    assert detect(server, stored, detector=run["detector"])["building_count"] > 10


def test_a_run_whose_worker_is_killed_goes_on_from_its_checkpoint(server, stored):
    path, checkpoints = train(server, stored, minutes=0.05), server.data_dir / "files/checkpoints"
    eventually(lambda: server.call(path)["curve"], 240)
    eventually(lambda: list(checkpoints.glob("*/checkpoint.safetensors")), 240)
    os.killpg(os.getpgid(*trainers(server)), signal.SIGKILL)
    killed = server.call(path)
    assert killed["job"]["state"] == "running"
    eaves("shell", "-c", SILENCE_THE_JOBS, data_dir=server.data_dir)

    run = finished(server, path)
    assert run["curve"] == killed["curve"] != []  # Starting over would have drawn it anew.
    assert run["report"]["comparison"]["trials"][0]["candidate"]["score"] > 0.5
    assert eventually(lambda: not list(checkpoints.iterdir()))

    server.call("/api/models/detector/switch/", {"version": run["version"], "confirm": True})
    layer = detect(server, stored)
    assert layer["detection"]["detector"] == run["detector"]
    assert layer["building_count"] > 30


def test_a_long_run_shows_its_curve_holds_up_nothing_and_can_be_cancelled(server, stored):
    path = train(server, stored)
    eventually(lambda: server.call(path)["curve"], 240)
    export = server.call(f"/api/training-sets/{stored['id']}/export/", {})
    assert ended(server, export)["download"]
    run = server.call(path)
    assert run["job"]["state"] == "running"

    server.call(f"/api/jobs/{run['job']['id']}/cancel/", {})
    eventually(lambda: not trainers(server))
    assert (server.call(path)["job"]["state"], server.call(path)["version"]) == ("cancelled", None)


def test_mask_r_cnn_trains_and_detects_with_no_torch_in_the_web_server(server, stored):
    run = finished(server, train(server, stored, method="maskrcnn", minutes=0.05))
    order = {"detector": run["detector"]}
    assert server.call(f"/api/collections/{stored['collection']}/estimate/", order)["seconds"] > 0
    assert detect(server, stored, **order)["detection"]["version"].startswith("maskrcnn-")

    servers = [id for id, line in processes_of(server.data_dir).items() if "uvicorn" in line]
    libraries = "".join(Path(f"/proc/{id}/maps").read_text() for id in servers)
    assert "onnxruntime" in libraries
    assert "libtorch" not in libraries
