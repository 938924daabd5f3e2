from imagery.local_files import sort_out
from retrieval.local_files import pick_models, with_trees_zipped
from retrieval.meshes.read import read_models


def test_models_are_told_from_footprints_and_imagery(model_file, zipped, tmp_path):
    texts = {
        "city.json": '{"type": "CityJSON"}',
        "labels.csv": "file,name",
        "plots.json": '{"type": "FeatureCollection"}',
        "plots.csv": 'name,wkt\na,"POLYGON ((0 0, 1 0, 1 1, 0 0))"',
        **dict.fromkeys(["ortho.tif", "shed.mtl", "shed.jpg", "holiday.jpg", "notes.txt"], ""),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    zipped({"a.glb": model_file("shed.obj")})
    zipped({"plots.shp": "", "plots.json": "{}"}, "plots.zip")
    model_file("more/silo.glb")

    def picked(*names):
        return [{path.name for path in kind} for kind in pick_models([tmp_path / n for n in names])]

    models = {"city.json", "labels.csv", "models.zip", "shed.obj"}
    others = {"plots.json", "plots.csv", "plots.zip", "ortho.tif"}
    beside = {"shed.mtl", "shed.jpg", "silo.glb"}
    assert picked(*models, *others, "more", "notes.txt") == [models | beside, others]
    (tmp_path / "hall.fbx").touch()
    assert picked("hall.fbx") == [{"hall.fbx"}, set()]
    assert picked("labels.csv", "missing.gpkg") == [set(), {"labels.csv", "missing.gpkg"}]


def test_subfolders_are_walked_and_keep_their_paths(model_file, tmp_path):
    names = ["castle/model.glb", "church/old/model.glb"]
    for name in (*names, ".trash/model.glb"):
        model_file(name, "shed")
    picked, rest = pick_models([tmp_path])
    with with_trees_zipped(picked, [tmp_path]) as (archive,):
        assert ([model.file for model in read_models(archive)], rest) == (names, [])
    (tmp_path / "ortho.tif").touch()
    assert pick_models([tmp_path]) == (picked, [tmp_path])


def test_kmz_and_gml_are_models_only_if_they_hold_one(zipped, tmp_path):
    zipped({"doc.kml": "", "models/hall.dae": ""}, "hall.kmz")
    zipped({"doc.kml": "", "icon.png": ""}, "plots.kmz")
    zipped({"plots.gml": "<FeatureCollection/>", "logo.png": ""}, "plots.zip")
    (tmp_path / "city.gml").write_text('<CityModel xmlns="http://www.opengis.net/citygml/2.0"/>')
    (tmp_path / "plots.gdb").mkdir()
    (tmp_path / "plots.xsd").touch()
    models, others = pick_models(sorted(tmp_path.iterdir()))
    imagery, footprints = sort_out(others)
    assert ([path.name for path in models], imagery) == (["city.gml", "hall.kmz"], [])
    assert [path.name for path in footprints] == ["plots.gdb", "plots.kmz", "plots.zip"]
