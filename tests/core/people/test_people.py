from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from core.accounts import sign_in_path
from core.errors import ConflictError
from core.models import Job, User
from core.people import roster

pytestmark = pytest.mark.django_db

PASSWORD = {"new_password1": "gable and ridge", "new_password2": "gable and ridge"}


def invite(api, id):
    return api.post(f"/api/people/{id}/invite/").data["url"]


def test_an_invitation_survives_a_mail_scanner_and_works_once(api, client):
    added = api.post("/api/people/", {"username": "maija"}).data
    assert (added["role"], added["active"]) == ("viewer", True)
    link = invite(api, added["id"])
    scanner = Client()
    assert b"Choose a password for maija" in scanner.get(link, follow=True).content
    assert scanner.get("/api/jobs/").status_code == 401

    client.post(client.get(link).url, PASSWORD)
    assert client.get("/api/jobs/").status_code == 200
    assert User.objects.get(username="maija").check_password("gable and ridge")
    assert b"has been used" in Client().get(link, follow=True).content


@pytest.mark.parametrize(
    "order",
    [
        {"username": "ADMIN"},
        {"username": "two words"},
        {"username": "b", "email": "Admin@example.com"},
        {"username": "b", "role": "owner"},
        {"username": "b", "is_superuser": True},
    ],
)
def test_a_doubtful_person_is_not_added(api, order):
    assert api.post("/api/people/", order).status_code == 400
    assert User.objects.count() == 1


def test_a_role_takes_effect_in_a_session_that_is_open(api, person, browser_of):
    browser = browser_of(maija := person("maija"))

    def answers(role):
        assert api.patch(f"/api/people/{maija.pk}/", {"role": role}).data["role"] == role
        edit = browser.post("/api/layers/", {}, "application/json")
        return [each.status_code for each in (edit, *map(browser.get, ["/api/people/", "/admin/"]))]

    assert answers("administrator") == [400, 200, 200]
    assert answers("editor") == [400, 403, 302]
    assert answers("viewer") == [403, 403, 302]


def test_deactivating_ends_every_way_in_for_good(api, person, browser_of, script_of):
    maija = person("maija", "editor", password="gable and ridge")
    browser, script = browser_of(maija), script_of(maija)
    links = [sign_in_path(maija), invite(api, maija.pk)]
    for active in (False, True):
        assert api.patch(f"/api/people/{maija.pk}/", {"active": active}).data["active"] is active
        assert script.get("/api/jobs/").status_code == 401
        assert not Client().login(username="maija", password="gable and ridge")
        assert all(b"has been used" in Client().get(link, follow=True).content for link in links)
    assert browser.get("/api/jobs/").status_code == 401


@pytest.mark.parametrize("change", [{"role": "editor"}, {"active": False}])
def test_the_last_administrator_stays(api, admin_user, person, change):
    address = f"/api/people/{admin_user.pk}/"
    person("gone", "administrator", is_active=False)
    assert api.patch(address, change).status_code == 409
    admin_user.refresh_from_db()
    assert (admin_user.role, admin_user.check_password("password")) == ("administrator", True)
    person("second", "administrator")
    assert api.patch(address, change).status_code == 200


def test_the_admin_site_cannot_lose_an_administrator(admin_client, admin_user):
    address = f"/admin/core/user/{admin_user.pk}/"
    assert admin_client.post(f"{address}change/", {"username": "admin"}).status_code == 302
    assert admin_client.post(f"{address}delete/", {"post": "yes"}).status_code == 403
    assert User.objects.filter(is_active=True, is_staff=True, is_superuser=True).exists()


@pytest.mark.django_db(transaction=True)
def test_two_administrators_cannot_demote_each_other_at_once(person):
    def demote(user):
        try:
            return roster.amend(user.pk, role="viewer")
        except ConflictError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(demote, [person(name, "administrator") for name in "ab"]))
    assert sorted(user.role for user in User.objects.all()) == ["administrator", "viewer"]


def test_a_viewer_looks_after_their_own_affairs(person, browser_of):
    browser = browser_of(maija := person("maija", password="old one"))
    job = Job.objects.create(title="Export", owner=maija)
    assert browser.post(f"/api/jobs/{job.pk}/cancel/").json()["state"] == "cancelled"
    assert browser.post("/password/", {"old_password": "old one", **PASSWORD}).url == "/"
    browser.post("/sign-out/")
    assert browser.get("/api/jobs/").status_code == 401
