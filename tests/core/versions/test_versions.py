import json
import shutil
from io import BytesIO
from zipfile import ZipFile

import pytest
from asgiref.sync import async_to_sync
from django.core.files.storage import InMemoryStorage

from core.versions.models import Version
from tests.buildings.conftest import finish, upload  # noqa: F401
from tests.core.versions import toy


@pytest.fixture(autouse=True)
def toy_task(db, settings, monkeypatch, tmp_path):
    """In a storage that has no paths, as one that several machines share."""
    monkeypatch.setattr(toy, "KIND", toy.kind(tmp_path / "shipped"), raising=False)
    settings.MODEL_KINDS = {"toy": "tests.core.versions.toy.KIND"}
    monkeypatch.setattr(Version._meta.get_field("archive"), "storage", InMemoryStorage())


@pytest.fixture
def send(api, upload, finish, tmp_path):  # noqa: F811
    def send(folder):
        shutil.make_archive(tmp_path / "model", "zip", folder)
        return finish(api.post("/api/versions/", {"upload": upload(tmp_path / "model.zip")}))

    return send


@pytest.fixture
def add(send, tmp_path):
    return lambda score: send(toy.write(tmp_path / "model", score))["result"]["version"]


@pytest.fixture
def switch(api):
    return lambda to, **more: api.post("/api/models/toy/switch/", {"version": to, **more})


def score_in_use():
    with Version.in_use("toy").folder() as folder:
        return toy.run(folder)


def test_a_better_version_is_switched_in_and_each_switch_is_recorded(api, add, switch):
    better = add(0.8)
    [task] = api.get("/api/models/").data
    assert [(each["id"], each["figures"][0]["value"]) for each in task["versions"]] == [
        (better, 0.8),
        (None, 0.5),
    ]
    assert (task["in_use"], score_in_use()) == (None, 0.5)

    assert switch(better).status_code == 201
    assert score_in_use() == 0.8
    assert "already in use" in switch(better).data["detail"]
    assert switch(None).status_code == 201  # Going back needs no confirmation.
    assert score_in_use() == 0.5
    [task] = api.get("/api/models/").data
    assert [(each["before"], each["after"], each["user"]) for each in task["switches"]] == [
        (better, None, "admin"),
        (None, better, "admin"),
    ]


def test_a_worse_or_untried_version_must_be_confirmed(api, add, switch, finish):  # noqa: F811
    good, best = add(0.7), add(0.9)
    switch(best)
    assert "not been compared with the model in use" in switch(good).data["detail"]
    finish(api.post("/api/models/toy/compare/", {"version": good}))
    assert "lower than the model in use: 70.0% against 90.0%" in switch(good).data["detail"]
    assert score_in_use() == 0.9
    assert "70.0% against 90.0%" in switch(good, confirm=True).data["despite"]
    assert score_in_use() == 0.7


def test_staff_may_look_and_download_but_not_switch_or_load(api, add, switch, django_user_model):
    id = add(0.8)
    api.force_authenticate(django_user_model.objects.create_user("clerk", role="editor"))
    assert switch(id, confirm=True).status_code == 403
    assert api.post("/api/versions/", {}).status_code == 403

    async def read(response):
        return b"".join([piece async for piece in response.streaming_content])

    response = api.get(api.get("/api/models/").data[0]["versions"][0]["download"])
    assert ZipFile(BytesIO(async_to_sync(read)(response))).read("weights.txt") == b"0.8"
    assert "toy-0_8.zip" in response["Content-Disposition"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"task": "tea"}, "not of 'tea' ones"),
        ({"format_version": 99}, "The model in model.zip needs a newer Eaves"),
        ({"credits": "me"}, "its credits must be of type list"),
        ({"version": ""}, "Mend the model's name in its card.json"),
        ({"version": "toy-0_5"}, "already here, as the shipped model"),
    ],
)
def test_a_bad_card_is_refused(send, tmp_path, changes, message):
    card = toy.write(tmp_path / "model", 0.8) / "card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | changes))
    assert message in send(card.parent)["error"]
    assert not Version.objects.exists()


def test_weights_that_do_not_run_are_refused(send, tmp_path):
    assert "model.zip does not run" in send(toy.write(tmp_path / "model", "high"))["error"]


def test_a_card_with_no_usable_score_has_no_headline(send, tmp_path):
    send(toy.write(tmp_path / "model", 0.8, scores={"test": float("nan")}))
    assert Version.objects.get().figures == []


def test_unknown_tasks_and_versions(api, switch):
    assert switch(10**30).data["detail"].startswith("The toy model has no version")
    assert api.post("/api/models/tea/switch/", {"version": 1}).status_code == 400
