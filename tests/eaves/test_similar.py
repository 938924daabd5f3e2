"""`describe`, `similar` and `evaluate retrieval`, run as a user runs them."""

import json
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from retrieval.descriptors.silhouettes import five_views
from retrieval.meshes.alignment import turned
from retrieval.meshes.mesh import Mesh
from tests.installed import eaves
from tests.retrieval.descriptors.solids import BUILDINGS, box, church, mesh_of, save


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    for name, (mesh, *_) in BUILDINGS.items():
        save(mesh, folder / ("towers/twins.PLY" if name == "twins" else f"{name}.glb"))
    (folder / "broken.glb").write_bytes(b"glTF, but no more")
    for other in ("notes.txt", "package.json", "._shed.glb"):
        (folder / other).write_text("{}")
    return folder


def answer(*arguments):
    result = eaves(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def names(result):
    return [Path(match["file"]).stem for match in result["matches"]]


def test_models_are_described_in_order_with_no_django(library, tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for name in ("gate.glb", "shed.glb"):
            archive.write(library / name, f"town/{name}")
    files = [library / "u block.glb", tmp_path / "two.zip", library / "castle.glb"]
    result = eaves("describe", *files, "--json", PYTHONPROFILEIMPORTTIME="1")
    assert [tuple(row.values()) for row in json.loads(result.stdout)] == [
        (str(files[0]), "", "concave", "convex"),
        (str(files[1]), "town/gate.glb", "convex", "hole"),
        (str(files[1]), "town/shed.glb", "convex", "convex"),
        (str(files[2]), "", "hole", "concave"),
    ]
    assert list(json.loads(result.stdout)[0]) == ["file", "part", "top", "side"]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "cv2" in imported
    assert not imported & {"django", "torch", "trimesh"}


@pytest.mark.parametrize("up", ["Z", "-z"])
def test_a_table_is_the_default_and_the_up_axis_can_be_given(library, up):
    row = eaves("describe", library / "court.glb", "--up", up).stdout.splitlines()[2]
    assert [cell.strip() for cell in row.split("|")[2:4]] == ["convex", "hole"]


@pytest.mark.parametrize("by", ["topology", "form"])
def test_turned_copies_find_their_originals_and_bad_files_are_named(by, library, tmp_path):
    queries = [
        save(turned(Mesh(mesh.vertices * 1000, mesh.triangles), 0.6), tmp_path / f"{name}.glb")
        for name in ("twins", "gate")
        for mesh in [BUILDINGS[name][0]]
    ]
    result = eaves("similar", *queries, "--library", library, "--json", "--top", 4, "--by", by)
    (skipped,) = result.stderr.splitlines()
    assert skipped.startswith(f"Skipped {library / 'broken.glb'}: ")
    for query, found in zip(queries, json.loads(result.stdout), strict=True):
        distances = [match["distance"] for match in found["matches"]]
        assert (found["query"], names(found)[0], len(distances)) == (str(query), query.stem, 4)
        assert distances == sorted(distances)


def test_pictures_and_models_ask_together_and_matches_can_be_filtered(library, tmp_path):
    for name, view in (("u block", 0), ("castle", 1)):
        Image.fromarray(~five_views(BUILDINGS[name][0])[view]).save(tmp_path / f"{name}.png")
    queries = [tmp_path / "u block.png", library / "church.glb", tmp_path / "castle.png"]
    results = answer("similar", *queries, "--library", library, "--side-class", "concave")
    assert [result["query"] for result in results] == list(map(str, queries))
    assert [names(result)[0] for result in results[1:]] == ["church", "castle"]
    assert sorted(names(results[0])) == ["arch", "castle", "church"]
    table = eaves("similar", queries[0], "--library", library, "--view", "top", "--top", 1).stdout
    assert "u block.glb" in table.splitlines()[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("describe {library}/shed.glb {library}/broken.glb", "broken.glb"),
        ("similar {library}/shed.glb --library {empty}", "holds no 3D models"),
        ("similar {library}/shed.glb --library {empty}/none", "There is no folder"),
        ("evaluate retrieval {empty}", "labels.csv: No such file"),
    ],
)
def test_a_refusal_is_one_plain_line_and_no_output(words, message, library, tmp_path):
    result = eaves(*words.format(library=library, empty=tmp_path).split())
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert message in line


def test_every_method_is_scored(tmp_path):
    models = [(church(), "concave"), (church(80, 60), "concave")]
    models += [(mesh_of(box(0, 0, 30, 12, top)), "convex") for top in (7, 20)]
    rows = [
        f"{save(mesh, tmp_path / f'{n}.glb').name},{label},{label}"
        for n, (mesh, label) in enumerate(models)
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["file,top,side", *rows]), encoding="utf-8-sig")
    result = eaves("evaluate", "retrieval", tmp_path)
    classes, copies, curves = (
        {
            cells[0].strip(): cells[1:]
            for row in table.splitlines()
            if (cells := row.split("|")[1:-1])
        }
        for table in result.stdout.split("\n\n")
    )
    assert list(map(float, classes["Eaves, by topology"])) == [1, 1, 1]
    assert float(copies["Eaves, by form"][0]) == 1
    for method in ("QDAH, as published", "Plain QDH", "Hu moments", "Fourier", "Chance"):
        assert [len(cells) for name, cells in curves.items() if name.startswith(method)] == [10]
    assert "pixel rule" in result.stderr
