import sys
from dataclasses import replace
from random import Random

import numpy as np
import onnxruntime
import pyogrio
import pytest
import shapely
import torch
from numpy.testing import assert_allclose

from buildings.shape import experiments, noise, training
from buildings.shape.evaluation import predict
from buildings.shape.model import ShapeModel
from buildings.shape.network import Network, to_onnx
from buildings.shape.recipes import EXPERIMENTS, RECIPES
from buildings.shape.sketches import DRAWERS, sketches
from eaves.cli import main


@pytest.fixture
def eaves(monkeypatch):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["eaves", *map(str, words)])
        main()

    return run


@pytest.fixture
def write_shapes(letters, tmp_path):
    def write(crs="EPSG:3067", **changes):
        outlines, labels = (np.tile(values, 12) for values in letters)
        outlines = noise.stretched(outlines, 0.03, np.random.default_rng(0))
        split = np.where(np.arange(len(labels)) < 22, "test", "train").astype(object)
        columns = {"shape": labels, "split": split}
        columns |= {name: np.full(len(labels), text, object) for name, text in changes.items()}
        path, wkb = tmp_path / "shapes.gpkg", shapely.to_wkb(outlines)
        fields, names = list(columns.values()), list(columns)
        pyogrio.raw.write(path, wkb, fields, names, geometry_type="Polygon", crs=crs)
        return path

    return write


@pytest.mark.parametrize("count", [2, 3, 4, 13])
def test_onnx_agrees_with_torch_geometric(count):
    torch.manual_seed(count)
    network, sides = Network(3, 16), torch.rand(5, count, 7).numpy()
    for parameter in network.norms.parameters():
        torch.nn.init.uniform_(parameter, 0.2, 1.5)
    network(sides)  # moves the running means off their start
    logits, embedding = network.eval()(sides)
    served = onnxruntime.InferenceSession(to_onnx(network)).run(None, {"sides": sides})
    assert_allclose(served[0], logits.softmax(1).detach().numpy(), atol=1e-5)
    assert_allclose(served[1], embedding.detach().numpy(), atol=1e-5)


@pytest.mark.parametrize("shape", DRAWERS)
def test_sketches_are_valid_and_anticlockwise(shape):
    drawn = sketches(shape, 200, Random(0))
    assert len(drawn) == 200
    assert shapely.is_valid(drawn).all()
    assert shapely.is_ccw(shapely.get_exterior_ring(drawn)).all()


def test_train_load_predict_evaluate(eaves, write_shapes, letters, tmp_path, capsys):
    shapes, paper, robust = write_shapes(), tmp_path / "paper", tmp_path / "robust"
    eaves("train", "shape", shapes, "-o", paper, "--method", "paper", "--epochs", 1)
    eaves("train", "shape", shapes, "-o", robust, "--epochs", 15, "--baseline", paper)
    outlines, labels = letters
    assert np.mean(predict(ShapeModel.load(robust), outlines) == labels) > 0.8

    eaves("evaluate", "shape", shapes, "--model", robust)
    header, _, first, *_ = capsys.readouterr().out.splitlines()
    assert "paper (from the card)" in header
    assert first.split("|")[-2].strip() == f"{1 / 11:.3f}"


def test_experiments_change_one_thing_and_share_the_rest(eaves, write_shapes, monkeypatch, capsys):
    networks = []

    def fit(*args, **options):
        networks.append(training.fit(*args, **options))
        return networks[-1]

    monkeypatch.setattr(experiments, "fit", fit)
    monkeypatch.setitem(RECIPES, "paper", replace(RECIPES["paper"], epochs=1))
    eaves("evaluate", "shape", write_shapes(), *(f"--experiment={name}" for name in EXPERIMENTS))
    lines = capsys.readouterr().out.splitlines()
    rows = {cells[1].strip(): cells[2:] for line in lines if line and (cells := line.split("|"))}
    assert rows["k = 2"] == rows["depth 4"] == rows["7 features"] == rows["as drawn"]
    assert len(networks) == sum(map(len, EXPERIMENTS.values())) - 3

    def built(network):
        hops = getattr(network.filters[0], "K", "GCN")
        return hops, len(network.filters), network.filters[0].in_channels

    assert {(1, 4, 7), (3, 4, 7), (2, 10, 7), (2, 4, 2), ("GCN", 6, 7)} < set(map(built, networks))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"shape": "X"}, "'X' in .* is no shape"),
        ({"split": "train"}, "`test` on others"),
        ({"crs": "EPSG:4326"}, "in degrees"),
    ],
)
def test_an_unfit_file_is_refused(eaves, write_shapes, tmp_path, changes, message):
    with pytest.raises(SystemExit, match=message):
        eaves("train", "shape", write_shapes(**changes), "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_without_torch_it_names_the_extra(eaves, write_shapes, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "buildings.shape.network")
    with pytest.raises(SystemExit, match="`train` extra"):
        eaves("train", "shape", write_shapes(), "-o", tmp_path / "model")
