"""The Summary page, and the residents on the map, in Chromium."""

import csv
import json

import pytest
import shapely
from playwright.sync_api import expect

from tests.frontend.steps import choose
from tests.installed import eaves

pytestmark = pytest.mark.slow

WARDS = {
    "<b>West</b>": (shapely.box(24.93, 60.16, 24.944, 60.18), "1 200"),
    "=East": (shapely.box(24.944, 60.16, 24.96, 60.18), None),
}


def test_load_districts_type_a_total_download_the_table_and_see_a_home(
    page, server, helsinki, tmp_path
):
    page.goto("/summary/")
    expect(page.get_by_role("heading", name="Nothing to sum up yet")).to_be_visible()
    assert eaves("import", helsinki, data_dir=server.data_dir).returncode == 0
    page.reload()
    counts = page.request.get("/api/layers/1/summary/").json()["use"]
    chart = page.get_by_role("table", name="Use", exact=True)
    expect(chart.get_by_role("row").nth(1)).to_contain_text(f"Residential{counts['residential']} ")

    features = [
        {
            "type": "Feature",
            "geometry": shapely.geometry.mapping(border),
            "properties": {"ward": name, "population": people},
        }
        for name, (border, people) in WARDS.items()
    ]
    path = tmp_path / "wards.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    page.get_by_label("Load boundaries").set_input_files(path)
    page.get_by_role("button", name="Load districts").click()
    expect(page.get_by_label("Population of <b>West</b>")).to_have_value("1,200")

    east = page.get_by_label("Population of =East")
    east.fill("lots")
    east.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("“lots”, which is not a number of people")
    east.fill("230.000")  # Far more than the extract's corner of it can hold.
    east.press("Enter")
    page.get_by_role("button", name="Spread the whole total").click()
    expect(page.get_by_role("definition").last).to_have_text("231,200")
    table = page.get_by_role("table", name="Districts")
    table.get_by_role("button", name="Residents").click()
    expect(table.get_by_role("rowheader")).to_have_text(["=East", "<b>West</b>", "Whole layer"])

    with page.expect_download() as arriving:
        page.get_by_role("link", name="Download table").click()
    with arriving.value.path().open(encoding="utf-8-sig") as file:
        residents = {row["district"]: row["residents"] for row in csv.DictReader(file)}
    assert residents == {"<b>West</b>": "1200", "'=East": "230000"}

    link = page.get_by_role("link", name="Show =East on the map").get_attribute("href")
    home = page.request.get("/api/layers/1/buildings/?use=residential").json()["results"][0]["id"]
    page.goto(f"{link}&building={home}&area=POLYGON((24 60,26 60,26 61,24 61,24 60))")
    expect(page.get_by_role("region", name="District", exact=True)).to_contain_text("=East")
    expect(page.get_by_role("region", name="of the drawn area")).to_contain_text("231,200")
    expect(page.get_by_role("region", name="Residents", exact=True)).to_contain_text("Its share")

    choose(page, path.rename(tmp_path / "again.geojson"))
    page.get_by_role("button", name="Load as districts").click()
    page.get_by_role("button", name="Load districts").click()
    expect(page.get_by_role("main")).to_contain_text("from again.geojson")
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.goto("/review/?layer=99")
    expect(page.get_by_role("heading", name="That layer is not here")).to_be_visible()
    page.get_by_role("link", name="Summary").click()
    expect(chart).to_be_visible()
