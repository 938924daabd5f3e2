import numpy as np
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.features import rasterize
from scipy import ndimage

from imagery.detection.tracing import trace


def test_outlines_follow_pixel_edges_and_keep_holes():
    labels = np.zeros((5, 8), np.int32)
    labels[:4, :5], labels[1:3, 1:3], labels[2:, 5:] = 7, 0, 2_000_000_000
    outlines = trace(labels)
    assert outlines.keys() == {7, 2_000_000_000}
    assert outlines[7].equals(shapely.box(0, 0, 5, 4) - shapely.box(1, 1, 3, 3))
    assert outlines[2_000_000_000].equals(shapely.box(5, 2, 8, 5))


def test_only_labels_above_zero_are_traced():
    assert trace(np.array([[0, -1], [0, 0]], np.int32)) == {}


@settings(max_examples=150)
@given(seed=st.integers(0, 2**32), height=st.integers(1, 16), width=st.integers(1, 16))
def test_each_outline_covers_exactly_the_largest_part_of_its_label(seed, height, width):
    rng = np.random.default_rng(seed)
    labels = rng.choice(4, (height, width), p=rng.dirichlet([1, 3, 1, 1])).astype(np.int32)
    outlines = trace(labels)
    assert outlines.keys() == set(labels.flat) - {0}
    for label, outline in outlines.items():
        parts, count = ndimage.label(labels == label)
        covered = rasterize([outline], labels.shape).astype(bool)
        assert outline.geom_type == "Polygon"
        assert outline.is_valid
        assert outline.area == covered.sum()
        assert (covered == (parts == parts[covered][0])).all()
        assert (
            shapely.Polygon(outline.exterior).area >= np.bincount(parts.flat)[1 : count + 1].max()
        )
