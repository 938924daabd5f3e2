"""Serving other machines: directly, and behind the nginx configuration that Eaves ships."""

import json
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager

import pytest
import requests
from websockets.sync.client import connect

from core.errors import EavesError
from eaves.commands import up
from eaves.paths import ROOT
from tests import town
from tests.blank import blank
from tests.installed import EAVES, eaves, eventually

PASSWORD = "a long way from the gutter"
NGINX = "daemon off; master_process off; pid pid; error_log stderr; events {{}} http {{ {} }}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def started(*command):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def eaves_for_a_colleague(folder, *options):
    user = f"User.objects.create_user('kim', password={PASSWORD!r}, role='editor')"
    eaves("shell", "-c", user, data_dir=blank(folder / "data")).check_returncode()
    with started("env", f"EAVES_DATA_DIR={folder}/data", *EAVES, "up", *options) as process:
        assert process.stdout.readline().startswith("Eaves is running")
        yield


def sign_in_and_hear_of_a_job(url, folder, certificate=None):
    town.write_register(layer := folder / "layer.gpkg")
    browser = requests.Session()
    browser.trust_env, browser.verify, browser.headers["Origin"] = False, certificate, url

    def send(method, path, **body):
        headers = {"X-CSRFToken": browser.cookies["eaves_csrf"]}
        response = browser.request(method, url + path, headers=headers, **body)
        assert response.ok, response.text
        return response

    assert browser.get(url).url.startswith(f"{url}/sign-in/")
    assert (
        send("POST", "/sign-in/", data={"username": "kim", "password": PASSWORD}).url == url + "/"
    )
    offer = {"name": layer.name, "size": layer.stat().st_size}
    id = send("POST", "/api/uploads/", json=offer).json()["id"]
    send("PUT", f"/api/uploads/{id}/content/", data=layer.read_bytes())
    with connect(
        f"{url.replace('http', 'ws')}/ws/jobs/",
        origin=url,
        additional_headers={"Cookie": f"eaves_session={browser.cookies['eaves_session']}"},
        ssl=certificate and ssl.create_default_context(cafile=certificate),
        proxy=None,
    ) as jobs:
        job = send("POST", "/api/previews/", json={"upload": id}).json()
        assert json.loads(jobs.recv(90))["id"] == job["id"]
    return browser


@pytest.mark.slow
def test_a_colleague_works_at_the_public_address(tmp_path):
    url = f"http://127.0.0.2:{(port := free_port())}"
    with eaves_for_a_colleague(tmp_path, "--host=127.0.0.2", "--port", port, "--public-url", url):
        browser = sign_in_and_hear_of_a_job(url, tmp_path)
        assert browser.get(url, headers={"Host": "other.example.org"}).status_code == 400


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
def test_a_colleague_works_through_nginx(tmp_path):
    certificate, inner, outer = f"{tmp_path}/certificate.pem", free_port(), free_port()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=eaves -keyout key.pem"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate]
    subprocess.run([*request.split(), *options], cwd=tmp_path, check=True)
    site = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl/eaves", str(tmp_path))
    site = site.replace(":8000", f":{inner}").replace("listen 443", f"listen 127.0.0.1:{outer}")
    site = site.replace("listen 80", f"listen 127.0.0.1:{free_port()}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds) + "access_log off;"
    (tmp_path / "nginx.conf").write_text(NGINX.format(scratch + site))

    url = f"https://127.0.0.1:{outer}"
    with (
        started("nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"),
        eaves_for_a_colleague(tmp_path, "--port", inner, "--public-url", url),
    ):
        eventually((tmp_path / "pid").exists)
        browser = sign_in_and_hear_of_a_job(url, tmp_path, certificate)
    assert all(cookie.secure for cookie in browser.cookies)


@pytest.mark.parametrize(
    "url",
    ["eaves.example.org", "https://example.org/eaves", "https://[x", "http://a:b", "http://a?b"],
)
def test_a_public_url_is_only_a_scheme_a_host_and_a_port(url):
    with pytest.raises(EavesError, match="must look like"):
        up._publish("127.0.0.1", 8000, url)
