"""Finding similar footprints in Chromium, against a real server, workers and database."""

import pytest
from playwright.sync_api import expect

from tests import town
from tests.frontend.steps import choose, download, drawn_map

pytestmark = pytest.mark.slow

U_IN_PIXELS = [(0, 0), (150, 0), (150, 120), (110, 120), (110, 40), (40, 40), (40, 120), (0, 120)]


@pytest.fixture(scope="module")
def register(window, tmp_path_factory):
    with window.new_page() as page:
        choose(page, town.write_register(tmp_path_factory.mktemp("town") / "register.gpkg"))
        page.get_by_role("button", name="Import and classify").click()
        expect(page.get_by_role("region", name="Jobs")).to_contain_text("Classified 5 buildings")


def matches(page):
    return page.get_by_role("list", name="Matches").get_by_role("button")


def test_find_from_a_building_go_to_a_match_share_and_download(page, register, tmp_path):
    page.goto("/?layer=1&building=1")
    page.get_by_role("button", name="Find similar footprints").click()
    panel = page.get_by_role("complementary", name="Similar footprints")
    expect(panel.get_by_role("heading")).to_be_focused()
    expect(panel).to_contain_text("No other building is about this size")
    panel.get_by_label("Any").check()
    expect(matches(page)).to_have_count(4)
    expect(drawn_map(page).locator(".lookalike-pin")).to_have_text(["★", "1", "2", "3", "4"])

    depot = matches(page).filter(has_text="<b>Depot</b>")
    depot.press("Enter")
    selected = page.get_by_role("complementary", name="Selected building")
    expect(selected.get_by_role("heading", level=2)).to_have_text("<b>Depot</b>")
    page.reload()
    expect(depot).to_have_attribute("aria-current", "true")

    rows, *_ = town.read(download(page, tmp_path))
    assert [row["ref"] for row in rows] == ["002", "003", "004", "005"]
    panel.get_by_role("button", name="Close the search").click()
    expect(page.locator(".lookalike-pin")).to_have_count(0)


def test_find_by_drawing_and_click_a_pin(page, register):
    page.goto("/?layer=1")
    page.get_by_role("button", name="Find footprints by drawing one").click()
    map = drawn_map(page)
    for x, y in [*U_IN_PIXELS, U_IN_PIXELS[0]]:
        map.click(position={"x": 300 + x, "y": 150 + y})
    expect(matches(page).first).to_contain_text("=1+1")
    assert "area=" not in page.url
    map.get_by_text("1", exact=True).click()
    expect(matches(page).first).to_have_attribute("aria-current", "true")
