"""Single sign-on, against an OpenID provider that runs on this machine."""

import runpy
import socket
from threading import Thread

import oidc_provider_mock
import pytest
import requests
from django.test import Client
from werkzeug.serving import make_server

import eaves.settings
from core.models import User

pytestmark = pytest.mark.django_db

VERIFIED = {"email": "Maija@example.org", "email_verified": True}


@pytest.fixture(scope="module")
def provider():
    server = make_server("127.0.0.1", 0, oidc_provider_mock.app(require_client_registration=True))
    Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


@pytest.fixture
def configure(settings, provider, monkeypatch):
    """Set the variables as an administrator would, and take what the settings make of them."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    callback = {"redirect_uris": ["http://testserver/sign-in/oidc/callback/"]}
    client = requests.post(f"{provider}/oauth2/clients", json=callback).json()
    usual = {"URL": provider, "CLIENT_ID": client["client_id"], "SECRET": client["client_secret"]}

    def configure(**changes):
        for name, value in (usual | changes).items():
            monkeypatch.setenv(f"EAVES_OIDC_{name}", value)
        made = runpy.run_path(eaves.settings.__file__)
        settings.OIDC = made["OIDC"]
        settings.SOCIALACCOUNT_PROVIDERS = made["SOCIALACCOUNT_PROVIDERS"]

    configure()
    return configure


@pytest.fixture
def visit(configure, provider):
    """Sign in at the provider, and give the address at which it sends the browser back."""

    def visit(browser, subject, action="", next="/data/", **claims):
        requests.put(f"{provider}/users/{subject}", json=claims).raise_for_status()
        there = browser.get("/sign-in/oidc/", {"next": next}).url
        assert "code_challenge=" in there
        answer = requests.post(there, {"sub": subject, "action": action}, allow_redirects=False)
        assert answer.is_redirect, answer.text
        return answer.headers["Location"]

    return visit


@pytest.fixture
def sign_on(visit):
    """Gives who is then signed in or, if nobody is, the page that says why."""

    def sign_on(subject, **claims):
        page = (browser := Client()).get(visit(browser, subject, **claims), follow=True)
        user = page.wsgi_request.user
        return user if user.is_authenticated else page.content.decode()

    return sign_on


def test_it_is_off_until_it_is_set(client):
    assert b"/sign-in/oidc/" not in client.get("/sign-in/").content
    for address in ("/sign-in/oidc/", "/sign-in/oidc/callback/?code=1&state=1"):
        assert client.get(address).status_code == 404


def test_a_newcomer_is_a_viewer_and_keeps_their_account(sign_on, client):
    assert b'href="/sign-in/oidc/?next=%2Fdata%2F"' in client.get("/data/", follow=True).content
    user = sign_on("1", preferred_username="Maija", name="Maija Mäki", is_staff=True, **VERIFIED)
    assert (user.username, user.last_name, user.role) == ("maija", "Mäki", "viewer")
    assert not user.has_usable_password()
    assert sign_on("1", preferred_username="married", email="new@example.org") == user
    assert sign_on("2", name="李" * 300, nothing="else").role == "viewer"


@pytest.mark.parametrize("verified", [{}, {"email_verified": False}, {"email_verified": "false"}])
def test_a_name_or_an_unverified_address_takes_over_nothing(sign_on, admin_user, verified):
    user = sign_on("1", preferred_username="admin", email=admin_user.email, **verified)
    assert (user != admin_user, user.role, user.email) == (True, "viewer", "")


def test_a_verified_address_opens_the_account_made_for_it_once(sign_on, person):
    maija = person("mm", "editor", email="maija@example.org")
    assert sign_on("1", **VERIFIED) == maija
    assert sign_on("her successor", **VERIFIED).role == "viewer"


def test_the_deactivated_stay_out(sign_on, person):
    person("mm", email="maija@example.org", is_active=False)
    sign_on("2", preferred_username="leaver")
    User.objects.update(is_active=False)
    assert "is deactivated" in sign_on("1", **VERIFIED)
    assert "is deactivated" in sign_on("2")
    assert User.objects.count() == 2


def test_newcomers_can_be_kept_out(sign_on, configure, person):
    configure(ADDED_ONLY="1")
    assert "no account in Eaves" in sign_on("1", **VERIFIED)
    maija = person("mm", email="maija@example.org")
    assert sign_on("1", **VERIFIED) == maija


def test_another_providers_subject_is_another_person(sign_on, configure, provider):
    first = sign_on("1")
    configure(URL=f"{provider}/.well-known/openid-configuration")
    assert sign_on("1") != first


@pytest.mark.parametrize(("asked", "reached"), [("/data/", "/data/"), ("//example.org/", "/")])
def test_it_returns_only_to_our_own_pages(visit, client, asked, reached):
    assert client.get(visit(client, "1", next=asked)).url == reached


def test_a_failure_is_told_plainly(sign_on, visit, configure, client):
    failed = "did not succeed"
    assert failed in sign_on("1", action="deny")
    assert failed in client.get(visit(Client(), "1"), follow=True).text
    configure(SECRET="wrong")
    assert failed in sign_on("1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        configure(URL=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert failed in client.get("/sign-in/oidc/", follow=True).text
    assert not User.objects.exists()
