import numpy as np
import pytest
import shapely

from core.crs import WGS84, reproject
from core.errors import EavesError
from imagery.coaching.cutting import cut_patches
from imagery.coaching.exam import examine
from imagery.coaching.methods import Order, train
from imagery.coaching.pictures import Suspect
from imagery.detection.detector import load_detector
from imagery.detection.examples import GROUND, UNKNOWN
from imagery.detection.offsets import moved
from imagery.rasters.bands import RGB


def built_pixels(examples):
    return sum(np.count_nonzero(example.labels > GROUND) for example in examples)


def test_a_true_register_is_left_where_it_is_and_a_fifth_is_held_out(chosen, suburb):
    learnt, held = chosen.count(held_out=False), chosen.count(held_out=True)
    assert chosen.offset_m == (0, 0)
    assert len(chosen.suspects) <= 0.03 * len(suburb[1])
    assert learnt + held >= 0.95 * len(suburb[1])
    assert 0.15 < held / (learnt + held) < 0.45


def test_a_register_off_its_roofs_is_moved_onto_them(chosen, suburb, cut):
    shifted = cut(moved(suburb[1], np.tile([-3.0, 2.0], (len(suburb[1]), 1))))
    assert shifted.offset_m == pytest.approx((3, -2), abs=0.3)
    true, mended = (examine(load_detector(), each) for each in (chosen, shifted))
    assert mended.total.f1 > true.total.f1 - 0.1 > 0.6
    assert mended.pictures["hit"][0].startswith(b"RIFF")


def test_wrong_footprints_are_set_aside_until_someone_decides(suburb, cut):
    outlines = suburb[1][np.argsort(-shapely.area(suburb[1]))]
    west, south, east, north = shapely.total_bounds(outlines)
    x, y = np.mgrid[west + 20 : east - 20 : 30, south + 20 : north - 20 : 30].reshape(2, -1)
    lawns = shapely.box(x, y, x + 9, y + 9)
    lawns = lawns[shapely.distance(lawns, shapely.union_all(outlines)) > 3][:5]
    chosen = cut(np.concatenate([outlines[:5], outlines[10:], lawns]))

    suspects = list(Suspect.all_in(chosen))
    places = reproject(shapely.points([each.place for each in suspects]), WGS84, suburb[0].crs)
    bare = np.array([each.suspicion == "bare" for each in suspects])
    assert shapely.union_all(lawns).contains(places[bare]).sum() >= 4
    assert shapely.union_all(outlines[5:10]).contains(places[~bare]).sum() >= 4

    roofs, ground = (chosen.decided(dict.fromkeys(chosen.suspects, v)) for v in (True, False))
    undecided, as_roofs, as_ground = (s.examples(RGB, 0.5) for s in (chosen, roofs, ground))
    assert built_pixels(as_roofs) > built_pixels(undecided) == built_pixels(as_ground)
    assert not ground.suspects


def test_ground_beyond_the_register_is_not_taught_as_empty(suburb, cut):
    middle = shapely.centroid(shapely.union_all(suburb[1])).x
    chosen = cut(suburb[1][shapely.bounds(suburb[1])[:, 2] < middle])
    for chip in chosen.chips:
        columns = np.flatnonzero((chip.example.labels != UNKNOWN).any(axis=0))
        assert ((chip.grid.transform @ (columns, 0))[0] < middle + 26).all()


def test_patches_label_only_themselves_and_train_only_the_pixels(suburb, tmp_path):
    mosaic, outlines = suburb
    roofs = shapely.point_on_surface(outlines[40:43])
    patches = [shapely.buffer(each, 2) for each in (roofs, moved(roofs, np.full((3, 2), 12.0)))]
    chosen = cut_patches(mosaic, *(reproject(each, mosaic.crs, WGS84) for each in patches))
    labels = np.concatenate([chip.example.labels.ravel() for chip in chosen.chips])
    m2 = np.array([(labels > GROUND).sum(), (labels == GROUND).sum()]) * chosen.metres_per_pixel**2
    assert m2 == pytest.approx(shapely.area(patches).sum(axis=1), rel=0.35)
    with pytest.raises(EavesError, match="only the pixel"):
        train(chosen, Order("fast"), tmp_path, tmp_path)


def test_too_few_or_distant_footprints_are_refused(suburb, cut):
    with pytest.raises(EavesError, match="at least 10"):
        cut(suburb[1][:4])
    with pytest.raises(EavesError, match="No footprint lies on the imagery"):
        cut(moved(suburb[1], np.full((len(suburb[1]), 2), 9000.0)))


@pytest.mark.parametrize(
    ("order", "available", "bands"),
    [
        (Order(), (*RGB, "nir"), RGB),
        (Order(), ("red", "green", "nir"), ("nir", "red", "green")),
        (Order(bands="rgbn"), (*RGB, "nir"), (*RGB, "nir")),
        (Order("pixels"), (*RGB, "nir"), (*RGB, "nir")),
    ],
)
def test_which_bands_are_learnt_from(order, available, bands):
    assert order.bands_of(available) == bands


def test_bands_that_the_imagery_lacks_are_refused():
    with pytest.raises(EavesError, match="only the bands red, green, blue"):
        Order(bands="nrg").bands_of(RGB)
