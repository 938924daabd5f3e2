import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from shapely import MultiPolygon, Point, Polygon, box

from buildings.shape import noise
from buildings.shape.evaluation import predict
from buildings.shape.model import BATCH_OUTLINES, NETWORK_NAME, SHAPES, SHIPPED, ShapeModel
from core.errors import EavesError

HOUSE = box(0, 0, 10, 9)
ELL = box(0, 0, 30, 8) | box(0, 0, 8, 25)
CASES = {
    "block with a porch": (HOUSE | box(4, 9, 6, 10.2), "O"),
    "block with a notch": (HOUSE - box(8, 7, 10, 9), "O"),
    "block round a courtyard": (HOUSE - box(2, 2, 8, 7), "O"),
    "just too short to be long": (box(0, 0, 15.5, 10), "O"),
    "just long enough": (box(0, 0, 16.5, 10), "I"),
    "trapezoid": (Polygon([(0, 0), (30, 0), (27, 9), (2, 9)]), "I"),
    "terrace": (
        shapely.union_all([box(0, 0, 80, 8), *(box(x, 8, x + 4, 11) for x in range(3, 80, 10))]),
        "I",
    ),
    "block with a corner cut off": (Polygon([(0, 0), (10, 0), (10, 4), (4, 9), (0, 9)]), "O"),
    "block with rounded corners": (HOUSE.buffer(2), "O"),
    "block with a deep porch": (HOUSE - box(4, 6.5, 6.2, 9), "O"),
    "block with two notches": (HOUSE - box(0, 0, 2, 2.5) - box(7.5, 7, 10, 9), "O"),
    "wedge": (Polygon([(0, 0), (12, 0), (12, 5), (0, 10)]), "O"),
    "wing with a corner cut off": (ELL - Polygon([(0, 0), (7, 0), (0, 7)]), "L"),
    "wings round a yard, notched": (box(0, 0, 20, 16) - box(6, 7, 14, 16) - box(0, 0, 3, 3), "U"),
    "sliver": (Polygon([(0, 0), (100, 0), (50, 1e-6)]), "I"),
    "house with a wing": (HOUSE | box(0, 9, 5, 15), "L"),
    "tiny": (shapely.transform(ELL, lambda points: points * 1e-6), "L"),
    "far from the origin": (shapely.transform(ELL, lambda points: points / 10 + 9e6), "L"),
    "largest part second": (MultiPolygon([box(50, 0, 55, 5), ELL, box(60, 0, 65, 5)]), "L"),
    "circle of 20,000 vertices": (Point(0, 0).buffer(10, quad_segs=5000), "other"),
    "triangle": (Polygon([(0, 0), (10, 0), (0, 10)]), "other"),
}


@pytest.mark.parametrize(("outline", "shape"), CASES.values(), ids=CASES)
def test_everyday_and_awkward_outlines(model, outline, shape):
    assert predict(model, np.array([outline])) == [shape]


@given(seed=st.integers(0, 2**32), spacing=st.floats(0.02, 1), sigma=st.floats(0, 0.01))
def test_letters_survive_any_pose_and_light_noise(model, letters, seed, spacing, sigma):
    outlines, labels = letters
    rng = np.random.default_rng(seed)
    dirty = noise.moved(noise.jittered(noise.densified(outlines, spacing), sigma, rng), rng)
    assert predict(model, dirty).tolist() == labels.tolist()


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=3, max_size=60))
def test_any_polygon_gets_probabilities(model, points):
    parts = shapely.make_valid(Polygon(points), method="structure", keep_collapsed=False)
    chances = model.probabilities(np.array([HOUSE if parts.is_empty else parts]))
    assert (chances >= 0).all()
    assert chances.sum() == pytest.approx(1, abs=1e-5)


def test_confidence_falls_between_two_classes(model):
    blocks = box(0, 0, 10, 10), box(0, 0, 16, 10), box(0, 0, 30, 10)
    assert_allclose(model.probabilities(np.array(blocks)).max(axis=1), [1, 0.5, 1], atol=0.01)


def test_answers_keep_their_order_across_batches(model, letters):
    outlines, _ = letters
    rows = np.random.default_rng(0).integers(len(outlines), size=BATCH_OUTLINES + 50)
    expected = model.probabilities(outlines)[rows]
    assert_allclose(model.probabilities(outlines[rows]), expected, atol=1e-4)


def test_no_outlines(model):
    assert model.probabilities(np.empty(0, dtype=object)).shape == (0, len(SHAPES))


def test_an_embedding_finds_its_own_letter(model, letters):
    outlines, _ = letters
    copies = noise.stretched(outlines, 0.03, np.random.default_rng(0))
    similarity = model.embeddings(copies) @ model.embeddings(outlines).T
    assert similarity.argmax(axis=1).tolist() == list(range(len(outlines)))


def test_a_damaged_or_wrong_model_is_refused(model, tmp_path):
    shutil.copytree(SHIPPED, tmp_path, dirs_exist_ok=True)
    (tmp_path / NETWORK_NAME).write_bytes(b"cut short")
    with pytest.raises(EavesError, match=f"no readable {NETWORK_NAME}"):
        ShapeModel.load(tmp_path)
    replace(model.card, task="use").write(tmp_path)
    with pytest.raises(EavesError, match="holds a use model"):
        ShapeModel.load(tmp_path)


def test_serving_loads_no_torch():
    code = (
        "import sys, buildings.shape.model as m; m.ShapeModel.load(); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
