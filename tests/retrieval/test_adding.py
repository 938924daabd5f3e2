from io import BytesIO
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
import trimesh

from core.jobs import child
from core.models import Job, Upload
from core.progress import silent
from retrieval import adding, entries, mending, sources, spools, vectors
from retrieval.meshes.mesh import Mesh
from retrieval.models import Entry, Signature
from tests.retrieval.descriptors.solids import BUILDINGS, save, solid_of

pytestmark = pytest.mark.django_db


def address(entry):
    return f"/api/library/{entry['id']}/"


def pixels(response):
    return cv2.imdecode(np.frombuffer(response.content, np.uint8), cv2.IMREAD_UNCHANGED)


def gltf_files(folder):
    files = trimesh.exchange.gltf.export_gltf(solid_of(BUILDINGS["court"][0]), merge_buffers=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return sorted((folder / name for name in files), key=lambda path: path.suffix != ".gltf")


def test_a_model_is_described_drawn_and_given_back(api, add, gallery, fetch, model_file):
    path = model_file("castle.glb")
    assert add(path, tags=["fort", " fort", ""], period="1300s")["added"] == 1
    castle = gallery()["castle"]
    assert (castle["top"], castle["side"], castle["up"]) == ("hole", "concave", "y")
    assert (castle["tags"], castle["period"], castle["size"]) == (["fort"], "1300s", [50, 40, 40])
    assert castle["views"][castle["side_view"]]["label"] == "concave"

    assert pixels(api.get(castle["thumbnail"])).shape[2] == 4
    plan = pixels(api.get(castle["views"][0]["silhouette"]))[..., 3]
    assert plan.any()
    assert not plan[len(plan) // 2, len(plan) // 2]
    assert "immutable" in api.get(castle["thumbnail"])["Cache-Control"]
    assert "no-cache" in api.get(f"{address(castle)}thumbnail/")["Cache-Control"]
    assert api.get(f"{address(castle)}silhouettes/5/").status_code == 404
    shown = trimesh.load_mesh(BytesIO(api.get(castle["glb"]).content), "glb")
    assert shown.extents.tolist() == [50, 40, 40]
    assert fetch(castle["original"]) == ("castle.glb", path.read_bytes())


def test_a_zip_is_read_once_and_added_in_chunks(add, gallery, model_file, zipped, monkeypatch):
    monkeypatch.setattr(adding, "MODELS_IN_A_BATCH", 2)
    readings, read = [], sources.read_models
    monkeypatch.setattr(sources, "read_models", lambda *a, **k: readings.append(a) or read(*a, **k))
    names = ["castle", "church", "court", "shed", "twins"]
    members = {f"town/{name}.glb": model_file(f"{name}.glb") for name in names}
    faults = {"town/cut.glb": members["town/shed.glb"].read_bytes()[:200], "town/hall.skp": b"?"}
    archive = zipped({**members, **faults, "notes.txt": "", "about.csv": "file,tags\nshed,barn"})

    first = add(archive)
    assert (first["added"], first["detailed"], len(readings)) == (5, 1, 1)
    assert [each["name"] for each in first["skipped"]] == list(faults)
    assert all(each["reason"] for each in first["skipped"])
    assert gallery()["shed"]["tags"] == ["barn"]

    again = add(archive, members["town/shed.glb"])
    assert (again["added"], again["known"]) == (0, 6)
    assert sorted(gallery()) == names
    assert Entry.objects.count() == 5
    spools.sweep()
    assert not list(spools.SPOOLS.iterdir())


def test_a_cancelled_job_goes_on_from_its_spool(
    api, upload, report, gallery, model_file, monkeypatch
):
    monkeypatch.setattr(adding, "MODELS_IN_A_BATCH", 1)
    ids = [upload(model_file(name)) for name in ("shed.glb", "silo.glb")]
    started = api.post("/api/library/", {"uploads": ids})
    for _ in ("reading", "the first chunk"):
        run = Job.objects.filter(state="queued").last()
        Job.objects.filter(pk=run.pk).update(state="running")
        child.execute(run, silent)
    api.post(f"/api/jobs/{started.data['id']}/cancel/")
    spools.sweep()
    assert list(gallery()) == ["shed"]
    api.post(f"/api/jobs/{started.data['id']}/retry/")
    assert report(started)["added"] == len(gallery()) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.glb", b"glTF\2\0\0\0", "cut.glb: It is damaged"),
        ("hall.fbx", b"?", "does not read this kind"),
        ("wall.png", b"?", "None of the files is a 3D model"),
    ],
)
def test_what_holds_no_model_is_explained(api, upload, finish, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert (
        cause in finish(api.post("/api/library/", {"uploads": [upload(tmp_path / name)]}))["error"]
    )
    assert not Entry.objects.exists()


def test_one_model_that_cannot_be_stored_leaves_the_rest(add, model_file, monkeypatch):
    draw = entries.thumbnail
    monkeypatch.setattr(
        entries, "thumbnail", lambda mesh: 1 // int(mesh.size[2] > 9) and draw(mesh)
    )
    found = add(model_file("shed.glb"), model_file("silo.glb"))
    assert (found["added"], found["skipped"][0]["name"]) == (1, "shed.glb")


def test_loose_files_come_back_together_and_go_with_their_model(
    api, add, gallery, fetch, model_file, tmp_path
):
    (tmp_path / "bad.stl").write_text("solid")
    files = gltf_files(tmp_path)
    found = add(*files, model_file("shed.glb"), tmp_path / "bad.stl", up="z")
    assert [each["name"] for each in found["skipped"]] == ["bad.stl"]
    name, content = fetch(gallery()["model"]["original"])
    archive = ZipFile(BytesIO(content))
    assert name == "model.zip"
    assert {n: archive.read(n) for n in archive.namelist()} == {
        f.name: f.read_bytes() for f in files
    }

    stored = [each.gdal_path() for each in Upload.objects.filter(name__in=archive.namelist())]
    assert api.delete(address(gallery()["model"])).status_code == 204
    assert [path.exists() for path in stored] == [False, False]
    assert fetch(gallery()["shed"]["original"])[0] == "shed.glb"


def test_a_member_comes_back_with_what_is_its_own(api, add, gallery, fetch, model_file, zipped):
    shed, twins = model_file("shed.stl"), model_file("twins.obj")
    inner = zipped({"twins.obj": twins, "other.stl": "?"}, "in.zip")
    members = {
        "a/court.obj": model_file("court.obj"),
        "a/court.mtl": "map_Kd maps/wall.jpg",
        "a/maps/wall.jpg": ".",
    }
    others = {"a/silo.obj": model_file("silo.obj"), "a/silo.mtl": "#", "b\\shed.stl": shed}
    add(zipped({**members, **others, "c/arch.obj": model_file("arch.obj"), "c/x.png": "."}))
    add(zipped({"in.zip": inner}, "outer.zip"))
    models = gallery()
    assert fetch(models["shed"]["original"]) == ("shed.stl", shed.read_bytes())
    assert fetch(models["twins"]["original"]) == ("twins.obj", twins.read_bytes())
    assert ZipFile(BytesIO(fetch(models["court"]["original"])[1])).namelist() == list(members)

    for left, entry in zip((1, 1, 1, 0), ("shed", "court", "silo", "arch"), strict=True):
        api.delete(address(models[entry]))
        assert Upload.objects.filter(name="models.zip").count() == left
    api.delete(address(models["twins"]))
    assert not Signature.objects.exists()


def test_a_shared_buffer_stays_with_each_model(api, add, finish, gallery, fetch, tmp_path):
    model, buffer = gltf_files(tmp_path)
    models = [tmp_path / "hall.gltf", tmp_path / "hall_v2.gltf"]
    for path in models:
        path.write_text(model.read_text().replace(buffer.name, "hall.bin"))
    add(*models, buffer.rename(tmp_path / "hall.bin"))
    api.delete(address(gallery()["hall"]))
    second = gallery()["hall_v2"]
    assert ZipFile(BytesIO(fetch(second["original"])[1])).namelist() == ["hall_v2.gltf", "hall.bin"]
    assert finish(api.post(f"{address(second)}upright/", {"up": "z"}))["state"] == "succeeded"


def test_a_zip_of_one_model_comes_back_whole(add, gallery, fetch, model_file, zipped):
    archive = zipped({"shed.obj": model_file("shed.obj"), "shed.mtl": "#", "LICENCE": "CC0"})
    add(archive)
    assert fetch(gallery()["shed"]["original"]) == ("models.zip", archive.read_bytes())


def test_the_up_axis_is_mended_afterwards(api, add, finish, gallery, model_file, zipped):
    add(zipped({"court.stl": model_file("court.stl"), "o.stl": model_file("castle.stl")}), up="y")
    add(model_file("upright.glb", "court"))
    wrong = gallery()["court"]
    api.put(f"{address(wrong)}location/", {"longitude": 25, "latitude": 60})
    assert wrong["top"] == "convex"

    assert finish(api.post(f"{address(wrong)}upright/", {"up": "z"}))["state"] == "succeeded"
    right = gallery()["court"]
    assert (right["top"], right["up"], right["location"]["height_m"]) == ("hole", "z", 18)
    assert right["thumbnail"] != wrong["thumbnail"]
    (match,) = api.get(f"{address(gallery()['upright'])}matches/", {"top": "hole"}).data
    assert (match["model"]["name"], match["distance"]) == ("court", pytest.approx(0, abs=0.01))


def test_a_given_height_outlasts_another_up_axis(api, add, finish, gallery, model_file):
    add(model_file("court.stl"), up="y")
    court = address(gallery()["court"])
    api.put(f"{court}location/", {"longitude": 25, "latitude": 60, "height_m": 7.5})
    finish(api.post(f"{court}upright/", {"up": "z"}))
    assert (gallery()["court"]["up"], gallery()["court"]["location"]["height_m"]) == ("z", 7.5)


def test_adding_again_supplies_the_crs(add, gallery, tmp_path):
    mesh = BUILDINGS["church"][0]
    mesh = Mesh(mesh.vertices + np.array([385_900, 6_672_100, 12]), mesh.triangles)
    path = save(mesh, tmp_path / "church.obj")
    assert add(path)["without_crs"] == 1
    assert (gallery()["church"]["needs_crs"], gallery()["church"]["location"]) == (True, None)
    again = add(path, crs="EPSG:3067")
    assert (again["added"], again["known"], again["without_crs"]) == (0, 1, 0)
    place = gallery()["church"]["location"]
    assert [place["longitude"], place["latitude"]] == pytest.approx([24.944, 60.170], abs=0.001)
    assert add(path, up="-z")["known"] == 1
    assert [each["up"] for each in gallery().values()] == ["-z"]


def test_details_are_edited_and_searched(api, add, gallery, model_file):
    add(model_file("church.glb"), model_file("shed.glb"), model_file("court.glb"))
    details = {"name": "Marienkirche Zürich", "tags": ["Gothic"], "licence": "CC-BY-4.0"}
    assert api.patch(address(gallery()["church"]), details).data["tags"] == ["Gothic"]
    for words in ("KIRCHE zurich", "goth", "cc-by", "church.glb"):
        assert list(gallery(search=words)) == ["Marienkirche Zürich"]
    assert not gallery(search="kirche baroque") | gallery(search="%") | gallery(tag="Goth")
    assert list(gallery(top=["hole", "convex"], sort="name")) == ["court", "shed"]
    assert api.get("/api/library/summary/").data["tags"] == [{"tag": "Gothic", "count": 1}]
    for wrong in ({"name": ""}, {"tags": "one"}, {"license": "misspelt"}):
        assert api.patch(address(gallery()["shed"]), wrong).status_code == 400


def test_newer_descriptors_describe_the_library_again(
    api, add, finish, gallery, model_file, monkeypatch
):
    add(model_file("church.glb"), model_file("shed.glb"))
    matches, signatures = f"{address(gallery()['shed'])}matches/", Signature.objects.count()
    for module in (entries, mending, vectors):
        monkeypatch.setattr(module, "VERSION", 99)
    assert "earlier version" in api.get(matches).data["detail"]
    mending.start_updating()
    finish()
    assert [match["model"]["name"] for match in api.get(matches).data] == ["church"]
    assert Signature.objects.filter(shelf__startswith="v99").count() == signatures
    assert Signature.objects.count() == signatures


def test_the_administration_lists_the_library(admin_client, add, model_file):
    (id,) = add(model_file("shed.glb"))["models"]
    for page in ("?q=shed", f"{id}/change/"):
        assert b"shed.glb" in admin_client.get(f"/admin/retrieval/entry/{page}").content
