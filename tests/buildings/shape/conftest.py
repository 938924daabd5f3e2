import numpy as np
import pytest
import shapely

from buildings.shape.model import ShapeModel

# Drawn apart from the training sketches. Each mark is a cell of 4 m.
PLANS = {
    "E": ["#.#.#", "#.#.#", "#####"],
    "F": ["#.#..", "#.#..", "#####"],
    "H": ["#..#", "####", "#..#"],
    "I": ["####"],
    "L": ["#..", "#..", "###"],
    "O": ["#"],
    "T": ["###", ".#.", ".#."],
    "U": ["#..#", "#..#", "####"],
    "Z": ["##.", ".#.", ".##"],
    "other": [".#.", "###", ".#."],
}
Y_ARMS = [[(0, 0), (0, -10)], [(0, 0), (8.7, 5)], [(0, 0), (-8.7, 5)]]


@pytest.fixture(scope="session")
def model():
    return ShapeModel.load()


@pytest.fixture(scope="session")
def letters():
    """One outline of each class, and their labels."""
    outlines = {"Y": shapely.MultiLineString(Y_ARMS).buffer(2, cap_style="flat")}
    for label, plan in PLANS.items():
        y, x = 4 * np.argwhere(np.array([list(row) for row in plan]) == "#").T
        outlines[label] = shapely.union_all(shapely.box(x, y, x + 4, y + 4)).simplify(0)
    return np.array(list(outlines.values())), np.array(list(outlines), dtype=object)
