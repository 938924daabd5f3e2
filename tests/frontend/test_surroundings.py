"""A city's own POIs, from the drop to a building's panel."""

import pytest
from playwright.sync_api import expect

from tests import town
from tests.frontend.steps import choose
from tests.installed import eaves

pytestmark = pytest.mark.slow


def test_a_table_of_places_is_explained_imported_and_listed_by_a_building(page, server, tmp_path):
    eaves("import", town.write_register(tmp_path / "register.gpkg"), data_dir=server.data_dir)
    x, y = town.EAST + 4, town.NORTH + 4
    table = tmp_path / "list.csv"
    table.write_text(f"name;type;x;y\nLeipomo;Bakery;{x};{y}\n<i>Koulu</i>;K12;{x};{y + 36}")
    choose(page, table)
    page.get_by_label("Coordinate system").fill(town.CRS)
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_label("The file holds")).to_have_value("pois")
    expect(page.get_by_label("Meaning of Bakery")).to_have_value("shop")
    expect(page.get_by_role("row", name="K12")).to_contain_text("not recognised")
    page.get_by_label("Meaning of Bakery").select_option(label="Leave out")
    page.get_by_label("Blank or not recognised means").select_option(label="Leave out")
    page.get_by_role("button", name="Import and classify").click()
    expect(page.get_by_role("alert")).to_contain_text("Say what at least some of them are")
    page.get_by_label("Meaning of Bakery").select_option(label="Shop")
    page.get_by_label("Meaning of K12").select_option(label="Education")
    page.get_by_role("button", name="Import and classify").click()
    expect(page.get_by_role("article", name="list")).to_contain_text("Used forregister")
    expect(page.get_by_role("article", name="register")).to_contain_text("points of interest")

    page.goto("/?layer=1&building=1")
    places = page.get_by_role("region", name="Places nearby").get_by_role("listitem")
    expect(places).to_have_text(["1LeipomoShopinside", "2<i>Koulu</i>Education30 m"])
    marks = page.get_by_role("region", name="Map", exact=True).locator(".nearby-mark")
    expect(marks).to_have_text(["1", "2"])
    page.get_by_role("button", name="Close").click()
    expect(marks).to_have_count(0)
