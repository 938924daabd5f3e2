import sys

import numpy as np
import pyogrio
import pytest
import shapely
from shapely import affinity

from buildings.use import fitting
from buildings.use.model import UseModel
from eaves import cli

USE = ["--use-column", "kind", "--residential", "home"]


@pytest.fixture
def eaves(monkeypatch, capsys):
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["eaves", *map(str, words)])
        cli.main()
        return capsys.readouterr()

    return run


@pytest.fixture
def register(tmp_path, town):
    """Writes a town in which the buildings over 200 m2 are homes, and the small ones sheds."""

    def write(name, east_m=0):
        area = shapely.area(town)
        kind = np.select([area > 200, area < 100], ["home", "shed"], "shop").astype(object)
        placed = [affinity.translate(each, 500_000 + east_m, 5_500_000) for each in town]
        options = {"geometry_type": "Polygon", "crs": "EPSG:25832"}
        pyogrio.raw.write(tmp_path / name, shapely.to_wkb(placed), [kind], ["kind"], **options)
        return tmp_path / name

    return write


@pytest.fixture
def quick_deepfm(monkeypatch):
    monkeypatch.setattr("buildings.use.deepfm_training.MIN_STEPS", 1)
    monkeypatch.setattr("buildings.use.deepfm_training.EPOCHS", 1)
    monkeypatch.setattr("buildings.use.evaluation.FOLDS", 2)


def table(text, title):
    lines = text[text.index(f"| {title}") :].split("\n\n")[0].strip().splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {row[0]: dict(zip(header[1:], row[1:], strict=True)) for row in rows}


def test_one_city_trains_a_model_that_knows_its_training_file(
    eaves, register, tmp_path, quick_deepfm
):
    path, folder = register("a.gpkg"), tmp_path / "model"
    eaves("train", "use", path, "-o", folder, *USE)
    card = UseModel.load(folder).card
    assert card.data == "900 recorded uses in a.gpkg"
    assert card.scores["same city"]["a.gpkg"]["macro-F1"] > 0.95

    output = eaves("evaluate", "use", path.rename(tmp_path / "b.gpkg"), "--model", folder, *USE)
    assert "was trained on b.gpkg" in output.err
    assert "b.gpkg (training data)" in table(output.out, "unseen city")


def test_new_files_score_the_shipped_weights_unless_told_to_retrain(eaves, register, quick_deepfm):
    paths = register("a.gpkg"), register("b.gpkg", east_m=9000)
    shipped = eaves("evaluate", "use", paths[0], *USE).out
    retrained = eaves("evaluate", "use", *paths, "--retrain", *USE).out
    assert float(table(shipped, "unseen city")["a.gpkg"]["macro-F1"]) < 0.9
    assert float(table(shipped, "same city")["a.gpkg"]["macro-F1"]) > 0.9
    assert "a.gpkg" in table(shipped, "use type")
    assert float(table(retrained, "unseen city")["mean"]["macro-F1"]) > 0.95


def test_the_papers_experiments(eaves, register, quick_deepfm, monkeypatch):
    monkeypatch.setitem(fitting.TREE_SETTINGS, "num_iterations", 40)
    monkeypatch.setattr("buildings.use.experiments.NETWORKS", {"DNN": "deep"})
    source, target = register("b.gpkg"), register("a.gpkg", east_m=9000)

    def run(name, *paths):
        return table(eaves("evaluate", "use", *paths, "--experiment", name, *USE).out, name)

    baselines = run("baselines", source)
    assert baselines["b.gpkg: always residential"]["recall"] == "1.000"
    assert float(baselines["b.gpkg: random forest"]["macro-F1"]) > 0.95
    assert list(run("ablation", source)) == ["b.gpkg: always residential", "b.gpkg: shape"]
    assert float(run("transfer", source, target)["a.gpkg: Eaves, adapted"]["macro-F1"]) > 0.9
    with pytest.raises(SystemExit, match="at least one to score"):
        run("transfer", source)


def test_a_file_with_no_recorded_use_is_refused(eaves, register, tmp_path):
    with pytest.raises(SystemExit, match="--use-column"):
        eaves("train", "use", register("a.gpkg"), "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_city_given_twice_is_refused(eaves, register):
    path = register("a.gpkg")
    copy = path.with_name("b.gpkg")
    copy.write_bytes(path.read_bytes())
    with pytest.raises(SystemExit, match="once"):
        eaves("evaluate", "use", path, copy, "--retrain", *USE)
