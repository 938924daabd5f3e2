from argparse import ArgumentParser
from collections import Counter

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from rasterio.features import rasterize

from buildings.models import Building, Layer
from eaves.commands import compare as command
from imagery.models import Collection
from imagery.review.models import Case
from tests import town
from tests.buildings.test_tiles import address
from tests.imagery import blocks
from tests.imagery.review import street

EACH_ONE = {"new", "demolished", "modified"}


def test_two_layers_are_enough_and_the_register_stays_as_it_was(api, layer, comparison, cases):
    found = api.get(comparison).json()
    assert found["state"] == "ready"
    assert found["findings"]["counts"] == {
        **dict.fromkeys(EACH_ONE, 1),
        "unchanged": 34,
        "ambiguous": 0,
        "not_observed": 0,
    }
    assert Case.objects.count() == sum(row["count"] for row in found["tally"]) == 3
    assert (cases["demolished"]["source_id"], cases["modified"]["source_id"]) == ("H7", "H14")
    assert cases["modified"]["gained_m2"] == pytest.approx(street.WING.area, rel=0.1)

    arrows = [(each["east_m"], each["north_m"]) for each in api.get(f"{comparison}offsets/").json()]
    assert np.median(arrows, axis=0) == pytest.approx(street.OFFSET_M, abs=0.3)
    assert Layer.objects.get(pk=layer.pk).revision == layer.revision
    assert not layer.changes.exists()


def test_the_job_finds_what_the_command_does(api, comparison, tmp_path):
    for name, outlines in (("roofs", street.roofs()), ("register", street.HOUSES)):
        from_corner = shapely.transform(outlines, lambda xy: xy - (town.EAST, town.NORTH))
        town.write_features(tmp_path / f"{name}.gpkg", from_corner)
    roofs, register, output = (str(tmp_path / f"{n}.gpkg") for n in ("roofs", "register", "out"))
    command.add_arguments(parser := ArgumentParser())
    command.run(parser.parse_args([roofs, register, "-o", output]))
    rows = town.read(output)[0]
    assert Counter(api.get(comparison).data["findings"]["counts"]) == Counter(
        row["change"] for row in rows
    )
    written = sorted((row["change"], row["gained_m2"]) for row in rows if row["change"] in EACH_ONE)
    stored = sorted(Case.objects.values_list("change", "gained_m2"))
    assert stored == [(change, pytest.approx(m2, abs=0.1)) for change, m2 in written]


def test_a_case_has_its_outlines_neighbours_and_address(layer, cases, reread):
    new = reread(cases["new"])
    assert street.in_metres(new["proposed"]).hausdorff_distance(street.NEW_HOUSE) < 0.2
    assert street.in_metres(new["roof"]).hausdorff_distance(street.roofs()[-1]) < 0.01
    assert new["address"] == "near Alku 20"
    nearest = layer.buildings.get(source_id="H20")
    assert new["neighbours"][0]["id"] == nearest.pk
    assert shapely.geometry.shape(new["neighbours"][0]["geometry"]).wkb == nearest.geometry.wkb
    assert len(new["neighbours"]) < 10
    gone = reread(cases["demolished"])
    assert (gone["address"], gone["proposed"]) == ("Alku 7", None)
    assert (gone["footprint_m2"], gone["proposed_m2"]) == (pytest.approx(18 * 12, abs=1), None)
    assert gone["footprint"] == gone["current"]


def test_the_queue_is_ordered_and_filtered(api, comparison, cases, cases_of, decide):
    assert list(cases_of(comparison, order="size")) == ["demolished", "new", "modified"]
    ranks = [case["confidence"] * np.log1p(case["size_m2"]) for case in cases.values()]
    assert ranks == sorted(ranks, reverse=True)
    decide(cases["demolished"], "accepted")
    around_new = street.in_degrees(street.NEW_HOUSE.buffer(3)).wkt
    for query, kinds in [
        ({"change": ["new", "modified"]}, {"new", "modified"}),
        ({"min_size_m2": 120, "max_size_m2": 200}, {"new"}),
        ({"area": around_new}, {"new"}),
        ({"search": "alku 7"}, {"demolished"}),
        ({"state": "rejected"}, set()),
    ]:
        assert cases_of(comparison, **query).keys() == kinds, query
    assert api.get(f"{comparison}cases/", {"change": "unchanged"}).status_code == 400


def test_tiles_follow_the_filter_and_the_decisions(api, comparison, cases, decide, tmp_path):
    def states(zoom, name, **query):
        z, x, y = address(zoom, *cases["new"]["point"]["coordinates"])
        path = tmp_path / f"{z}-{x}-{y}.pbf"
        path.write_bytes(api.get(f"{comparison}tiles/{z}/{x}/{y}.mvt", query).content)
        rows = pyogrio.read_arrow(path, layer=name)[1].to_pylist()
        return {row["mvt_id"]: row["state"] for row in rows}

    new = cases["new"]["id"]
    assert states(16, "outlines", change="new") == states(16, "cases", change="new")
    assert states(16, "cases", change="new") == {new: "open"}
    assert len(states(12, "cases")) == 3
    decide(cases["new"], "rejected")
    assert states(16, "cases", change="new") == {new: "rejected"}
    assert list(states(3, "cases").values()) == ["open"]


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ({"leave_out_values": [{"column": "STATUS", "values": ["planned"]}]}, {"new", "modified"}),
        ({"leave_out_below_m2": 150}, {"demolished", "modified"}),
        ({"leave_out_area": street.in_degrees(street.NEW_HOUSE.buffer(4)).wkt}, EACH_ONE - {"new"}),
        ({"min_area_m2": 120}, {"new", "demolished"}),
    ],
)
def test_tolerances_and_leave_outs_are_used(compare, cases_of, options, left):
    assert cases_of(compare(options=options)).keys() == left


def test_a_layers_columns_are_listed_to_choose_from(api, layer):
    status = api.get(f"/api/layers/{layer.pk}/attributes/").json()[-1]
    assert status["values"] == [{"value": "built", "count": 35}, {"value": "Planned", "count": 1}]


def test_a_height_model_gives_each_building_a_height(
    compare, cases_of, layer, upload, download, tmp_path
):
    with rasterio.open(blocks.write_sheet(tmp_path / "ortho.tif")) as sheet:
        profile = sheet.profile | {"count": 1, "dtype": "float32"}
    standing = street.roofs(offset_m=(0, 0))
    with rasterio.open(tmp_path / "ndsm.tif", "w", **profile) as file:
        file.write(6.0 * rasterize(standing, file.shape, transform=file.transform), 1)
    cases = cases_of(compare(options={"surface": [upload(tmp_path / "ndsm.tif")]}))
    assert (cases["new"]["height_m"], cases["demolished"]["height_m"]) == (6, 0)
    rows = town.read(download(f"/api/layers/{layer.pk}/"))[0]
    assert Counter(row["measured_height_m"] for row in rows) == {6: 35, 0: 1}


def test_one_request_detects_and_compares(
    api, collect, bright, work, cases_of, reread, decide, tmp_path
):
    imagery = collect(blocks.write_sheet(tmp_path / "new.tif"), date="2026-04-01")
    for date in ("2023-05-01", "2027-01-01"):
        collect(tmp_path / "new.tif", date=date)
    flight = api.get(imagery).data["id"]
    sure = [h for h, b in zip(street.HOUSES, blocks.BRIGHTNESS, strict=True) if b == blocks.CLEAR]
    register = street.save_register([*sure[:9], *sure[10:], street.NEW_HOUSE])
    order = {"register": register.pk, "collection": flight, "detector": bright}
    started = api.post("/api/comparisons/", order).json()
    comparison = f"/api/comparisons/{started['id']}/"
    assert started["state"] == "detecting"
    assert api.get(f"{comparison}cases/").status_code == 400
    assert api.post("/api/comparisons/", order).data["detections"] == started["detections"]

    work()
    assert [each["state"] for each in api.get("/api/comparisons/").data["results"]] == ["ready"] * 2
    cases = cases_of(comparison)
    assert cases.keys() == {"new", "demolished"}
    assert "imagery" in reread(cases["demolished"])["reason"]
    earlier = Collection.objects.get(pk=reread(cases["new"])["earlier_collection"])
    assert str(earlier.date) == "2023-05-01"

    api.patch(imagery, {"date": "2026-05-01"})
    decide(cases["new"], "accepted")
    decide(cases["demolished"], "rejected")
    change = register.changes.get()
    assert (str(change.imagery_date), change.model_version) == ("2026-05-01", "bright-1")
    assert api.delete(imagery).status_code == 204
    api.delete(f"/api/layers/{started['detections']}/")
    assert [reread(cases[kind])["state"] for kind in ("new", "demolished")] == [
        *("accepted", "rejected")
    ]
    assert Building.objects.filter(layer=register).count() == blocks.SURE + 1


def test_what_cannot_be_compared_is_refused_with_its_cause(api, layer, compare):
    roofs = street.save(street.roofs()).pk
    for order, cause in [
        ({}, "Give the detections"),
        ({"detections": layer.pk}, "with itself"),
        ({"detections": 10**6}, "No layer of buildings"),
        ({"detections": roofs, "options": {"min_area": 3}}, "no such option"),
        ({"detections": roofs, "options": {"min_width_m": 0}}, "greater than"),
        ({"detections": roofs, "options": {"min_area_m2": "NaN"}}, "valid number"),
        ({"detections": roofs, "options": {"leave_out_area": "here"}}, "polygon"),
        (
            {
                "detections": roofs,
                "options": {"leave_out_values": [{"column": "x", "values": "1"}]},
            },
            "list",
        ),
        (
            {
                "detections": roofs,
                "options": {"leave_out_values": [{"column": "x", "values": [1]}]},
            },
            "column called",
        ),
    ]:
        response = api.post("/api/comparisons/", {"register": layer.pk, **order})
        assert (response.status_code, cause in response.text) == (400, True), order

    failed = api.get(compare(street.roofs(offset_m=(9000, 0)))).data
    assert failed["state"] == "failed"
    assert "same ground" in failed["error"]
    assert not Case.objects.exists()


def test_ground_that_was_not_flown_stays_unobserved_once_the_imagery_is_gone(
    api, collect, bright, work, compare, tmp_path
):
    west = collect(blocks.write_sheet(tmp_path / "west.tif", columns=(0, 385)))
    roofs = api.post(f"{west}detect/", {"detector": bright}).data["layer"]
    work()
    api.delete(west)
    assert api.get(compare(detections=roofs)).data["findings"]["counts"]["not_observed"] == 6


def test_imported_roofs_are_checked_against_their_imagery(
    api, collect, orthophoto, compare, cases_of
):
    """It shows every house as the register has it."""
    flight = api.get(collect(orthophoto)).data["id"]
    assert "new" in cases_of(compare())
    assert "new" not in cases_of(compare(collection=flight))


@pytest.mark.slow
def test_two_runs_are_compared_on_the_ground_that_both_saw(
    api, collect, bright, work, cases_of, reread, tmp_path
):
    gone = list(street.HOUSES)
    gone[street.GONE] = gone[1]  # The sheet needs as many outlines as it has shades.
    west = collect(blocks.write_sheet(tmp_path / "west.tif", columns=(0, 310)))
    whole = collect(blocks.write_sheet(tmp_path / "whole.tif", outlines=gone))
    earlier = api.post(f"{west}detect/", {"detector": bright}).data["layer"]
    order = {"register": earlier, "collection": api.get(whole).data["id"], "detector": bright}
    assert "not complete" in api.post("/api/comparisons/", order).text
    work()
    started = api.post("/api/comparisons/", order).data["id"]
    work()
    (case,) = cases_of(f"/api/comparisons/{started}/").values()
    assert case["change"] == "demolished"
    assert reread(case)["earlier_collection"] == api.get(west).data["id"]
