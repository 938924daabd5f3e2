import csv
import time
from argparse import ArgumentParser
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path

import pyogrio
import pytest
import shapely
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from buildings.corrections.correcting import Correction, correct
from buildings.corrections.models import Edit
from buildings.formats.read import read_footprints
from buildings.formats.write import FORMATS
from buildings.models import Building, Change, Retirement
from buildings.register import alterations
from buildings.register.altering import alter, revert
from core.errors import EavesError
from core.models import Job
from core.progress import silent
from eaves.commands import export
from imagery.handover.files import write_changes
from imagery.handover.rows import rows_of
from imagery.handover.scope import Scope
from tests import town
from tests.imagery.handover.conftest import on_globe, plot

NEW, LARGER = plot(0, 40), plot(0, 0, 15, 10)
ROUND = shapely.Point(town.EAST + 80, town.NORTH).buffer(20)


@pytest.fixture
def reviewed(layer, compared, case_in, admin_user):
    comparison = compared()
    case_in(comparison, "new", proposed=NEW, note="=HYPERLINK(1), Öljy")
    case_in(comparison, "modified", "001", LARGER, effect="reshape")
    case_in(comparison, "modified", "002", ROUND, effect="survey")
    case_in(comparison, "demolished", "003", effect="demolish")
    case_in(comparison, "demolished", "004", effect="wrong_entry")
    case_in(comparison, "new", proposed=plot(30, 40), verdict="rejected")
    case_in(comparison, "new", proposed=plot(60, 40), verdict="visit", note="Behind trees")
    case_in(comparison, "demolished", "005")
    school = layer.buildings.filter(source_id="005")
    correct(layer, school, Correction("use", "residential"), admin_user)
    return layer


@pytest.fixture
def hand_over(api, finish, layer):
    def hand_over(**order):
        job = finish(api.post(f"/api/layers/{layer.pk}/handover/", order))
        assert job["download"], job
        return Path(Job.objects.get(pk=job["id"]).output.path)

    return hand_over


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_each_accepted_change_is_a_row_that_says_what_to_do(reviewed, hand_over, api):
    rows, outlines, crs = town.read(path := hand_over())
    assert crs == town.CRS
    assert columns(rows, "step", "action", "status", "source_id", "outline", "finding") == [
        (1, "created", "accepted", None, "after", "new"),
        (2, "reshaped", "accepted", "001", "after", "modified"),
        (3, "flagged", "accepted", "002", "proposed", "modified"),
        (4, "demolished", "accepted", "003", "before", "demolished"),
        (5, "wrong_entry", "accepted", "004", "before", "demolished"),
        (6, "corrected", "accepted", "005", "unchanged", None),
    ]
    official = town.geometry()
    assert shapely.hausdorff_distance(outlines, [NEW, LARGER, ROUND, *official[2:]]).max() < 0.001
    before = shapely.from_wkt([row["wkt_before"] for row in rows])
    assert before.tolist() == [None, *official[:4], None]

    created, reshaped, *_, corrected = rows
    assert reviewed.buildings.filter(source_id=created["eaves_id"]).exists()
    assert columns([created], "changed_by", "model", "note") == [
        ("admin", "roofs-2", "=HYPERLINK(1), Öljy")
    ]
    assert str(created["imagery"]) == "2024-05-31"
    assert abs(created["changed_at"] - timezone.now()).total_seconds() < 600
    assert (reshaped["m2_before"], reshaped["m2_after"]) == pytest.approx((100, 150), abs=0.2)
    assert columns([corrected], "field", "old_value", "new_value") == [
        ("use", "non_residential", "residential")
    ]
    assert pyogrio.read_arrow(path, "layer_styles")[1]["styleName"].to_pylist() == ["By action"]
    counts = api.get(f"/api/layers/{reviewed.pk}/handover/").data
    assert counts == {"changes": 5, "corrections": 1, "reverts": 0, "unreviewed": 0}


def test_undecided_cases_come_only_when_asked_for_and_are_marked(reviewed, hand_over):
    rows, _, _ = town.read(hand_over(unreviewed=True, corrections=False))
    assert columns(rows[5:], "action", "status", "finding", "source_id", "note") == [
        ("undecided", "site_visit", "new", None, "Behind trees"),
        ("undecided", "unreviewed", "demolished", "005", None),
    ]


def test_no_format_passes_for_a_register(reviewed, tmp_path):
    for format in FORMATS:
        path = tmp_path / f"changes.{format}"
        assert write_changes(Scope(reviewed), path, "", silent) == 6
        with pytest.raises(EavesError, match="lists changes to a register"):
            read_footprints(path)


def test_a_shapefile_has_the_outlines_before_in_a_second_one(layer, hand_over):
    (first,) = layer.buildings.filter(source_id="001").values_list("id", flat=True)
    for outline in (ROUND, LARGER):
        alter(layer, [alterations.reshape(layer, [first], on_globe(outline))], None)
    path = hand_over(format="shp", crs="EPSG:4326")
    stem = f"/vsizip/{path}/{path.name.removesuffix('.shp.zip')}"
    (rows, after, crs), (_, before, _) = town.read(f"{stem}.shp"), town.read(f"{stem}_before.shp")
    assert (crs, columns(rows, "step", "source_id")) == ("EPSG:4326", [(1, "001"), (2, "001")])
    expected = on_globe(ROUND, LARGER, town.geometry()[0], ROUND)
    assert shapely.hausdorff_distance([*after, *before], expected).max() < 1e-8


def test_new_buildings_alone_leave_no_stale_outlines_before(layer, tmp_path):
    town.write_features(tmp_path / "changes_before.shp", [NEW], step=[1])
    alter(layer, [alterations.create(layer, on_globe(NEW))], None)
    write_changes(Scope(layer), tmp_path / "changes.shp", "", silent)
    assert town.read(tmp_path / "changes_before.shp")[0] == []


def test_a_note_stays_text_in_a_spreadsheet(reviewed, hand_over):
    with hand_over(format="csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (first["note"], first["crs"]) == ("'=HYPERLINK(1), Öljy", town.CRS)
    assert datetime.fromisoformat(first["changed_at"]).tzinfo == UTC
    assert first["attribution"] == "City of Test"


def test_reverts_are_listed_though_their_changes_are_older(reviewed, hand_over, api):
    made = datetime(2025, 3, 1, tzinfo=UTC)
    reviewed.changes.update(time=made)
    for change in reviewed.changes.all():
        revert(change, None)
    rows, outlines, _ = town.read(hand_over(since="2025-04-01"))
    assert columns(rows, "action", "source_id") == [
        ("corrected", "005"),
        ("restored", "004"),
        ("restored", "003"),
        ("cleared", "002"),
        ("reshaped", "001"),
        ("withdrawn", None),
    ]
    assert set(columns(rows, "status", "reverts")) == {("revert", made)}
    assert (rows[0]["new_value"], outlines[4]) == ("non_residential", town.geometry()[0])
    refusal = api.post(f"/api/layers/{reviewed.pk}/handover/", {})
    assert (refusal.status_code, "no accepted changes" in refusal.data["detail"]) == (400, True)


def test_what_a_newer_edition_has_settled_is_not_handed_back(reviewed):
    ids = [reviewed.buildings.get(source_id__startswith=id).pk for id in ("eaves", "001", "002")]
    steps = [
        alterations.Alteration(Edit.Kind.UPDATED, ids, {"source_id": ["006", "001", "002b"]}),
        alterations.reshape(reviewed, ids[:2], on_globe(NEW, plot(0, 0, 14, 10))),
    ]
    alter(reviewed, steps, None, action=Change.Action.EDITION)
    alter(reviewed, [alterations.retire(ids[:1], Retirement.DEMOLISHED)], None)
    rows = [(row.action, row.source_id) for row in rows_of(Scope(reviewed, corrections=False))]
    assert rows == [
        ("flagged", "002b"),
        ("demolished", "003"),
        ("wrong_entry", "004"),
        ("demolished", "006"),
    ]


def standing(layer):
    rows = layer.buildings.values_list("source_id", "source_geometry")
    return {id: bytes(outline) for id, outline in rows}


def act(layer, verb, number):
    buildings = list(Building.with_retired.filter(layer=layer).order_by("-id")[:2])
    ids, outlines = [buildings[number % 2].pk], on_globe(plot(0, 40, 5 + number))
    if verb == "revert":
        changes = layer.changes.filter(action="altered", undone_count=0)
        return [revert(change, None) for change in changes[number % 2 :][:1]]
    step = {
        "create": lambda: alterations.create(layer, outlines),
        "reshape": lambda: alterations.reshape(layer, ids, outlines),
        "retire": lambda: alterations.retire(ids, Retirement.DEMOLISHED),
        "restore": lambda: alterations.restore(ids),
    }[verb]
    return alter(layer, [step()], None)


VERBS = st.sampled_from(["create", "reshape", "retire", "restore", "revert", "revert"])


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(VERBS, st.integers(0, 9)), min_size=4, max_size=8), st.integers(0, 3))
def test_applying_the_rows_brings_any_later_copy_up_to_date(layer, acts, first):
    with transaction.atomic():
        copies = []
        for verb, number in acts:
            copies.append((timezone.now(), standing(layer)))
            with suppress(EavesError):
                act(layer, verb, number)
        rows = list(rows_of(Scope(layer, since=copies[first][0])))
        for _, copy in copies[first:]:
            for row in rows:
                copy[row.source_id or row.eaves_id] = row.after
            assert {id: outline for id, outline in copy.items() if outline} == standing(layer)
        transaction.set_rollback(True)


@pytest.fixture
def command(layer, tmp_path, monkeypatch):
    """`eaves export` on a machine in Helsinki."""

    def command(*words):
        export.add_arguments(parser := ArgumentParser())
        export.run(parser.parse_args(["Town", "-o", str(tmp_path / "out.gpkg"), *words]))
        return town.read(tmp_path / "out.gpkg")[0]

    monkeypatch.setattr(export.installation, "opened", nullcontext)
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "EET-2")
        time.tzset()
        yield command
    time.tzset()


def test_the_command_counts_days_in_the_machines_time(reviewed, command):
    reviewed.changes.update(time=datetime(2025, 2, 28, 21, 30, tzinfo=UTC))
    reviewed.changes.filter(action="corrected").update(
        time=datetime(2025, 2, 28, 22, 30, tzinfo=UTC)
    )
    assert len(command("--changes")) == 6
    assert columns(command("--changes", "--since", "2025-03-01"), "action") == [("corrected",)]
    for words, message in [
        (["--since", "2025-03-01T00:00Z"], "Nothing in Town has changed since"),
        (["--since", "1.3.2025"], "takes a date such as"),
        (["--changes", "--use", "residential"], "for the whole layer"),
    ]:
        with pytest.raises(EavesError, match=message):
            command(*words)
