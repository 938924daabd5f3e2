import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from buildings.shape import noise
from buildings.shape.cleaning import MAX_CORNERS, clean
from buildings.shape.rings import Rings


@given(seed=st.integers(0, 2**32), spacing=st.floats(0.01, 1))
def test_only_the_corners_remain(letters, seed, spacing):
    outlines, _ = letters
    rng = np.random.default_rng(seed)
    dirty = noise.jittered(noise.densified(outlines, spacing), 0.0005, rng)
    dirty = noise.moved(noise.with_repeated_points(dirty, rng), rng)
    corners = shapely.get_num_coordinates(outlines) - 1
    assert clean(Rings.outer(dirty)).counts.tolist() == corners.tolist()


def test_a_rough_outline_keeps_a_bounded_number_of_corners(letters):
    rough = noise.jittered(noise.densified(letters[0], 0.001), 0.03, np.random.default_rng(0))
    assert clean(Rings.outer(rough)).counts.max() <= MAX_CORNERS
