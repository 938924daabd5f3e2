import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from core.accounts import first_administrator, sign_in_path

pytestmark = pytest.mark.django_db

OPEN_TO_ALL = {
    "/healthz",
    "/sign-in/",
    "/sign-in/1/1",
    "/welcome/1/1/",
    "/sign-in/oidc/",
    "/sign-in/oidc/callback/",
}
PASSWORD = {"new_password1": "gable and ridge", "new_password2": "gable and ridge"}


def every_address(resolver=None, prefix="/"):
    for entry in (resolver or get_resolver()).url_patterns:
        route = re.sub(r"<uuid:\w+>", "00000000-0000-0000-0000-000000000000", str(entry.pattern))
        route = re.sub(r"\(\?P<\w+>.*?\)|<[\w:]+>", "1", route).strip("^$")
        if isinstance(entry, URLResolver):
            yield from every_address(entry, prefix + route)
        else:
            yield prefix + route


def test_every_route_needs_a_sign_in(client):
    addresses = set(every_address()) - OPEN_TO_ALL
    assert {"/", "/api/schema/", "/api/layers/1/tiles/1/1/1.mvt"} <= addresses
    for address in addresses:
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            response = client.generic(method, address)
            turned_away = response.status_code == 302 and re.match(
                "/(sign-in|admin/login)/", response.url
            )
            assert turned_away or response.status_code == 401, (method, address)


def test_a_link_signs_in_once():
    link = sign_in_path(first_administrator())
    assert Client().get(link[:-1] + "x", follow=True).request["PATH_INFO"] == "/sign-in/"
    assert Client().get(link, follow=True).request["PATH_INFO"] == "/"
    assert b"has been used" in Client().get(link, follow=True).content


def test_the_first_administrator_has_no_password_until_they_choose_one(client):
    assert not first_administrator().has_usable_password()
    client.get(sign_in_path(first_administrator()))
    client.post("/password/", PASSWORD)
    assert first_administrator().check_password("gable and ridge")
    assert "old_password" in client.post("/password/", PASSWORD).context["form"].errors


def test_a_new_token_replaces_the_old_one(api):
    old, new = (api.post("/api/tokens/").data["key"] for _ in range(2))
    answers = [
        APIClient().get("/api/jobs/", HTTP_AUTHORIZATION=f"Token {key}") for key in (old, new)
    ]
    assert [answer.status_code for answer in answers] == [401, 200]


def test_a_session_needs_the_csrf_token_to_change_anything(admin_user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    assert client.post("/api/tokens/").status_code == 403


@pytest.mark.parametrize("page", ["core/user", "core/user/add", "core/job", "buildings/change"])
def test_the_administration_pages_open(admin_client, page):
    assert admin_client.get(f"/admin/{page}/").status_code == 200
