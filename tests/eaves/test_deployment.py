"""Behind a proxy that adds TLS, and under the content security policy."""

import runpy

import pytest
from django.core.management import call_command

import eaves.settings
from eaves.policy import content_security_policy

pytestmark = pytest.mark.django_db

HOST = "eaves.example.org"


@pytest.fixture
def behind_tls(settings, monkeypatch):
    monkeypatch.setenv("EAVES_PUBLIC_URL", f"https://{HOST}")
    for name, value in runpy.run_path(eaves.settings.__file__).items():
        if name.startswith(("SECURE_", "SESSION_", "CSRF_", "ALLOWED_HOSTS", "PUBLIC_URL")):
            setattr(settings, name, value)


def test_the_deployment_check_is_clean(behind_tls):
    call_command("check", "--deploy", "--database=default", "--fail-level=DEBUG")


@pytest.mark.parametrize("told", [{"X-Forwarded-Proto": "https"}, {}])
def test_any_proxy_serves_a_secure_sign_in(behind_tls, client, told):
    page = client.get("/sign-in/", headers={"Host": HOST, **told})
    assert (page.status_code, page.cookies["eaves_csrf"]["secure"]) == (200, True)
    assert "max-age=3600" in page["Strict-Transport-Security"]


def test_plain_http_is_sent_to_https_but_for_the_health_check(behind_tls, client):
    plain = {"Host": HOST, "X-Forwarded-Proto": "http"}
    assert client.get("/data/", headers=plain).url == f"https://{HOST}/data/"
    for headers in (plain, {"Host": "localhost"}):
        assert client.get("/healthz", headers=headers).status_code == 200


def test_a_local_start_asks_for_no_tls_and_has_the_policy(client):
    page = client.get("/sign-in/", headers={"X-Forwarded-Proto": "https"})
    assert (page.status_code, "Strict-Transport-Security" in page) == (200, False)
    assert "default-src 'self'" in page["Content-Security-Policy"]
    assert "unsafe" not in page["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("background", "hosts"),
    [
        ("", []),
        ("/tiles/{z}/{x}/{y}.png", []),
        ("http://gis.city.example:8080/wms?layers=a;b", ["http://gis.city.example:8080"]),
        ("//tiles.example/{z}/{x}/{y}", ["tiles.example"]),
        ("https://{s}.t.example/{z}/{x}/{y}", [f"https://{each}.t.example" for each in "abc"]),
    ],
)
def test_only_the_backgrounds_host_may_give_pictures(background, hosts):
    assert content_security_policy(background)["img-src"] == ["'self'", "data:", "blob:", *hosts]
