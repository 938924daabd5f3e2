"""One walk through the pages and main dialogs, in a made-up language, with axe at each stop."""

import re
from dataclasses import dataclass, field

import pytest
import shapely
import trimesh
from playwright.sync_api import Page, expect

from eaves.paths import ROOT
from tests import town
from tests.blank import blank
from tests.frontend import pseudo
from tests.installed import eaves, eventually, serving

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"
FAULTS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""
CONTROLS = "h1, nav, button, .button, #app .field > label > span, legend, summary, dt, th"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    catalogues = pseudo.write_language(tmp_path_factory.mktemp("locale"))
    data_dir = blank(tmp_path_factory.mktemp("pages"))
    with serving(data_dir, EAVES_LOCALE_DIR=str(catalogues)) as server:
        yield server


@dataclass
class Walk:
    page: Page
    faults: list = field(default_factory=list)
    english: set = field(default_factory=set)

    def audit(self, awaited):
        expect(self.page.get_by_text(awaited).filter(visible=True).first).to_be_visible()
        self.faults += [(awaited, fault) for fault in self.page.evaluate(FAULTS)]

    def look(self, awaited):
        self.audit(awaited)
        for text in self.page.locator(CONTROLS).all_text_contents():
            self.english |= pseudo.untranslated(text)

    def visit(self, address, awaited):
        self.page.goto(address)
        self.look(awaited)

    def follow(self, link, awaited):
        self.page.get_by_role("link", name=f"⟦{link}⟧").first.click()
        self.look(awaited)

    def open(self, button, awaited):
        self.page.get_by_role("button", name=f"⟦{button}⟧").first.click()
        self.look(awaited)
        self.page.keyboard.press("Escape")


def load(server, window, folder):
    """A register, a comparison with roofs of which one is new, and a 3D model."""
    roofs = [shapely.box(30 * place, 0, 30 * place + 15, 12) for place in range(5)]
    town.write_features(folder / "register.gpkg", roofs[:2] + roofs[3:])
    town.write_features(folder / "roofs.gpkg", roofs)
    trimesh.creation.box((9, 6, 12)).export(folder / "tower.glb")
    imported = eaves("import", *sorted(folder.iterdir()), data_dir=server.data_dir)
    assert imported.returncode == 0, imported.stderr
    token = next(each["value"] for each in window.cookies() if each["name"] == "eaves_csrf")
    order = {"data": {"register": 1, "detections": 2}, "headers": {"X-CSRFToken": token}}
    assert window.request.post("/api/comparisons/", **order).ok


@pytest.fixture(scope="module")
def walk(server, window, tmp_path_factory):
    load(server, window, folder := tmp_path_factory.mktemp("files"))
    options = {"base_url": server.url, "locale": pseudo.LANGUAGE, "reduced_motion": "reduce"}
    with window.browser.new_context(**options) as abroad:
        abroad.add_init_script(path=AXE)
        walk = Walk(page := abroad.new_page())
        walk.visit("/sign-in/", "No password?")
        walk.visit("/welcome/x/y/", "has expired")
        abroad.add_cookies(window.cookies())
        walk.visit("/password/", "Choose a password for")

        walk.visit("/?layer=1&building=1", "Correct or confirm the shape")
        walk.open("Download", "Coordinate system")
        walk.follow("Summary", "Footprint area")
        walk.follow("Data", "Building layers")
        walk.open("Edit", "Layer name")
        walk.open("Use in QGIS or ArcGIS", "Make a token")
        page.get_by_label("Choose files").set_input_files(folder / "roofs.gpkg")
        walk.look("Official id")
        page.keyboard.press("Escape")
        walk.follow("3D library", "tower")
        walk.follow("Models", "Came with Eaves")
        walk.visit("/people/", "Last signed in")
        walk.open("Add a person", "Username")

        walk.visit("/review/?layer=1&queue=teach", "Skip")
        eventually(lambda: window.request.get("/api/comparisons/1/").json()["findings"])
        walk.follow("Changes on the ground", "Start reviewing")
        walk.follow("Start reviewing", "Proposed area")
        walk.visit("/print/cases/1/", "Does a building stand here?")
        page.goto("/api/docs/")
        page.get_by_placeholder("Filter by tag").fill("tokens")
        walk.audit("/api/tokens/")
        yield walk


def test_axe_finds_no_serious_fault(walk):
    assert walk.faults == []


def test_only_names_are_left_in_english(walk):
    assert walk.english <= {"Eaves", "admin", "fid"}


def test_plurals_and_numbers_follow_the_language(walk):
    page = walk.page
    page.goto("/data/")
    expect(page.locator("html")).to_have_attribute("lang", "pl")
    # Polish has one form for two to four, and another from five on.
    expect(page.get_by_role("article", name="register")).to_contain_text("⟦4 buildings1⟧")
    expect(page.get_by_role("article", name="roofs")).to_contain_text("⟦5 buildings2⟧")

    page.goto("/print/cases/1/")
    expect(page.get_by_role("article")).to_contain_text(re.compile(r"60\.\d{6}, 24\.\d{6}"))
    assert "," not in page.get_by_role("img", name="The outlines").get_attribute("viewBox")


def test_a_language_with_no_catalogue_gets_english(server, window):
    signing_in = window.request.get("/sign-in/", headers={"Accept-Language": "de"})
    assert "<title>Sign in to Eaves</title>" in signing_in.text()
