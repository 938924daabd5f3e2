import socket
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from core.errors import EavesError
from eaves import demo_download, demo_tiles
from eaves.demo_download import fetch
from tests.blank import blank
from tests.installed import serving

pytestmark = pytest.mark.slow

FILES = {"a.tif": b"pixels", "a.tif.aux.xml": b"<place/>"}
SUMS = {name: sha256(content).hexdigest() for name, content in FILES.items()}


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@contextmanager
def file_server(folder):
    """Yield the address of a local server of this folder, and the paths that it is asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.fixture
def site(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    with file_server(tmp_path) as served:
        yield served


def test_only_what_is_missing_or_damaged_is_downloaded(site, tmp_path):
    url, asked = site
    paths = fetch(url, SUMS, tmp_path / "kept")
    fetch(url, SUMS, tmp_path / "kept")
    assert asked == ["/a.tif", "/a.tif.aux.xml"]
    paths[0].write_bytes(b"damaged")
    fetch(f"{url}/", SUMS, tmp_path / "kept")
    assert asked[2:] == ["/a.tif"]
    assert {path.name: path.read_bytes() for path in paths} == FILES


def test_a_file_with_the_wrong_checksum_is_not_kept(site, tmp_path):
    (tmp_path / "a.tif.aux.xml").write_bytes(b"<html>Sign in</html>")
    with pytest.raises(EavesError, match=r"a\.tif\.aux\.xml .* wrong checksum"):
        fetch(site[0], SUMS, tmp_path / "kept")
    assert [path.name for path in (tmp_path / "kept").iterdir()] == ["a.tif"]


def test_the_first_failure_ends_the_download(site, tmp_path):
    url, asked = site
    with pytest.raises(EavesError, match=r"Cannot download .* not found"):
        fetch(f"{url}/moved", SUMS, tmp_path / "kept")
    assert len(asked) == 1


def test_a_server_that_never_answers_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(demo_download, "TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(EavesError, match="timed"):
        fetch(f"http://127.0.0.1:{mute.getsockname()[1]}", SUMS, tmp_path)


def test_the_demo_asks_for_nothing_unbidden_and_carries_on_offline(site, tmp_path, capfd):
    url, asked = site
    with serving(blank(tmp_path / "data"), "demo", EAVES_DEMO_URL=url):
        assert asked == []
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with serving(tmp_path / "data", "demo", "--download", EAVES_DEMO_URL=url) as server:
            server.sign_in()
            assert [each["name"] for each in server.call("/api/layers/")["results"]] == ["Helsinki"]
    assert "Is this machine online? The demo goes on" in capfd.readouterr().err


def test_the_demo_downloads_and_detects_once(real_data, tmp_path):
    blank(tmp_path)
    with file_server(real_data / "imagery" / "demo_tiles") as (url, asked):
        for _ in range(2):
            with serving(tmp_path, "demo", "--download", EAVES_DEMO_URL=url) as server:
                server.sign_in()
                (collection,) = server.call("/api/collections/")["results"]
                layers = server.call("/api/layers/")["results"]
            (detected,) = (layer for layer in layers if layer["detection"])
            assert (collection["sheet_count"], len(asked)) == (16, 32)
            assert collection["attribution"] == demo_tiles.CREDIT
            assert detected["building_count"] > 50
