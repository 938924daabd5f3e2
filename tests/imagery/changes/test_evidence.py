from dataclasses import replace

import numpy as np
import pytest
import shapely

from core.crs import WGS84, parse_crs, reproject
from imagery.changes.finding import find_changes
from imagery.changes.ground import Side
from imagery.detection.detector import load_detector
from imagery.rasters.mosaic import open_mosaic
from tests.imagery.changes.towns import flagged, lawn_among
from tests.scenes import CRS, write_scene


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """A run that missed a plain roof, that roof, and a lawn."""
    path = tmp_path_factory.mktemp("evidence") / "flight.tif"
    roofs = write_scene(path)
    roofs = roofs[np.argsort(-shapely.area(roofs))]
    *roofs, lawn = reproject(np.array([*roofs, lawn_among(roofs)]), parse_crs(CRS), WGS84)
    missed = roofs.pop(4)
    return Side(np.array(roofs), mosaic=open_mosaic([path]), detector=load_detector()), missed, lawn


def changed(cases):
    return {at: change for at, change in flagged(cases).items() if change != "not_observed"}


@pytest.mark.parametrize("has_detector", [True, False])
def test_a_missed_roof_is_not_demolished_if_the_imagery_shows_it(scene, has_detector):
    run, missed, lawn = scene
    run = run if has_detector else replace(run, detector=None)
    cases = find_changes(Side(np.array([missed, lawn, *run.outlines])), run)
    assert changed(cases) == {1: "demolished"}
    assert cases.reason[0].endswith("The imagery shows a roof there.")
    assert cases.reason[1].endswith("The imagery shows no sign of a roof.")


def test_a_roof_that_the_earlier_run_missed_is_not_new_nor_one_it_made_up_demolished(scene):
    run, missed, lawn = scene
    earlier = replace(run, outlines=np.array([lawn, *run.outlines]))
    later = Side(np.array([missed, *run.outlines]))
    assert sorted(changed(find_changes(Side(earlier.outlines), later)).values()) == [
        "demolished",
        "new",
    ]
    assert not changed(find_changes(earlier, later))
