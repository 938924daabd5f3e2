import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import archives
from core.errors import ChoiceError, EavesError, LimitError
from retrieval.meshes import limits
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.read import holds_models, read_models
from retrieval.meshes.upright import stood_on
from tests.retrieval.meshes.samples import (
    assert_same,
    church,
    exported,
    moved,
    read_all,
    read_one,
    saved,
    sheet,
    zipped,
)

CHURCH = church()
FORMS = {
    "a.glb": exported(stood_on(CHURCH, "-y"), "glb"),
    "a.obj": exported(CHURCH, "obj"),
    "binary.stl": exported(CHURCH, "stl"),
    "text.STL": exported(CHURCH, "stl_ascii"),
    "binary.ply": exported(CHURCH, "ply"),
    "text.ply": exported(CHURCH, "ply", encoding="ascii"),
}
STL = FORMS["binary.stl"]


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_mesh(tmp_path, name):
    model = read_one(saved(tmp_path / name, FORMS[name]))
    assert_same(model.mesh, CHURCH)
    assert (model.file, model.part, model.in_metres) == (name, "", True)
    assert (model.plate_removed, model.placement, model.needs_crs) == (False, None, False)


@pytest.mark.parametrize("name", sorted(set(FORMS) - {"a.obj"}))
def test_a_file_cut_short_is_refused(tmp_path, name):
    with pytest.raises(EavesError, match=f"{name}: It is damaged, cut short"):
        read_all(saved(tmp_path / name, FORMS[name][:-40]))


@pytest.mark.parametrize(
    "suffix", ["glb", "gltf", "obj", "stl", "ply", "dae", "kmz", "json", "jsonl", "gml", "zip"]
)
def test_a_file_of_another_kind_is_refused(tmp_path, suffix):
    with pytest.raises(EavesError, match="not what its name says"):
        read_all(saved(tmp_path / f"a.{suffix}", b"\x89PNG\r\n" + bytes(range(256))))


@given(st.sampled_from(sorted(FORMS)), st.integers(0), st.binary(max_size=4))
def test_damage_gives_a_model_or_a_message(tmp_path_factory, name, at, junk):
    data = bytearray(FORMS[name])
    at %= len(data)
    data[at : at + len(junk)] = junk
    with suppress(EavesError):
        model = read_one(saved(tmp_path_factory.getbasetemp() / name, data))
        assert np.isfinite(model.mesh.vertices[model.mesh.triangles]).all()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obj", "", "It is empty"),
        ("a.skp", "x", "does not read this kind"),
        ("a.obj", "v 0 0 0\nv 1 2 3\n", "point cloud"),
        ("a.ply", "ply\nformat ascii 1.0\nelement vertex 0\nend_header\n", "point cloud"),
        ("a.obj", "v 0 0 0\nv 1 0 1\nv 0 1 0\nf 1 2 4\n", "vertex that is not there"),
        ("a.obj", "v 0 0 0\nv 1 0 1\nv 0 1 nan\nf 1 2 3\n", "not numbers"),
        ("a.obj", exported(sheet(9, 9), "obj"), "It is flat"),
        ("a.json", '{"type": "FeatureCollection"}', "not CityJSON"),
        ("a.gml", "<FeatureCollection/>", "not CityGML"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, name, content, message):
    with pytest.raises(EavesError, match=message):
        read_all(saved(tmp_path / name, content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(EavesError, match=r"gone\.glb: It cannot be read"):
        read_one(tmp_path / "gone.glb")


def test_a_zip_gives_its_models_in_order_and_lists_the_bad_ones(tmp_path):
    members = {
        "town\\B.STL": STL,
        "town/a/a.obj": FORMS["a.obj"],
        "town/cut.glb": FORMS["a.glb"][:50],
        "town/hall.skp": "x",
        "more.zip": zipped(tmp_path / "inner.zip", {"c.stl": STL}).read_bytes(),
        "../up.stl": STL,
        "__MACOSX/town/._B.STL": "litter",
        "details.csv": "file,name",
        "notes.json": "{}",
        "meta.xml": "<notes/>",
    }
    path = zipped(tmp_path / "town.zip", members)
    models, skipped = read_all(path)
    assert [(model.file, model.name) for model in models] == [
        ("../up.stl", "up"),
        ("more.zip/c.stl", "c"),
        ("town/a/a.obj", "a"),
        ("town\\B.STL", "B"),
    ]
    assert list(skipped) == ["town/cut.glb", "town/hall.skp"]
    assert skipped["town/cut.glb"].startswith("It is damaged")
    assert read_one(path, only="more.zip/c.stl").name == "c"
    with pytest.raises(EavesError, match=r"^town/cut\.glb: It is damaged"):
        list(read_models(path))


def test_a_zip_with_no_model_says_so(tmp_path):
    with pytest.raises(EavesError, match="holds no 3D model"):
        read_all(zipped(tmp_path / "a.zip", {"readme.txt": "x"}))


@pytest.mark.parametrize(
    ("limit", "unit"),
    [
        ("MAX_FILE_BYTES", "bytes"),
        ("MAX_WHOLE_BYTES", "bytes"),
        ("MAX_UNPACKED_BYTES", "bytes when unpacked"),
        ("MAX_MEMBERS", "files"),
        ("MAX_TRIANGLES", "triangles"),
    ],
)
def test_each_limit_is_stated(tmp_path, monkeypatch, limit, unit):
    monkeypatch.setattr(archives if limit == "MAX_MEMBERS" else limits, limit, 1)
    with pytest.raises(LimitError, match=f"more than 1 {unit},"):
        read_all(zipped(tmp_path / "a.zip", {"a.stl": STL, "b.stl": STL}))


def test_zips_within_a_zip_share_its_allowance(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 15_000)
    inner = zipped(tmp_path / "inner.zip", {"a.stl": STL, "pad": bytes(10_000)}).read_bytes()
    models, skipped = read_all(zipped(tmp_path / "a.zip", {"1.zip": inner, "2.zip": inner}))
    assert len(models) == 1
    assert "bytes when unpacked" in skipped["2.zip"]


@pytest.mark.parametrize(
    ("kind", "scale", "in_metres", "length"),
    [
        ("stl", 1000, True, 22),
        ("glb", 1000, True, 22),
        ("stl", 100, False, 2200),
        ("glb", 0.01, False, 0.22),
    ],
)
def test_the_unit_is_taken_only_where_it_is_evident(tmp_path, kind, scale, in_metres, length):
    mesh = stood_on(moved(CHURCH, scale=scale), "-y")
    model = read_one(saved(tmp_path / f"a.{kind}", exported(mesh, kind)))
    assert (model.in_metres, model.mesh.size[0]) == (in_metres, pytest.approx(length))


def test_the_up_axis_can_be_overruled_and_the_fingerprint_stays(tmp_path):
    path = saved(tmp_path / "a.stl", STL)
    other = saved(tmp_path / "b.stl", exported(Mesh(CHURCH.vertices, CHURCH.triangles[1:]), "stl"))
    model = read_one(path, up="-x")
    assert (model.up, model.mesh.size[2]) == ("-x", 22)
    assert model.fingerprint == read_one(path).fingerprint != read_one(other).fingerprint
    with pytest.raises(ChoiceError, match="not an axis"):
        read_one(path, up="north")


def test_a_glance_tells_models_from_footprints(tmp_path):
    assert holds_models(saved(tmp_path / "a.json", '{"type": "CityJSON"}'))
    assert holds_models(zipped(tmp_path / "a.zip", {"a.csv": "", "b/a.STL": STL}))
    assert not holds_models(saved(tmp_path / "b.json", '{"type": "FeatureCollection"}'))
    assert not holds_models(zipped(tmp_path / "b.zip", {"a.shp": "", "a.shp.xml": "<a/>"}))
    assert holds_models(zipped(tmp_path / "a.kmz", {"doc.kml": "", "models/a.DAE": ""}))
    assert not holds_models(zipped(tmp_path / "b.kmz", {"doc.kml": ""}))
    assert not holds_models(saved(tmp_path / "c.zip", "no zip"))


def test_a_plain_mesh_loads_no_heavy_library(tmp_path):
    code = (
        "import sys, pathlib; from retrieval.meshes.read import read_models;"
        "list(read_models(pathlib.Path(sys.argv[1])));"
        "print({'cv2', 'lxml', 'pyproj', 'scipy', 'shapely', 'trimesh'} & set(sys.modules))"
    )
    path = saved(tmp_path / "a.glb", FORMS["a.glb"])
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "set()\n"
