import numpy as np
import pytest
from pyproj import Transformer

from core.errors import ChoiceError
from retrieval.meshes.location import stated_grid
from retrieval.meshes.placing import to_degrees
from retrieval.meshes.upright import stood_on
from tests.retrieval.meshes.samples import assert_same, church, exported, moved, read_one, saved

CHURCH = church()
IN_BERLIN = moved(CHURCH, (390_645.21, 5_817_963.33, 34.3))


@pytest.mark.parametrize(
    "mesh",
    [IN_BERLIN, stood_on(IN_BERLIN, "-y"), moved(IN_BERLIN, scale=1000)],
    ids=["z", "y", "mm"],
)
def test_map_coordinates_are_recentred_and_placed_once_the_system_is_known(tmp_path, mesh):
    path = saved(tmp_path / "a.obj", exported(mesh, "obj"))
    unplaced, placed = read_one(path), read_one(path, crs="25833")
    assert (unplaced.needs_crs, unplaced.placement, placed.needs_crs) == (True, None, False)
    assert_same(unplaced.mesh, CHURCH)
    assert_same(placed.mesh, CHURCH)
    where = Transformer.from_crs(25833, 4326).transform(390_645.21, 5_817_963.33)
    assert (placed.placement.latitude, placed.placement.longitude) == pytest.approx(where, abs=1e-8)


def test_local_coordinates_are_not_placed_by_a_system_that_the_file_only_names():
    assert stated_grid("EPSG:28992").locate(np.array([20.0, 30, 0]), latitude_first=False) is None


def test_a_local_model_ignores_the_system(tmp_path):
    model = read_one(saved(tmp_path / "a.obj", exported(CHURCH, "obj")), crs="25833")
    assert (model.placement, model.needs_crs) == (None, False)


@pytest.mark.parametrize("crs", ["nonsense", "EPSG:4326", "EPSG:28992"])
def test_a_system_that_cannot_be_right_is_asked_for_again(tmp_path, crs):
    with pytest.raises(ChoiceError) as caught:
        read_one(saved(tmp_path / "a.obj", exported(IN_BERLIN, "obj")), crs=crs)
    assert caught.value.option == "crs"


@pytest.mark.parametrize(
    ("code", "where", "order"),
    [
        (25833, (13.4, 52.5), [0, 1, 2]),
        (2263, (-74.0, 40.7), [0, 1, 2]),  # Feet
        (3857, (24.9, 60.2), [0, 1, 2]),  # Twice the true size
        (3879, (24.9, 60.2), [0, 1, 2]),  # Northing first, and written either way
        (3879, (24.9, 60.2), [1, 0, 2]),
        (31256, (16.37, 48.2), [1, 0, 2]),
        (2065, (14.4, 50.1), [0, 1, 2]),  # Southing and westing
    ],
)
def test_every_corner_lands_where_proj_puts_it(code, where, order):
    move = Transformer.from_crs(4326, code, always_xy=True).transform
    origin = np.array([*move(*where), 0])
    offsets = np.array([(0, 0, 0), (30, 0, 0), (0, 30, 0)])
    placement, matrix = stated_grid(f"EPSG:{code}").locate(origin[order], latitude_first=False)
    expected = np.transpose(move(*(origin + offsets)[:, :2].T, direction="INVERSE"))
    found = to_degrees(offsets[:, order] @ matrix.T, placement)[:, :2]
    np.testing.assert_allclose(found, expected, atol=3e-7, rtol=0)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("urn:ogc:def:crs,crs:EPSG:6.12:3068,crs:EPSG:6.12:5783", 3068),
        ("urn:ogc:def:crs:EPSG::25832", 25832),
        ("http://www.opengis.net/gml/srs/epsg.xml#27700", 27700),
        ("urn:adv:crs:ETRS89_UTM32*DE_DHHN2016_NH", 25832),
        ("+proj=utm +zone=32 +nadgrids=grid.gsb", None),
        ("EPSG:99999", None),
    ],
)
def test_only_a_code_is_taken_from_a_file(name, code):
    grid = stated_grid(name)
    assert (grid and grid.crs.to_2d().to_epsg()) == code
