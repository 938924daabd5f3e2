from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from threading import Barrier

import pytest
from django.db import connection

from buildings import store
from buildings.corrections import api as views
from buildings.corrections import tasks
from buildings.corrections.models import Edit
from buildings.labels import Labels
from buildings.models import Building, Change, Layer
from tests import town

HOME, OTHER = "residential", "non_residential"
ALL_HOMES = {"field": "use", "value": HOME, "selection": {}}


def undo(api, change):
    return api.post(f"/api/changes/{change['id']}/undo/")


def test_a_correction_stands_beside_the_record_and_can_be_withdrawn(api, town_ids, correct):
    def seen():
        building = api.get(f"/api/buildings/{town_ids[1]}/").data
        names = ("use", "use_source", "use_type_source", "recorded_use")
        return [building[name] for name in names]

    correct(town_ids[1], "use_type", "apartments")
    assert seen() == [HOME, "corrected", "corrected", OTHER]
    correct(town_ids[1], "use_type", "")
    assert seen() == [HOME, "corrected", "predicted", OTHER]
    correct(town_ids[1], "use_type", "house")
    correct(town_ids[1], "use", OTHER)
    assert seen() == [OTHER, "corrected", "recorded", OTHER]
    correct(town_ids[1], "use", "")
    assert seen() == [OTHER, "recorded", "recorded", OTHER]


def test_tiles_and_legend_follow_at_once(api, register, town_ids, correct):
    def seen():
        tile = api.get(f"{register}tiles/14/9327/4742.mvt", {"shape": "Y"})
        return bool(tile.content), api.get(f"{register}summary/").data["shape"]["Y"]

    assert seen() == (False, 0)
    change = correct(town_ids[0], "shape", "Y")
    assert seen() == (True, 1)
    undo(api, change)
    assert seen() == (False, 0)


def test_corrections_survive_classifying_exporting_and_importing(
    api, register, town_ids, correct, finish, download, load
):
    correct(town_ids[0], "use", OTHER)
    correct(town_ids[2], "use_type", "civic")
    correct(town_ids[3], "shape", "other")
    finish(api.post(f"{register}classify/"))
    path = download(register, format="shp")
    load(path, columns=town.MEANINGS)

    names = [field.name for field in fields(Labels)]
    again, first = (
        [*layer.buildings.order_by("id").values(*names)] for layer in Layer.objects.all()
    )
    assert again == first
    rows = town.read(download(register))[0]
    assert (rows[0]["use"], rows[0]["use_source"]) == (OTHER, "corrected")
    assert (rows[2]["use_type"], rows[2]["use_type_source"]) == ("civic", "corrected")
    assert [(row["shape"], row["shape_source"]) for row in rows[2:4]] == [
        ("L", "predicted"),
        ("other", "corrected"),
    ]
    assert store.load_buildings(Layer.objects.last())[2].use_type[2] == "civic"


def test_a_selection_is_counted_first_and_spares_what_is_known_unless_asked(
    api, register, town_ids, correct, column
):
    correct(town_ids[2], "use", OTHER)
    counts = api.post(f"{register}correct/count/", ALL_HOMES).data
    assert counts == {"selected": 5, "predicted": 1, "recorded": 3, "corrected": 1}
    assert "not 2" in api.post(f"{register}correct/", ALL_HOMES | {"expected": 2}).data["detail"]

    api.post(f"{register}correct/", ALL_HOMES | {"expected": 1})
    assert column("corrected_use") == ["", "", OTHER, HOME, ""]
    change = api.post(f"{register}correct/", ALL_HOMES | {"overwrite": ["recorded"]}).data
    assert column("corrected_use") == [HOME, HOME, OTHER, HOME, HOME]
    assert (change["before"], change["building_count"]) == ({"use": {HOME: 1, OTHER: 2}}, 3)
    api.post(f"{register}correct/", ALL_HOMES | {"value": "", "selection": {"use": [HOME]}})
    assert column("corrected_use") == ["", "", OTHER, "", ""]


def test_a_type_for_a_selection_spares_the_records_that_it_contradicts(api, register, column):
    api.post(f"{register}correct/", {"field": "use_type", "value": "house", "selection": {}})
    assert column("corrected_type") == ["house", "", "house", "house", ""]


def test_undo_leaves_a_later_correction_even_if_it_came_back_to_the_same(
    api, register, town_ids, correct, column
):
    first = api.post(f"{register}correct/", ALL_HOMES | {"overwrite": ["recorded"]}).data
    later = [correct(town_ids[0], "use", use) for use in (OTHER, HOME)]
    correct(town_ids[1], "shape", "Y")

    assert undo(api, first).data["building_count"] == 4
    assert column("corrected_use") == [HOME, "", "", "", ""]
    assert column("corrected_shape")[1] == "Y"
    assert "corrected again" in undo(api, later[0]).data["detail"]
    for change in (later[1], later[0], first):
        assert undo(api, change).data["building_count"] == 1
    assert set(column("corrected_use")) == {""}
    assert "already" in undo(api, first).data["detail"]
    assert "Only a correction" in undo(api, {"id": Change.objects.last().pk}).data["detail"]


def test_history_says_who_when_before_and_after(
    api, register, town_ids, correct, django_assert_max_num_queries
):
    undo(api, correct(town_ids[0], "use", OTHER))
    api.post(f"{register}correct/", ALL_HOMES | {"overwrite": ["recorded"]})
    with django_assert_max_num_queries(3):
        many, one = api.get(f"/api/buildings/{town_ids[0]}/history/").data["results"]
    assert (one["before"]["use"], one["before"]["use_source"]) == (HOME, "recorded")
    assert (one["after"]["corrected_use"], one["undone_by"]["user"]) == (OTHER, "admin")
    assert (many["change"]["building_count"], many["undone_by"]) == (5, None)
    changes = api.get(f"{register}history/").data["results"][:3]
    assert [(each["action"], each["building_name"]) for each in changes] == [
        ("corrected", None),
        ("undone", "Café Öljy"),
        ("corrected", "Café Öljy"),
    ]


def test_many_buildings_are_corrected_and_put_back_by_jobs(
    api, register, finish, column, monkeypatch
):
    monkeypatch.setattr(views, "MAX_BUILDINGS_WITHOUT_JOB", 1)
    change = finish(api.post(f"{register}correct/", ALL_HOMES))["result"]
    assert column("corrected_use") == ["", "", HOME, HOME, ""]
    assert finish(undo(api, change))["result"]["building_count"] == 2
    assert set(column("corrected_use")) == {""}


def test_what_cannot_be_meant_changes_nothing(api, register, town_ids):
    for fault in (
        {"value": "house"},
        {"field": "name"},
        {"selection": {"shapes": ["L"]}},
        {"selection": {"shape": ["Y"]}},
        {"selection": {"id": [0]}},
        {"selection": None},
    ):
        assert api.post(f"{register}correct/", ALL_HOMES | fault).status_code == 400, fault
    api.delete(register)
    order = {"field": "use", "value": HOME}
    assert api.post(f"/api/buildings/{town_ids[0]}/correct/", order).status_code == 404
    assert not Edit.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_of_two_people_at_once_the_second_is_told_and_nothing_is_lost(town_ids, admin_user):
    together = Barrier(2)

    def answer(use):
        try:
            building = Building.objects.get(pk=town_ids[2])
            together.wait()
            return tasks.correct_building(building, admin_user, "use", use, replaces="")
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        answers = [pool.submit(answer, use) for use in (HOME, OTHER)]
    refused, saved = sorted(answers, key=lambda answer: answer.exception() is None)
    assert "Someone else" in str(refused.exception())
    assert Building.objects.get(pk=town_ids[2]).use == saved.result().after["use"]
    assert Edit.objects.count() == 1
