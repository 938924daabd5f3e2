"""People, roles and the content security policy, in the browser."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect
from requests.cookies import create_cookie

from tests import town
from tests.blank import blank
from tests.frontend.steps import button, drawn_map
from tests.installed import eventually, serving

pytestmark = pytest.mark.slow


class Tiles(BaseHTTPRequestHandler):
    asked = []

    def do_GET(self):
        self.asked.append(self.path)
        self.send_response_only(204)
        self.end_headers()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With a background from another origin."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as tiles:
        Thread(target=tiles.serve_forever, daemon=True).start()
        background = f"http://127.0.0.1:{tiles.server_port}/{{z}}/{{x}}/{{y}}.png"
        data_dir = blank(tmp_path_factory.mktemp("people"))
        with serving(data_dir, EAVES_BACKGROUND_URL=background) as server:
            yield server
        tiles.shutdown()


@pytest.fixture
def watch():
    """The test fails if the policy refuses anything in a page that is watched."""
    said = []

    def watch(page):
        page.on("console", lambda message: said.append(message.text))
        page.on("pageerror", lambda error: said.append(f"crash: {error.stack}"))
        return page

    yield watch
    assert not [text for text in said if "Security Policy" in text or text.startswith("crash")]


def test_a_viewer_from_invitation_to_deactivation(window, server, watch, tmp_path):
    for cookie in window.cookies():
        server.cookies.set_cookie(create_cookie(cookie["name"], cookie["value"]))
    upload = server.upload(town.write_register(tmp_path / "register.gpkg"))
    server.call("/api/layers/", {"upload": upload, "columns": town.MEANINGS})

    admin = watch(window.new_page())
    admin.goto("/admin/core/user/1/change/")
    admin.goto("/api/docs/")
    expect(button(admin, "Authorize")).to_be_visible()
    admin.goto("/people/")
    button(admin, "Add a person").click()
    admin.get_by_label("Username").fill("maija")
    button(admin, "Add and make a link").click()
    link = admin.get_by_role("textbox", name="Link").input_value()
    admin.keyboard.press("Escape")
    eventually(lambda: server.call("/api/layers/")["count"])
    model = server.call("/api/library/footprints/", {"building": 1})["id"]

    viewer = watch(window.browser.new_page(base_url=server.url))
    viewer.goto(link)
    for field in viewer.get_by_label("New password").all():
        field.fill("gable and ridge")
    button(viewer, "Save and sign in").click()
    viewer.goto("/?layer=1&building=1")
    drawn_map(viewer)
    assert Tiles.asked
    expect(button(viewer, "Find similar footprints")).to_be_visible()
    expect(button(viewer, "Retire")).to_be_hidden()
    viewer.goto(f"/library/?model={model}")
    expect(viewer.locator("canvas[aria-busy=false]")).to_be_visible()
    expect(button(viewer, "Delete")).to_be_hidden()

    viewer.goto("/people/")
    button(viewer, "Make a token").click()
    viewer.get_by_label("What it is for").fill("QGIS")
    button(viewer, "Make it").click()
    key = {
        "Authorization": "Token " + viewer.get_by_role("textbox", name="Your token").input_value()
    }
    assert viewer.request.get("/api/layers/", headers=key).ok

    button(admin, "Deactivate maija").click()
    button(admin, "Deactivate").click()
    expect(admin.get_by_role("row", name="maija")).to_contain_text("Deactivated")
    assert viewer.request.get("/api/layers/", headers=key).status == 401
    viewer.reload()
    expect(viewer.get_by_role("heading", name="Sign in")).to_be_visible()

    button(admin, "Deactivate admin").click()
    button(admin, "Deactivate").click()
    expect(admin.get_by_role("alert")).to_contain_text("the last administrator")
