import csv
import io

import pyarrow as pa
import pyogrio
import pytest
import shapely
from django.contrib.gis.geos import GEOSGeometry
from django.db.models import F
from pyproj import CRS

from buildings.districts import boundaries
from buildings.models import Building, Layer
from core.crs import WGS84, reproject
from tests import town

# Six footprints of 100 m², which begin 100 m apart from west to east.
USES = ["house", "house", "apartments", "school", "house", "house"]
FLOORS = ["1", "3", None, "2", "99", "2"]
FLOOR_M2 = [100, 300, 400, 0, 200, 200]


def strip(west, east):
    return shapely.box(town.EAST + west, town.NORTH, town.EAST + east, town.NORTH + 10)


def write(path, geometry, crs=town.CRS, **columns):
    table = pa.table({**columns, "geometry": shapely.to_wkb(geometry)})
    pyogrio.write_arrow(table, path, geometry_name="geometry", geometry_type="Unknown", crs=crs)
    return path


def in_degrees(geometry):
    return reproject(geometry, CRS(town.CRS), WGS84)


def about(values):
    return pytest.approx(values, rel=0.002)


@pytest.fixture
def street(load, tmp_path):
    outlines = [strip(100 * index, 100 * index + 10) for index in range(len(USES))]
    path = write(tmp_path / "Öljy.gpkg", outlines, kind=USES, storeys=FLOORS, residents=USES)
    meanings = {"use": "kind", "residential": ["house", "apartments"], "floors": "storeys"}
    return load(path, columns=meanings)


@pytest.fixture
def divide(api, street, upload, finish, tmp_path_factory):
    """Load districts, given as (name, population, west, east)."""

    def divide(*rows, **order):
        names, people, wests, easts = zip(*rows, strict=True)
        path = tmp_path_factory.mktemp("districts") / "wards.gpkg"
        write(path, list(map(strip, wests, easts, strict=True)), name=names, population=people)
        return finish(api.post(f"{street}districts/", {"upload": upload(path), **order}))

    return divide


@pytest.fixture
def rows(api, street):
    def rows(*fields):
        found = api.get(f"{street}breakdown/").data["districts"]
        return {row["name"]: tuple(row[field] for field in fields) for row in found}

    return rows


@pytest.fixture
def each(api, street):
    def each(field="residents"):
        ids = [building["id"] for building in api.get(f"{street}buildings/").data["results"]]
        return [api.get(f"/api/buildings/{id}/residents/").data[field] for id in ids]

    return each


def revise(building, **values):
    Building.objects.filter(pk=building.pk).update(**values)
    Layer.objects.update(revision=F("revision") + 1)


def test_with_no_districts_each_person_has_an_area_that_can_be_edited(api, street, each):
    whole = api.get(f"{street}breakdown/").data["whole"]
    assert whole["counts"]["use_type"] == {"house": 4, "apartments": 1, "civic": 1}
    assert whole["areas_m2"]["use"] == about({"residential": 500, "non_residential": 100})
    assert each("floor_area_m2") == about(FLOOR_M2)
    assert each("floors_assumed") == [False, False, True, False, True, False]
    assert each() == about([area / 50 for area in FLOOR_M2])

    api.patch(f"{street}assumptions/", {"area_per_person_m2": 25, "apartments_floors": 8})
    assert each() == about([4, 12, 32, 0, 8, 8])
    change = api.get(f"{street}history/").data["results"][0]
    assert change["before"] == {
        "floor area per person": None,
        "floors assumed for apartments": None,
    }
    for bad in ({"area_per_person_m2": 0}, {"house_floors": "NaN"}, {"floors": 2}):
        assert api.patch(f"{street}assumptions/", bad).status_code == 400


def test_totals_are_spread_by_floor_area_and_kept(api, street, divide, rows, each):
    api.patch(f"{street}assumptions/", {"area_per_person_m2": 50})
    divide(("West", "1 000", -50, 250), ("School", "7", 250, 350), ("East", "", 350, 450))
    assert each() == about([125, 375, 500, 0, 4, 4])
    assert sum(each()[:3]) == pytest.approx(1000, abs=1e-9)
    assert rows("buildings", "population", "residents", "basis") == {
        "East": (1, None, about(4), "area_per_person"),
        "School": (1, 7, 0, "no_homes"),
        "West": (3, 1000, about(1000), "district_total"),
        "Outside all districts": (1, None, about(4), "area_per_person"),
    }
    area = api.get(f"{street}residents/", {"area": in_degrees(strip(105, 405)).wkt}).data
    assert (area["residents"], area["homes"]) == (about(879), 3)
    assert area["bases"] == ["area_per_person", "district_total"]
    assert api.get(f"{street}summary/").data["total"] == 6


def test_a_building_counts_once_and_rows_of_one_name_are_one_district(divide, rows):
    job = divide(
        ("Town", "", -50, 550),
        ("Parts", "10", -50, 103),
        ("parts ", "5", 395, 450),
        ("Islands", "20", 103, 150),
        ("Islands", "20", 180, 220),
        ("Abroad", "many", 9000, 9100),
    )
    assert rows("buildings", "population") == {
        "Islands": (2, 20),
        "Parts": (2, 15),
        "Town": (2, None),
    }
    assert job["result"] == {"districts": 3, "elsewhere": 1, "skipped": []}


def test_a_total_is_not_crammed_into_a_corner_of_its_district_unless_a_user_says_so(
    api, divide, rows
):
    divide(("County", "50,000", 350, 20_000))
    ((id, residents, basis), _) = rows("id", "residents", "basis").values()
    assert (residents, basis) == (about(8), "part_of_district")
    api.patch(f"/api/districts/{id}/", {"complete": True})
    assert rows("residents")["County"] == (about(50_000),)


def test_typed_totals_are_noted_and_outlive_new_boundaries(api, street, divide, rows):
    divide(("West", "", -50, 250))
    district = f"/api/districts/{rows('id')['West'][0]}/"
    assert api.patch(district, {"population": "1.200"}).data["population"] == 1200
    assert "of West is “-4”" in api.patch(district, {"population": -4}).data["detail"]
    divide(("West", "", -50, 150), columns={"population": ""})
    assert rows("buildings", "residents")["West"] == (2, about(1200))

    assert api.delete(f"{street}districts/").status_code == 204
    assert rows() == {}
    removed, _, typed, *_ = api.get(f"{street}history/").data["results"]
    assert removed["before"] == {"districts": "wards.gpkg", "populations": {"West": 1200}}
    assert (typed["user"], typed["after"]) == ("admin", {"population of West": 1200})


def test_a_refused_file_leaves_the_districts_as_they_were(divide, rows, monkeypatch):
    divide(("West", "10", -50, 650))
    assert "of Centre is “c. 500”" in divide(("A", "1", 0, 9), ("Centre", "c. 500", 9, 99))["error"]
    assert "None of these districts" in divide(("Abroad", "1", 9000, 9100))["error"]
    unknown = divide(("Centre", "1", 0, 99), columns={"name": "title"})
    assert unknown["question"]["choices"] == ["fid", "name", "population"]
    monkeypatch.setattr(boundaries, "MAX_DISTRICTS", 1)
    assert "the limit is 1" in divide(("A", "1", 0, 99), ("B", "1", 99, 199))["error"]
    assert rows("population") == {"West": (10,)}


def test_estimates_follow_corrections_and_buildings_that_are_added_or_moved(divide, rows, each):
    divide(("West", "80", -50, 250), ("East", "20", 250, 650))
    first, second, *_ = Building.objects.order_by("id")
    revise(second, corrected_use="non_residential")
    assert each() == about([16, 0, 64, 0, 10, 10])

    revise(first, geometry=GEOSGeometry(in_degrees(strip(600, 610)).wkt, 4326))
    assert each() == about([4, 0, 80, 0, 8, 8])

    second.pk = None
    second.save()
    revise(second)
    assert rows("buildings") == {"East": (4,), "West": (3,)}


def test_there_is_no_estimate_for_what_is_unclassified_unsure_or_deleted(
    api, street, each, download
):
    Building.objects.update(detection_confidence=0.9)
    Layer.objects.update(min_confidence=0.5)
    revise(unsure := Building.objects.first(), detection_confidence=0.1)
    assert api.get(f"/api/buildings/{unsure.pk}/residents/").status_code == 404
    assert api.get(f"{street}residents/").data["residents"] == about(22)
    everything, *_ = town.read(download(street, min_confidence=0))
    assert [row["residents"] for row in everything[:2]] == [None, about(6)]

    Layer.objects.update(classification=None, revision=F("revision") + 1)
    assert each() == [None] * 5
    assert api.get(f"{street}breakdown/csv/").status_code == 200
    api.delete(street)
    assert api.get(f"{street}breakdown/").status_code == 404


@pytest.mark.parametrize(("name", "delimiter"), [("comma", ","), ("semicolon", ";")])
def test_the_table_opens_in_a_spreadsheet(api, street, divide, name, delimiter):
    divide(('=HYPERLINK("x")', "900", -50, 250), ("Töölö; 2,\nB", "", 250, 450))
    response = api.get(f"{street}breakdown/csv/", {"delimiter": name})
    assert "%C3%B6ljy-summary.csv" in response["Content-Disposition"]
    text = response.content.decode()
    assert text.startswith("\ufeff")
    table = csv.DictReader(io.StringIO(text[1:]), delimiter=delimiter)
    assert [(row["district"], row["residents"], row["use_residential_m2"]) for row in table] == [
        ('\'=HYPERLINK("x")', "900", "300"),
        ("Töölö; 2, B", "4", "100"),
        ("Outside all districts", "4", "100"),
    ]


@pytest.mark.parametrize("format", ["gpkg", "shp", "csv"])
def test_a_download_has_the_estimates_and_imports_again_without_them(
    api, street, divide, download, load, format
):
    divide(("West", "1000", -50, 250))
    homes, *_ = town.read(download(street, use=["residential"], search="2"))
    assert [(row["in_district"], row["residents"], row["residents_src"]) for row in homes] == [
        ("West", about(375), "house")
    ]
    again = load(download(street, format=format))
    first = api.get(f"{again}buildings/").data["results"][0]
    attributes = api.get(f"/api/buildings/{first['id']}/").data["attributes"]
    assert [each["name"] for each in attributes] == ["fid", "kind", "storeys", "residents"]
