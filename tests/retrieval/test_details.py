import csv

import pytest

from retrieval import sheets
from retrieval.meshes.files import on_disk

pytestmark = pytest.mark.django_db

ROW = {"file": "kirk.glb", "name": "Töölö, kirk", "longitude": "24.9", "latitude": "60.2"}


@pytest.fixture
def sheet(tmp_path):
    def sheet(text, encoding="utf-8"):
        (path := tmp_path / "details.csv").write_bytes(text.encode(encoding))
        return path

    return sheet


@pytest.fixture
def fill(api, upload, report, sheet):
    return lambda text: report(api.post("/api/library/details/", {"upload": upload(sheet(text))}))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('file,name,lon,lat\nkirk.glb,"Töölö, kirk",24.9,60.2', "utf-8"),
        ('"File Name";NAME;LON;Lat\r\n;;;\r\nkirk.glb;Töölö, kirk ;24.9;60.2\r\n', "utf-8-sig"),
        ("Models, by name;;;\n\nfile;name;lon;lat;\nkirk.glb;Töölö, kirk;24.9;60.2;", "cp1252"),
        ("no\tlatitude\tlng\tname\tfile\r1\t60.2\t24.9\tTöölö, kirk\tkirk.glb\r", "utf-16"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(sheet, text, encoding):
    assert [row for _, row in sheets.read(on_disk(sheet(text, encoding)))] == [ROW]


def test_rows_fill_in_what_they_hold_and_the_rest_are_reported(add, fill, gallery, model_file):
    add(*(model_file(f"{name}.glb") for name in ("church", "shed", "court")), period="1900s")
    found = fill(
        "file;name;tags;period;license;lon;lat;heading\n"
        "C:\\models\\CHURCH.glb;Kirk;stone, listed;;CC0;24,9;60,2;45\n"
        ";shed;;1950s;;;;\n"
        "court;;;;;240;60;\n"
        "gone.glb;shed;lost;;;;;\n"
        "shed.glb;Barn;a;b;c;1;2;3;4\n"
    )
    kirk, shed = gallery(search="listed")["Kirk"], gallery()["shed"]
    assert (kirk["tags"], kirk["period"], kirk["licence"]) == (["stone", "listed"], "1900s", "CC0")
    assert kirk["location"] == {"longitude": 24.9, "latitude": 60.2, "heading": 45, "height_m": 55}
    assert (shed["period"], shed["tags"], gallery()["court"]["location"]) == ("1950s", [], None)
    assert [(each["name"], each["reason"][:20]) for each in found["unmatched"]] == [
        ("details.csv, line 4: court", "Its longitude, '240'"),
        ("details.csv, line 5: gone.glb", "No model has this fi"),
        ("details.csv, line 6", "It has more cells th"),
    ]
    fill("name,lon,lat,tags\nkirk,25,60,")
    moved = gallery()["Kirk"]
    assert (moved["location"]["longitude"], moved["location"]["heading"]) == (25, 45)
    assert moved["tags"] == kirk["tags"]


def test_a_row_that_fits_several_models_renames_none(add, fill, gallery, model_file, zipped):
    add(zipped({"a/model.glb": model_file("shed.glb"), "b/model.glb": model_file("silo.glb")}))
    found = fill("file,name,licence\nmodel.glb,Same,\nmodel.glb,,CC0\nb/model.glb,Silo,\n.,,x")
    assert [each["reason"][:16] for each in found["unmatched"]] == [
        "It fits 2 models",
        "No model has thi",
    ]
    models = {name: (each["file"], each["licence"]) for name, each in gallery().items()}
    assert models == {"model": ("a/model.glb", "CC0"), "Silo": ("b/model.glb", "CC0")}
    assert fill("file,period\nmodels.zip,1920s")["detailed"] == 2


@pytest.mark.parametrize("text", ["shed.glb,Barn", 'file,name\nshed.glb,Barn\nsilo.glb,"Si'])
def test_a_broken_sheet_changes_nothing(api, add, finish, gallery, model_file, sheet, upload, text):
    add(model_file("shed.glb"))
    job = finish(api.post("/api/library/details/", {"upload": upload(sheet(text))}))
    assert job["error"].startswith("details.csv: It ")
    assert list(gallery()) == ["shed"]


def test_the_real_labels_name_and_place_their_models(add, api, real_data):
    folder = real_data / "meshes" / "library"
    with (folder / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    chosen = [row for row in rows if row["lon"]][::30]
    found = add(folder / "labels.csv", *(folder / row["file"] for row in chosen))
    assert len(found["unmatched"]) == len(rows) - len(chosen)
    for id, row in zip(found["models"], chosen, strict=True):
        entry = api.get(f"/api/library/{id}/").data
        assert (entry["name"], entry["licence"]) == (row["name"], row["licence"])
        assert entry["location"]["latitude"] == float(row["lat"])


def test_a_row_never_goes_to_a_namesake_in_another_folder(add, fill, gallery, model_file, zipped):
    rows = "file,name\nchurch/model,Church\ncastle/model.obj,Castle\nmodel.obj,Top"
    broken = dict.fromkeys(["castle/model.obj", "model.obj"], "?")
    found = add(zipped({"church/model.obj": model_file("church.obj"), "d.csv": rows, **broken}))
    assert (list(gallery()), len(found["unmatched"])) == (["Church"], 2)
    found = fill("file,name\nD:\\town\\church\\model.obj,Kirk\ncastle/model.obj,Castle")
    assert (list(gallery()), len(found["unmatched"])) == (["Kirk"], 1)
