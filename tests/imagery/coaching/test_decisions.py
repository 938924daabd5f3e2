from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from rasterio.features import geometry_mask

from core.crs import WGS84, reproject
from imagery.coaching import cutting
from imagery.coaching.decisions import Decisions
from imagery.detection.examples import GROUND, UNKNOWN
from imagery.detection.offsets import moved


@pytest.fixture(scope="module")
def reviewed(suburb):
    """A register 3 m off its roofs, with six roofs missing and five footprints on lawns."""
    mosaic, outlines = suburb[0], suburb[1][np.argsort(-shapely.area(suburb[1]))]
    west, south, east, north = shapely.total_bounds(outlines)
    x, y = np.mgrid[west + 20 : east - 20 : 30, south + 20 : north - 20 : 30].reshape(2, -1)
    lawns = shapely.box(x, y, x + 9, y + 9)
    lawns = lawns[shapely.distance(lawns, shapely.union_all(outlines)) > 3][:5]
    register = np.concatenate([outlines[:5], outlines[11:], lawns])
    town = SimpleNamespace(
        roofs=np.concatenate([outlines[5:8], lawns[:2]]),
        ground=np.concatenate([outlines[8:11], lawns[2:]]),
        unsure=outlines[11:31],
    )
    places = np.concatenate([town.roofs, town.ground])
    shifted = moved(register, np.tile([-3.0, 0], (len(register), 1)))
    decided = (
        reproject(each, mosaic.crs, mosaic.metric_crs) for each in (places, town.roofs, town.unsure)
    )
    footprints = reproject(shifted, mosaic.crs, WGS84)
    town.chosen = cutting.cut_register(mosaic, footprints, decided=Decisions(*decided))
    return town


def labels_in(chosen, outline, crs):
    """Under the outline less its very edge, with whether each pixel is held out."""
    labels, held_out = [], []
    inner = reproject(np.array([outline.buffer(-0.6)]), crs, chosen.chips[0].grid.crs)
    for chip in chosen.chips:
        inside = geometry_mask(inner, chip.example.labels.shape, chip.grid.transform, invert=True)
        labels += chip.example.labels[inside].tolist()
        held_out += [chip.held_out] * inside.sum()
    return np.array(labels), np.array(held_out)


def test_decisions_overrule_the_register_and_are_not_asked_again(reviewed, suburb):
    chosen, crs = reviewed.chosen, suburb[0].crs
    assert chosen.offset_m == pytest.approx((3, 0), abs=0.3)
    for roof in reviewed.roofs:
        (label,) = set(labels_in(chosen, roof, crs)[0])
        assert label > GROUND
        assert label not in chosen.suspects
    for ground in reviewed.ground:
        assert set(labels_in(chosen, ground, crs)[0]) == {GROUND}
    assert chosen.decided_cases == 11


def test_places_in_doubt_teach_nothing_but_stay_in_the_test(reviewed, suburb):
    found = [labels_in(reviewed.chosen, each, suburb[0].crs) for each in reviewed.unsure]
    labels, held_out = map(np.concatenate, zip(*found, strict=True))
    assert set(labels[~held_out]) == {UNKNOWN}
    assert (labels[held_out] > GROUND).mean() > 0.95
    assert reviewed.chosen.unsure_cases == sum(not held.all() for _, held in found)


def test_chips_with_decisions_are_taken_first():
    x, y = cutting.CHIP_WIDTH_M * np.mgrid[:40, :40].reshape(2, -1) + 50
    outlines = shapely.box(x, y, x + 10, y + 10)
    decided = outlines[::40]
    cells = cutting._Cells.around(outlines, shapely.union_all(outlines).envelope, decided)
    assert len(cells.places) == cutting.MAX_CHIPS
    assert shapely.union_all(cells.boxes()).contains(decided).all()
