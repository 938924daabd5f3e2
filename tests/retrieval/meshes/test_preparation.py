import pytest

from core.errors import ChoiceError
from retrieval.meshes.mesh import joined
from retrieval.meshes.upright import stood_on
from tests.retrieval.meshes.samples import (
    arch,
    assert_same,
    box,
    church,
    exported,
    moved,
    read_one,
    saved,
)


@pytest.mark.parametrize(("kind", "up"), [("obj", "y"), ("stl", "z"), ("ply", "z")])
def test_a_centred_arch_follows_the_custom_of_its_format(tmp_path, kind, up):
    mesh = stood_on(moved(arch(), (0, 0, -20)), "-y" if up == "y" else "z")
    assert read_one(saved(tmp_path / f"a.{kind}", exported(mesh, kind))).up == up


@pytest.mark.parametrize("plate", [[], [box((80, 60, 1), (20, 15, -1))]], ids=["bare", "plate"])
def test_a_scale_figure_goes(tmp_path, plate):
    mesh = joined([moved(church(), (20, 15, 0)), box((0.5, 0.2, 1.7)), *plate])
    model = read_one(saved(tmp_path / "a.obj", exported(mesh, "obj")))
    assert_same(model.mesh, church())
    assert model.plate_removed == bool(plate)


@pytest.mark.parametrize("up", "yz")
def test_a_plain_mesh_in_degrees(tmp_path, up):
    mesh = moved(church(), (24.9, 60, 12), scale=(1 / 55_800, 1 / 111_400, 1))
    mesh = stood_on(mesh, "-y" if up == "y" else "z")
    path = saved(tmp_path / "a.obj", exported(mesh, "obj", digits=10))
    with pytest.raises(ChoiceError, match="in degrees"):
        read_one(path)
    model = read_one(path, crs="EPSG:4326")
    assert_same(model.mesh, church(), within=0.02)
    assert (model.placement.longitude, model.placement.latitude) == pytest.approx((24.9, 60))
