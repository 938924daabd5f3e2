import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import box

from buildings.lookalikes.harmonics import harmonics, standardised
from buildings.lookalikes.vectors import vectors
from buildings.shape.evaluation import retrieval_scores
from eaves.commands.evaluate_shape import read_splits
from tests.buildings.lookalikes.outlines import BLOCK, COURT, FOOTPRINTS, pairs


def distances(model, query, *others):
    outlines = np.array([query, *others])
    holes = [sum(len(part.interiors) for part in shapely.get_parts(each)) for each in outlines]
    first, *rest = vectors(model, outlines, np.array(holes))
    return np.linalg.norm(rest - first, axis=1)


@pytest.mark.parametrize("outline", FOOTPRINTS)
def test_the_first_harmonic_is_the_area_in_each_ring(outline):
    (standard,), radii = standardised(np.array([outline])), np.array([0.4, 0.8, 3])
    within = [(standard & shapely.Point(0, 0).buffer(r, quad_segs=64)).area for r in radii]
    first = harmonics(np.array([standard]), radii, 2, 512)[0, :, 0]
    rings = np.pi * np.diff(radii**2, prepend=0)
    assert first * np.sqrt(rings) == pytest.approx(np.diff(within, prepend=0), abs=0.002)


@given(pairs)
def test_how_an_outline_is_drawn_does_not_move_its_vector(model, pair):
    assert distances(model, *pair)[0] < 0.03


def test_blocks_lie_in_the_order_of_their_proportions(model):
    longer = [box(0, 0, length, 10) for length in (11, 13, 17, 25, 40, 80)]
    assert (np.diff(distances(model, box(0, 0, 10, 10), *longer)) > 0).all()


def test_a_courtyard_is_nearer_to_another_than_to_the_same_block_without_one(model):
    other, solid = distances(model, COURT, box(0, 0, 30, 22) - box(9, 6, 19, 15), BLOCK)
    assert other < solid / 2


@given(st.floats(0.01, 1e4), st.floats(0.01, 1e4), st.floats(0, 1))
def test_a_sliver_has_a_vector_that_the_database_takes(model, length, width, apex):
    slivers = [box(0, 0, length, width), shapely.Polygon([(0, 0), (length, 0), (apex, width)])]
    assert np.isfinite(distances(model, *slivers)).all()


def test_the_stored_vector_beats_the_paper_on_the_test_split(model, real_data):
    _, test = read_splits(real_data / "vector" / "shapes" / "building_shapes_5010.gpkg")
    stored = vectors(model, test.outlines, np.zeros(len(test.labels), int)).astype(np.float16)
    scores = retrieval_scores(stored.astype(np.float32), test.labels)
    assert scores["FT"] >= 0.98
    assert scores["NDCG"] >= 0.998
