"""On rendered height models: pitched roofs and rough trees on a slope."""

import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from pyproj import CRS

from core.crs import reproject, transformer
from core.errors import EavesError
from imagery.changes.heights import open_heights
from imagery.detection.offsets import moved
from tests.imagery.changes.towns import HOUSES, LOCAL, changes, flagged

UTM = "EPSG:32631"
IN_FEET = "+proj=tmerc +lon_0=3.2 +lat_0=44.9 +datum=WGS84 +units=us-ft"
EAVES_M = 4 + np.arange(50) % 7
TOWN = shapely.box(-40, -40, 330, 180)


def render(crs=UTM, pixel=1.0, standing=range(50), trees=(), shift=0):
    """The place of the pixels, the heights above ground, and the ground."""
    west, south, east, north = reproject(np.array([TOWN]), LOCAL, CRS(crs))[0].bounds
    across = np.meshgrid(np.arange(west, east, pixel), np.arange(north, south, -pixel))
    x, y = np.array(transformer(CRS(crs), LOCAL).transform(*across)) - shift
    random = np.random.default_rng(0)
    above = random.normal(0, 0.05, x.shape)
    for house in [*standing, *trees]:
        left, near, right, far = HOUSES[house].bounds
        on = (x > left) & (x < right) & (y > near) & (y < far)
        pitch = 0.5 * np.minimum(x[on] - left, right - x[on])
        above[on] += random.normal(12, 1, on.sum()) if house in trees else EAVES_M[house] + pitch
    place = Affine(pixel, 0, west - pixel / 2, 0, -pixel, north + pixel / 2)
    return place, above, 300 + 0.1 * x


def write(path, place, values, crs=UTM, dtype="float32", nodata=None, **tags):
    path.parent.mkdir(exist_ok=True)
    height, width = values.shape
    with rasterio.open(path, "w", "GTiff", width, height, 1, crs, place, dtype, nodata) as file:
        file.write(values.astype(dtype), 1)
        for name, value in tags.items():
            setattr(file, name, [value])
    return [path]


def ndsm(folder, is_older=False, **scene):
    return open_heights(write(folder / "ndsm.tif", *render(**scene)[:2]), is_older=is_older)


def dsm_and_coarse_dtm(folder):
    place, above, ground = render()
    coarse, _, terrain = render(IN_FEET, 16.0)
    dtm = write(folder / "dtm.tif", coarse, terrain, IN_FEET, units="metre")
    return open_heights(write(folder / "dsm.tif", place, above + ground), dtm)


def in_feet(folder):
    place, above, _ = render(IN_FEET, 3.0)
    return open_heights(write(folder / "a.tif", place, above / 0.3048, IN_FEET))


def in_degrees(folder):
    return open_heights(write(folder / "a.tif", *render("EPSG:4326", 1e-5)[:2], "EPSG:4326"))


def in_scaled_integers(folder):
    place, above, _ = render()
    return open_heights(write(folder / "a.tif", place, above * 100, dtype="int16", scales=0.01))


def in_sheets_with_collars(folder):
    place, above, _ = render()
    west, east = above[:, :250].copy(), above[:, 150:].copy()
    west[:, 200:], east[:, :40] = -9999, 77
    write(folder / "sheets" / "b.tif", place, west)
    write(folder / "sheets" / "a.tif", place @ Affine.translation(150, 0), east, nodata=77)
    return open_heights([folder / "sheets"])


def where_the_imagery_is(folder):
    return ndsm(folder, shift=4)


@pytest.mark.parametrize(
    "model",
    [
        *(ndsm, dsm_and_coarse_dtm, in_feet, in_degrees, in_scaled_integers),
        *(in_sheets_with_collars, where_the_imagery_is),
    ],
)
def test_each_footprint_and_new_roof_gets_its_height(tmp_path, model):
    far = shapely.box(900, 0, 910, 10)
    roofs = moved(np.array([far, *HOUSES]), np.full((51, 2), 4.0))
    cases = changes([far, *HOUSES[:49]], roofs, heights=model(tmp_path))
    assert np.isnan(cases.height_m[0])
    assert cases.height_m[1:] == pytest.approx(EAVES_M + 1.3, abs=0.9)
    assert flagged(cases) == {50: "new"}
    assert "shows a building" in cases.reason[50]


def test_heights_confirm_dismiss_or_hide_a_change(tmp_path):
    # 0 is gone, 1 was missed, 2 lies under trees; 47 and 48 are new, and 49 is a car park.
    heights = ndsm(tmp_path, standing=[1, *range(3, 49)], trees=[2])
    roofs = np.delete(HOUSES, [0, 1, 2])
    confidences = np.r_[np.linspace(0.7, 1, 44), 0.95, 0.82, 0.88]
    without = changes(HOUSES[:47], roofs, confidences=confidences)
    assert without.new_roofs.tolist() == [44, 46]
    cases = changes(HOUSES[:47], roofs, confidences=confidences, heights=heights)
    assert cases.change[:3].tolist() == ["demolished", "ambiguous", "not_observed"]
    assert cases.new_roofs.tolist() == [44, 45]
    assert cases.confidence[0] > without.confidence[0]
    assert cases.confidence[1] < 0.5 < without.confidence[1]
    assert cases.reason[2].endswith("The height model shows trees.")


@pytest.mark.parametrize(("new", "is_older"), [(1, True), (4, False)])
def test_an_older_model_speaks_against_no_change_whether_told_or_evident(tmp_path, new, is_older):
    heights = ndsm(tmp_path, is_older, standing=range(50 - new))
    cases = changes(HOUSES[:-new], HOUSES[1:], heights=heights)
    assert flagged(cases) == {0: "demolished"} | dict.fromkeys(range(50 - new, 50), "new")
    assert "older height model shows a building" in cases.reason[0]


def test_the_wrong_model_is_refused(tmp_path):
    place, above, ground = render()
    dsm = write(tmp_path / "dsm.tif", place, above + ground)
    dtm = write(tmp_path / "dtm.tif", place, ground)
    for files, message in [
        ([dsm], "give its DTM too"),
        ([dtm, dsm], "not swapped"),
        ([write(tmp_path / "cm.tif", place, above.round() * 100)], "which unit"),
        ([write(tmp_path / "far.tif", place, above, "EPSG:32633")], "no values at any"),
        ([write(tmp_path / "coarse.tif", place @ Affine.scale(30), above)], "too coarse"),
        ([write(tmp_path / "unplaced.tif", place, above, None)], "does not state its"),
    ]:
        with pytest.raises(EavesError, match=message):
            changes(HOUSES, HOUSES, heights=open_heights(*files))


def test_with_no_change_there_are_still_heights(tmp_path):
    cases = changes(HOUSES, HOUSES, heights=ndsm(tmp_path))
    assert not flagged(cases)
    assert (cases.height_m > EAVES_M).all()
