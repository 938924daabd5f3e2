import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from rasterio.features import rasterize
from scipy import ndimage
from shapely import Point, Polygon, affinity, box

from imagery.detection.outlines import OUTSET_PX, STRAY_PX, STRAY_SIZES, regularise
from imagery.detection.tracing import trace

PIXEL_M = 0.4
SEEDS = st.integers(0, 2**32)
SQUARE_PLANS = {
    "house": box(0, 0, 12, 8),
    "shed": box(0, 0, 4, 3),
    "warehouse": box(0, 0, 240, 90),
    "L": box(0, 0, 18, 14) - box(8, 7, 18, 14),
    "U": box(0, 0, 24, 16) - box(8, 7, 16, 16),
    "courtyard": box(0, 0, 40, 30) - box(12, 10, 28, 20),
}


def as_detected(plan, seed):
    """The plan, turned and moved, and the trace of a blurred, noisy mask of it."""
    rng = np.random.default_rng(seed)
    turned = affinity.rotate(plan, rng.uniform(0, 360))
    true = shapely.transform(turned, lambda xy: xy - turned.bounds[:2] + rng.uniform(4, 5, 2))
    pixels = shapely.transform(true, lambda xy: xy / PIXEL_M)
    shape = int(pixels.bounds[3]) + 10, int(pixels.bounds[2]) + 10
    mask = rasterize([pixels], shape) + rng.normal(0, 0.1, shape)
    traced = trace((ndimage.gaussian_filter(mask, 1.5) > 0.5).astype(np.int32))[1]
    return true, shapely.transform(traced, lambda xy: xy * PIXEL_M)


def blobs(seed):
    """Ragged outlines of every size, down to one pixel, with holes, necks and spurs."""
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=(120, 120)), rng.uniform(0.7, 5))
    outlines = trace(ndimage.label(field > rng.uniform(-0.3, 1) * field.std())[0])
    return shapely.transform(np.array(list(outlines.values())), lambda xy: xy * PIXEL_M)


def redrawn(polygon):
    return regularise(np.array([polygon]), PIXEL_M)[0]


def turns(outline):
    """The degrees by which the outline turns at each corner of each ring."""
    sides = [
        np.diff(shapely.get_coordinates(ring) @ (1, 1j)) for ring in shapely.get_rings(outline)
    ]
    return np.concatenate([abs(np.angle(each / np.roll(each, 1), deg=True)) for each in sides])


def iou(first, second):
    return (first & second).area / (first | second).area


@pytest.mark.parametrize("name", SQUARE_PLANS)
@given(seed=SEEDS)
def test_a_square_plan_gets_its_own_corners_at_right_angles(name, seed):
    true, traced = as_detected(SQUARE_PLANS[name], seed)
    outline = redrawn(traced)
    assert turns(outline) == pytest.approx(turns(true))
    assert -0.01 < (outline.area - traced.area) / outline.length / PIXEL_M < OUTSET_PX
    assert shapely.hausdorff_distance(outline, true) < 2 * PIXEL_M


@given(seed=SEEDS)
def test_an_oblique_wall_stays_oblique(seed):
    _, traced = as_detected(Polygon([(0, 0), (26, 0), (19, 14), (0, 14)]), seed)
    least, *square, most = np.sort(turns(redrawn(traced)))
    assert square == pytest.approx([90, 90])
    assert (least, most) == pytest.approx((63.4, 116.6), abs=4)


@given(seed=SEEDS, radius=st.floats(4, 40))
def test_a_round_building_stays_round(seed, radius):
    true, traced = as_detected(Point(0, 0).buffer(radius), seed)
    outline = redrawn(traced)
    assert turns(outline).max() < 12
    assert iou(outline, true) > 0.93


@given(seed=SEEDS)
def test_a_crescent_keeps_its_curves(seed):
    centre = Point(0, 0)
    true, traced = as_detected((centre.buffer(45) - centre.buffer(30)) & box(-45, 0, 45, 45), seed)
    outline = redrawn(traced)
    assert len(turns(outline)) > 20
    assert iou(outline, true) > 0.97


@pytest.mark.parametrize("name", SQUARE_PLANS)
def test_a_sharp_outline_keeps_its_area(name):
    assert redrawn(SQUARE_PLANS[name]).area == pytest.approx(SQUARE_PLANS[name].area, rel=0.001)


def test_a_blurred_outline_gets_back_the_area_of_its_corners():
    plan = box(0, 0, 12, 8)
    rounded = plan.buffer(-2.5).buffer(2.5)
    assert rounded.area < 0.95 * plan.area
    assert 0.97 * plan.area < redrawn(rounded).area < plan.area


def test_a_tiny_hole_goes():
    plan = box(0, 0, 12, 8)
    assert redrawn(plan - box(5, 3, 7, 5)).equals_exact(redrawn(plan), 1e-6, normalize=True)


def test_nothing_gives_nothing():
    assert len(regularise(np.array([], object), PIXEL_M)) == 0
    assert redrawn(Polygon()).is_empty


@given(seed=SEEDS)
def test_any_mask_gives_one_valid_polygon_near_it(seed):
    traced = blobs(seed)
    outlines = regularise(traced, PIXEL_M)
    assert (shapely.get_type_id(outlines) == shapely.GeometryType.POLYGON).all()
    assert shapely.is_valid(outlines).all()
    filled = shapely.polygons(shapely.get_exterior_ring(traced))
    limit = STRAY_PX * PIXEL_M + STRAY_SIZES * np.sqrt(shapely.area(filled))
    whole = shapely.get_num_interior_rings(traced) == 0
    assert (shapely.hausdorff_distance(outlines, traced) < limit)[whole].all()
    assert shapely.area(outlines[whole]) == pytest.approx(shapely.area(traced[whole]), rel=0.3)


@given(seed=SEEDS)
def test_a_result_does_not_depend_on_the_others(seed):
    traced = blobs(seed)
    outlines = regularise(traced, PIXEL_M)
    assert shapely.equals_identical(regularise(traced[::-2], PIXEL_M), outlines[::-2]).all()


@given(seed=SEEDS, name=st.sampled_from(list(SQUARE_PLANS)))
def test_a_result_does_not_depend_on_the_place(seed, name):
    _, traced = as_detected(SQUARE_PLANS[name], seed)
    east, north = 512_345.6, 6_123_456.8
    far = redrawn(affinity.translate(traced, east, north))
    assert affinity.translate(far, -east, -north).equals_exact(redrawn(traced), 1e-6)
