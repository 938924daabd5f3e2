import numpy as np
import pytest
import shapely

from buildings.clues import Clues
from buildings.context import Context
from buildings.use.scene import Scene


@pytest.fixture(scope="session")
def make_scene():
    def make(outlines, context=(), **fields):
        """`context` is a list of (geometry, "key=value")."""
        count = len(outlines)
        rows = [(geometry, *tag.split("="), "") for geometry, tag in context]
        nothing = {name: np.full(count, np.nan) for name in ("residential", "floors", "radiance")}
        nothing |= {
            name: np.zeros(count, bool) for name in ("has_name", "has_address", "corrected")
        }
        nothing |= {"use_type": np.full(count, -1), "ground_folds": np.zeros(count, int)}
        nothing["clues"] = Clues.none(count)
        return Scene(
            outlines=np.array(outlines, dtype=object),
            context=Context(*np.array(rows, dtype=object).reshape(-1, 4).T),
            **nothing | fields,
        )

    return make


@pytest.fixture(scope="session")
def town():
    """900 rectangles of 7 to 20 m a side, on a grid 1.5 km wide."""
    x, y = np.mgrid[0:1500:50, 0:1500:50].reshape(2, -1)
    width, depth = np.random.default_rng(0).uniform(7, 20, (2, len(x)))
    return shapely.box(x, y, x + width, y + depth)
