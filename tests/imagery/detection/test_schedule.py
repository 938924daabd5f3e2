from itertools import count

import pytest
import torch
from torch import nn

from core.errors import EavesError
from imagery.detection import schedule
from imagery.detection.schedule import CHECKPOINT_NAME, Budget, Stage, fit

EVERYTHING = [Stage({"": 0.05})]
X = torch.linspace(-1, 1, 16)[:, None]


@pytest.fixture(autouse=True)
def each_step_takes_a_second(monkeypatch):
    monkeypatch.setattr(schedule, "monotonic", count().__next__)


def small_network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(1, 4), nn.BatchNorm1d(4), nn.Linear(4, 1))


def loss_of(network):
    return (network(X.to(schedule.DEVICE)) - 3 * X.to(schedule.DEVICE)).square().mean()


def test_it_learns_until_the_time_is_up_and_reports_on_the_way():
    network, curve = small_network(), []
    assert fit(network, lambda _: loss_of(network), EVERYTHING, Budget(100, curve.append)) == 99
    assert curve[-1].seconds == 100
    assert len(curve) > 30
    assert curve[-1].loss < curve[0].loss / 100
    assert not network.training


def test_a_frozen_layer_keeps_its_weights_and_statistics_until_its_stage():
    network, curve, seen = small_network(), [], []

    def loss_at(step):
        seen.append((network[0].weight[0, 0].item(), network[1].running_mean[0].item()))
        return loss_of(network)

    stages = [Stage({"2": 0.05}, until=0.5, name="Last"), Stage({"": 0.05}, name="All")]
    fit(network, loss_at, stages, Budget(40, curve.append))
    assert set(seen[:19]) == {seen[0]}
    assert all(now != before for now, before in zip(seen[-1], seen[0], strict=True))
    assert list(dict.fromkeys(step.stage for step in curve)) == ["Last", "All"]


def test_the_longest_name_that_fits_sets_the_rate():
    stage = Stage({"backbone.stem": 0, "": 1, "backbone": 0.3})
    assert [*map(stage.rate_of, ["head", "backbone.last", "backbone.stem.norm"])] == [1, 0.3, 0]


def test_a_run_that_crashed_goes_on_from_its_checkpoint(tmp_path):
    first, second, losses, steps, curve = small_network(), small_network(), [], [], []

    def crashing(step):
        if step == 70:
            raise MemoryError
        losses.append(loss_of(first))
        return losses[-1]

    def going_on(step):
        steps.append(step)
        return loss_of(second)

    with pytest.raises(MemoryError):
        fit(first, crashing, EVERYTHING, Budget(100, curve.append, tmp_path))
    curve.clear()
    fit(second, going_on, EVERYTHING, Budget(100, curve.append, tmp_path))
    assert steps[0] == 60
    assert curve[0].loss == losses[60].item()
    assert 60 < curve[0].seconds < curve[-1].seconds == 100

    third = small_network()
    assert fit(third, None, EVERYTHING, Budget(100, None, tmp_path)) == steps[-1] + 1
    assert torch.equal(third(X), second(X))


def test_a_budget_that_is_spent_already_still_gives_a_step():
    network, curve = small_network(), []
    assert fit(network, lambda _: loss_of(network), EVERYTHING, Budget(0.1, curve.append)) == 1
    assert len(curve) == 1


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / CHECKPOINT_NAME).write_bytes(b"half a file")
    with pytest.raises(EavesError, match="damaged"):
        fit(small_network(), None, EVERYTHING, Budget(10, None, tmp_path))


def test_a_loss_that_is_no_number_stops_the_training():
    network = small_network()
    with pytest.raises(EavesError, match="astray"):
        fit(network, lambda _: loss_of(network) * torch.nan, EVERYTHING, Budget(10, None))
