from types import SimpleNamespace

import numpy as np
import pytest

from imagery.detection.calibration import best_cut, stretched
from imagery.detection.examples import GROUND, UNKNOWN, Example
from imagery.detection.roofs import Roofs


@pytest.mark.parametrize(("third", "low", "high"), [(GROUND, 0.8, 0.9), (UNKNOWN, 0.3, 0.8)])
def test_the_cut_parts_hits_from_false_alarms_on_known_ground(third, low, high):
    def row(*labels):
        return np.kron([labels], np.ones((10, 10), np.int32))

    found = Roofs(row(1, 2, 3, 4), np.array([0, 0.95, 0.9, 0.8, 0.3]))
    example = Example(np.zeros((10, 40, 3), np.uint8), row(7, 9, third, GROUND), 0.5, "")
    assert low < best_cut(SimpleNamespace(find=lambda _: found), [example], 1) < high


def test_the_cut_moves_to_the_default():
    assert stretched(np.array([0, 0.4, 0.8, 0.9, 1]), 0.8) == pytest.approx([0, 0.3, 0.6, 0.8, 1])
