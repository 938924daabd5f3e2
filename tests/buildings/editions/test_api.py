import pytest

from buildings.models import Building, Change, Layer, Retirement
from buildings.register import alterations
from buildings.register.altering import alter
from tests import town
from tests.buildings.editions.street import MEANINGS, Register, house, in_degrees

COUNT = 12


@pytest.fixture
def address(load, tmp_path):
    return load(Register.of(COUNT).write(tmp_path / "2026.gpkg"), columns=MEANINGS)


@pytest.fixture
def layer(address):
    return Layer.objects.get()


@pytest.fixture
def preview(api, upload, finish, tmp_path):
    def preview(file, layer, **order):
        path = file.write(tmp_path / "2027.gpkg") if isinstance(file, Register) else file
        order |= {"layer": layer.pk, "upload": upload(path)}
        job = finish(api.post("/api/editions/", order))
        assert job["state"] == "succeeded", job["error"] + job["log"]
        return f"/api/editions/{job['result']['edition']}/"

    return preview


@pytest.fixture
def apply(api, finish):
    def apply(edition):
        job = finish(api.post(f"{edition}apply/"))
        assert job["state"] == "succeeded", job["error"] + job["log"]
        return {name: count for name, count in job["result"]["counts"].items() if count}

    return apply


@pytest.fixture
def undo(api, finish):
    def undo(**body):
        change = Change.objects.filter(action="edition", edition__reverted=False).first()
        response = api.post(f"/api/changes/{change.pk}/undo/", body)
        finish()
        return response

    return undo


def listed(api, edition, **query):
    rows = api.get(f"{edition}differences/", query).data["results"]
    return {row["source_id"]: f"{row['fate']} {row['ours']}".strip() for row in rows}


def id_of(ref):
    return Building.with_retired.get(source_id=ref).pk


def contents(path):
    rows, outlines, _ = town.read(path)
    return [(row, outline.wkb) for row, outline in zip(rows, outlines, strict=True)]


def test_an_edition_is_previewed_applied_and_reverted(
    api, address, layer, preview, apply, undo, download, upload, finish, tmp_path
):
    api.post(f"/api/buildings/{id_of('005')}/correct/", {"field": "use", "value": "residential"})
    before = contents(download(address))
    new = Register.of(COUNT).each(construction_year=lambda row: str(row["construction_year"]))
    del new.rows[1]
    new.rows[4]["geometry"] = house(4, width=13)
    new.rows[6] |= {"street": "Tie 1", "height": 7.5}
    new.add(35, construction_year="c. 2026")
    path = new.write(tmp_path / "2027.fgb", "EPSG:3879")
    offered = finish(api.post("/api/previews/", {"upload": upload(path)}))["result"]
    assert offered["edition_of"] == layer.pk

    edition = preview(path, layer)
    expected = {"002": "removed", "005": "reshaped", "007": "updated", "036": "added"}
    assert listed(api, edition) == expected
    (row,) = api.get(f"{edition}differences/", {"fate": "updated"}).data["results"]
    assert row["values"] == {"street": ["Katu 6", "Tie 1"], "height": ["", "7.5"]}
    assert listed(api, edition, area=in_degrees(house(4))[0].wkt) == {"005": "reshaped"}
    assert contents(download(address)) == before

    stable = id_of("005")
    assert apply(edition) == dict.fromkeys(expected.values(), 1) | {"untouched": 9}
    assert api.get(address).data["edition"] == "2027.fgb"
    rows, outlines, crs = town.read(download(address))
    by_id = {row["source_id"]: row for row in rows}
    assert ("002" in by_id, id_of("005"), by_id["005"]["use_source"]) == (
        False,
        stable,
        "corrected",
    )
    assert (by_id["007"]["height"], by_id["001"]["construction_year"]) == (7.5, "1950")
    assert by_id["036"]["shape"]
    assert crs == town.CRS
    assert outlines[-1].hausdorff_distance(house(35)) < 0.001
    assert api.get(f"{address}buildings/", {"search": "Tie"}).data["count"] == 1
    assert "already" in api.post(f"{edition}apply/").data["detail"]
    assert apply(preview(path, layer)) == {"untouched": COUNT}
    assert layer.changes.filter(action="edition").count() == 1

    assert "only as a whole" in undo(buildings=[stable]).data["detail"]
    assert undo().status_code == 201
    assert contents(download(address)) == before
    assert api.get(address).data["edition"] is None
    withdrawn = id_of("036")
    assert apply(preview(path, layer))["added"] == 1
    assert layer.buildings.get(source_id="036").pk == withdrawn


def test_our_changes_stay_unless_the_edition_changes_the_same(api, layer, preview, apply):
    made = alterations.create(layer, in_degrees(house(20, east=2), house(21), house(9, 4, 11)))
    linked, waiting, absorbed = made.buildings
    reshaped = [id_of(ref) for ref in ("001", "002", "003")]
    ours = in_degrees(*(house(place, width=12) for place in range(3)))
    retired = [id_of(ref) for ref in ("004", "005", "006")]
    alter(layer, [made, alterations.flag([linked])], None)
    alter(layer, [alterations.reshape(layer, reshaped, ours)], None)
    alter(layer, [alterations.retire(retired, Retirement.DEMOLISHED)], None)
    api.post(f"/api/buildings/{linked}/correct/", {"field": "use", "value": "residential"})

    new = Register.of(COUNT)
    new.rows[0]["street"] = new.rows[3]["street"] = "Tie"
    for place, width in {1: 15, 2: 12, 4: 15, 9: 15}.items():
        new.rows[place]["geometry"] = house(place, width)
    del new.rows[5]
    new.add(20)
    edition = preview(new, layer)
    own = dict(Building.objects.filter(pk__in=made.buildings).values_list("id", "source_id"))
    assert listed(api, edition) == {
        "001": "updated kept",
        "002": "reshaped overruled",
        "003": "reshaped",
        "004": "updated kept",
        "005": "reshaped overruled",
        "010": "reshaped",
        "021": "linked",
        own[waiting]: "untouched kept",
        own[absorbed]: "removed overruled",
    }
    apply(edition)
    areas = {each.source_id: round(each.area_m2 / 8) for each in layer.buildings.all()}
    assert [areas.get(f"00{number}") for number in range(1, 7)] == [12, 15, 12, None, 15, None]
    now = layer.buildings.get(pk=linked)
    assert (now.source_id, now.address, now.flagged) == ("021", "Katu 20", True)
    assert (now.use, now.use_source) == ("residential", "corrected")
    assert now.geometry.centroid.x == pytest.approx(in_degrees(house(20))[0].centroid.x, abs=1e-8)

    # What was taken over is official now, so the edition after it may change it back.
    new.rows[2]["geometry"] = house(2)
    assert listed(api, preview(new, layer), fate="reshaped") == {"003": "reshaped"}


def test_a_replacement_a_handed_over_building_and_a_shed_are_linked(api, layer, preview):
    made = alterations.create(layer, in_degrees(house(2, 14), house(20), house(22, 6, east=2)))
    alter(layer, [made, alterations.retire([id_of("003")], Retirement.DEMOLISHED)], None)
    new = Register.of(COUNT)
    new.rows[2]["geometry"] = house(2, 13)
    new.add(30, eaves_id=Building.objects.get(pk=made.buildings[1]).source_id)
    new.add(22, geometry=house(22, 3))
    assert listed(api, preview(new, layer)) == dict.fromkeys(["003", "023", "031"], "linked")


def test_what_changes_after_the_preview_is_merged_too(api, layer, preview, apply):
    new = Register.of(COUNT)
    new.add(20)
    edition, other = preview(new, layer), preview(Register.of(COUNT), layer)
    alter(layer, [alterations.create(layer, in_degrees(house(20, east=1)))], None)
    assert apply(edition) == {"linked": 1, "untouched": COUNT}
    assert "Preview it again" in api.post(f"{other}apply/").data["detail"]


@pytest.mark.parametrize("format", ["shp", "csv"])
def test_our_own_export_changes_nothing(api, address, layer, preview, apply, download, format):
    reshaped = alterations.reshape(layer, [id_of("001")], in_degrees(house(0, 14)))
    alter(layer, [reshaped, alterations.create(layer, in_degrees(house(20)))], None)
    api.post(f"/api/buildings/{id_of('002')}/correct/", {"field": "use", "value": "residential"})
    exported = download(address, format=format)
    assert apply(preview(exported, layer)) == {"untouched": COUNT + 1, "kept": 2}


def extract(path, road, houses):
    """So many houses in a row, beside a road of this kind. Only the first has a roof's colour."""
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    nodes = "".join(
        f'<node id="{10 * n + i + 1}" lon="{5 + (3 * n + x) / 1e4}" lat="{50 + y / 1e4}"/>'
        for n in range(houses)
        for i, (x, y) in enumerate(corners)
    )
    tags = ['<tag k="roof:colour" v="red"/>', *[""] * houses]
    ways = "".join(
        f'<way id="{n + 2}">{"".join(f"<nd ref='{10 * n + i}'/>" for i in (1, 2, 3, 4, 1))}'
        f'<tag k="building" v="house"/>{tags[n]}</way>'
        for n in range(houses)
    )
    street = f'<way id="1"><nd ref="1"/><nd ref="12"/><tag k="highway" v="{road}"/></way>'
    path.write_text(f'<osm version="0.6">{nodes}{street}{ways}</osm>')
    return path


def test_an_extract_renews_its_roads(api, load, preview, apply, undo, tmp_path):
    load(extract(tmp_path / "old.osm", "track", 100))
    layer = Layer.objects.get()
    roads = layer.features.values_list("value", flat=True)
    assert apply(preview(extract(tmp_path / "a.osm", "service", 101), layer)) == {
        "added": 1,
        "untouched": 100,
    }
    edition = preview(extract(tmp_path / "b.osm", "primary", 101), layer)
    summary = api.get(edition).data["summary"]
    assert (summary["features_added"], summary["features_removed"]) == (1, 1)
    apply(edition)
    assert list(roads.all()) == ["primary"]
    first = layer.changes.filter(action="edition").last()
    assert "later edition" in api.post(f"/api/changes/{first.pk}/undo/").data["detail"]
    for road in ("service", "track"):
        assert undo().status_code == 201
        assert list(roads.all()) == [road]


def test_an_extract_is_no_edition_of_a_register(api, layer, upload, finish, tmp_path):
    order = {"upload": upload(extract(tmp_path / "a.osm", "track", 2))}
    assert finish(api.post("/api/previews/", order))["result"]["edition_of"] is None
    job = finish(api.post("/api/editions/", order | {"layer": layer.pk}))
    assert "does not come from OpenStreetMap" in job["error"]
