from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from affine import Affine
from pyproj import CRS

from core.cards import Card
from core.versions.models import Switch
from core.versions.tasks import keep
from imagery.coaching.coco import write_coco
from imagery.coaching.grounds import write_ground
from imagery.coaching.training_set import Chip, TrainingSet
from imagery.detection.examples import Example
from imagery.detection.lesson import Step
from imagery.rasters.bands import RGB
from imagery.rasters.grid import Grid
from imagery.training import tasks
from tests import town
from tests.imagery import blocks

SMALL_SUSPECT, LARGE_SUSPECT = 905, 17


def chip(number, held_out):
    """Four bright roofs, with labels in no useful order."""
    labels = np.zeros((100, 100), np.int32)
    names = (SMALL_SUSPECT, 40, LARGE_SUSPECT, 3) if number == 0 else 100 * number + np.arange(4)
    for at, label in enumerate(names):
        labels[10 + 22 * at : 22 + 22 * at, 10 : 30 + 10 * at] = label
    pixels = np.dstack([np.where(labels > 0, blocks.CLEAR, blocks.GROUND).astype(np.uint8)] * 3)
    place = Affine(0.5, 0, town.EAST + 50 * number, 0, -0.5, town.NORTH)
    return Chip(Example(pixels, labels, 0.5, ""), held_out, Grid(CRS(town.CRS), place, 100, 100))


@pytest.fixture
def add_set(api, upload, finish, tmp_path):
    """Upload a COCO set of three chips, and give its address."""

    def add_set(held_out=2, **order):
        chips = [chip(number, number == held_out) for number in range(3)]
        suspects = {SMALL_SUSPECT: "bare", LARGE_SUSPECT: "unlisted"}
        write_coco(TrainingSet(chips, RGB, suspects), tmp_path / "town.zip")
        order = {"upload": upload(tmp_path / "town.zip"), "train": None} | order
        response = api.post("/api/training-sets/", order)
        assert response.status_code == 202, response.data
        finish()
        return f"/api/training-sets/{response.data['id']}/"

    return add_set


@pytest.fixture
def method(monkeypatch):
    """Stands in for every method: it notes its lessons, and makes the detector of bright blocks."""
    method = SimpleNamespace(lessons=[], seconds=[1, 2], error=None)

    def train(chosen, order, folder, checkpoints, report):
        method.lessons.append((chosen, order))
        checkpoints.mkdir(parents=True, exist_ok=True)
        for seconds in method.seconds:
            report(Step(seconds, 1 / len(method.lessons)))
        if method.error:
            raise method.error
        blocks.write_detector(folder, f"bright-{len(method.lessons)}")
        write_ground(folder, chosen, Path(order.weights) if order.weights else None)
        return replace(Card.read(folder), method="fast")

    monkeypatch.setattr(tasks, "train", train)
    return method


@pytest.fixture
def put_in_use(admin_user, tmp_path):
    def put_in_use(**changes):
        blocks.write_detector(folder := tmp_path / "in use", "in-use")
        replace(Card.read(folder), **changes).write(folder)
        version, _ = keep(folder, admin_user)
        Switch.objects.create(task="detector", after=version, user=admin_user)
        return version

    return put_in_use
