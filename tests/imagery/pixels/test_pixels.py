import cv2
import numpy as np
import pytest
import rasterio
import shapely
from sklearn.metrics import cohen_kappa_score

from core.crs import WGS84, reproject
from core.errors import EavesError
from imagery.coaching.cutting import cut_patches
from imagery.coaching.methods import Order, train
from imagery.detection.detector import load_detector
from imagery.detection.examples import UNKNOWN
from imagery.detection.masks import mask_picture, write_mask
from imagery.detection.survey import Survey
from imagery.pixels.detector import LEARNERS, STACK, Stack
from imagery.pixels.features import Enhancement, features
from imagery.pixels.graph import as_onnx
from imagery.pixels.learners import Learners, fit_combiner
from imagery.pixels.scores import counts, figures
from imagery.rasters.bands import RGB
from imagery.rasters.mosaic import open_mosaic
from tests.scenes import write_scene


def test_the_graph_answers_as_scikit_learn_does():
    values = np.random.default_rng(0).normal(size=(1500, 6)).astype(np.float32)
    is_roof = values[:, 0] * values[:, 1] + values[:, 2] > 0
    learners = Learners.fitted(values[:800], is_roof[:800])
    votes = learners.votes(values[800:])
    combiner = fit_combiner(votes, is_roof[800:])
    stack = Stack(as_onnx(learners, combiner))
    *ours, stacked = stack.answers((*LEARNERS, STACK), values[800:])
    np.testing.assert_allclose(np.transpose(ours), votes, atol=1e-3)
    assert np.mean(np.abs(stacked - combiner.predict_proba(votes)[:, 1]) < 1e-3) > 0.98
    assert np.mean((stack.probabilities(values[800:]) > 0.5) == (stacked > 0.5)) > 0.99


@pytest.mark.parametrize("bands", [RGB, ("red", "green", "nir"), (*RGB, "nir", "pan"), ("pan",)])
@pytest.mark.parametrize("most", [0, 255])
def test_any_bands_give_finite_features(bands, most):
    pixels = np.random.default_rng(0).integers(0, most + 1, (9, 40, len(bands)), np.uint8)
    values = features(pixels, bands, Enhancement.fitted([pixels], bands), 0.5)
    assert values.shape[:2] == (9, 40)
    assert np.isfinite(values).all()


def test_the_papers_scores():
    truth, found = np.zeros((2, 10, 10), np.int32)
    truth[:2, :4], truth[4:6, :4], truth[9] = 1, 2, UNKNOWN
    found[:2, 1:5], found[7:, 7:] = 1, 2
    scores = figures(counts(truth, found))
    kappa = cohen_kappa_score(truth[:9].ravel() > 0, found[:9].ravel() > 0)
    assert scores == pytest.approx(
        {
            "accuracy": 72 / 90,
            "kappa": kappa,
            "sensitivity": 6 / 16,
            "specificity": 66 / 74,
            "detection percentage": 50,
            "branch factor": 50,
        },
        abs=1e-3,
    )


def test_a_few_patches_train_a_detector_whose_mask_lies_on_the_roofs(tmp_path):
    outlines = write_scene(tmp_path / "town.tif")
    mosaic, built = open_mosaic([tmp_path / "town.tif"]), shapely.union_all(outlines)
    west, south, east, north = built.bounds
    spots = shapely.points(np.mgrid[west:east:21, south:north:21].reshape(2, -1).T)
    others = shapely.buffer(spots[shapely.distance(spots, built) > 4], 3)
    roofs = shapely.buffer(outlines[shapely.area(outlines) > 60][::2], -1)
    roofs, others = (reproject(each, mosaic.crs, WGS84) for each in (roofs, others))

    with pytest.raises(EavesError, match="Draw more patches"):
        train(cut_patches(mosaic, roofs[:1], others), Order("pixels"), tmp_path, tmp_path)
    card = train(cut_patches(mosaic, roofs, others), Order("pixels", 0.1), tmp_path, tmp_path)
    (table,) = card.scores["tables"].values()
    assert list(table) == [*LEARNERS, STACK]

    write_mask(Survey(mosaic, load_detector(tmp_path)), tmp_path / "mask.tif")
    with rasterio.open(tmp_path / "mask.tif") as file:
        marked = file.read(1) == 1
        true = rasterio.features.geometry_mask([built], file.shape, file.transform, invert=True)
    assert (marked & true).sum() / (marked | true).sum() > 0.45
    png, bounds = mask_picture(tmp_path / "mask.tif")
    opacity = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)[..., 3]
    assert (opacity > 0).mean() == pytest.approx(marked.mean(), abs=0.02)
    assert bounds == pytest.approx(mosaic.footprint(WGS84).bounds, abs=2e-5)
