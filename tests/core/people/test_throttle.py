from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client

from core.people.models import Attempt

pytestmark = pytest.mark.django_db

SIGNED_IN, WRONG, REFUSED = 302, 200, 429


def attempt(password, name="admin", browser=None, **request):
    form = {"username": name, "password": password}
    return (browser or Client()).post("/sign-in/", form, **request).status_code


def test_guessing_stops_until_a_while_has_passed(admin_user):
    assert [attempt("guess") for _ in range(6)] == [WRONG] * 5 + [REFUSED]
    assert attempt("password", HTTP_X_FORWARDED_FOR="192.0.2.9") == REFUSED
    assert attempt("password", name=" ａdmin") == REFUSED  # noqa: RUF001 (Django normalises it)
    Attempt.objects.update(made=F("made") - timedelta(minutes=16))
    assert attempt("password") == SIGNED_IN
    assert not Attempt.objects.exists()


def test_an_unknown_name_is_treated_alike():
    assert [attempt("guess", "nobody") for _ in range(6)] == [WRONG] * 5 + [REFUSED]
    assert "nobody" not in str(Attempt.objects.values())


def test_a_stranger_behind_the_same_proxy_locks_nobody_out(admin_user, person):
    person("maija", password="her own")
    usual, hers = Client(), Client()
    assert attempt("password", browser=usual) == SIGNED_IN
    usual.post("/sign-out/")
    assert attempt("her own", "maija", hers) == SIGNED_IN
    for _ in range(6):
        attempt("guess")
    assert attempt("password", browser=hers) == REFUSED
    assert attempt("her own", "maija") == SIGNED_IN
    assert attempt("password", browser=usual) == SIGNED_IN
    assert attempt("password", REMOTE_ADDR="192.0.2.1") == SIGNED_IN
    assert attempt("guess") == REFUSED


def test_many_addresses_share_one_limit(admin_user):
    answers = [attempt("guess", REMOTE_ADDR=f"192.0.2.{number}") for number in range(26)]
    assert answers == [WRONG] * 25 + [REFUSED]


def test_the_admin_site_has_no_sign_in_of_its_own(admin_user, client):
    client.post("/admin/login/", {"username": "admin", "password": "password"}, follow=True)
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == "/sign-in/"


@pytest.mark.django_db(transaction=True)
def test_the_limit_holds_across_connections_at_once(admin_user):
    def guess(_):
        try:
            return attempt("guess")
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(guess, range(8))) == [WRONG] * 5 + [REFUSED] * 3
