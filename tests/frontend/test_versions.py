"""The Models page in Chromium, against a real server, workers and database."""

from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests import odd_town
from tests.installed import eventually

pytestmark = pytest.mark.slow


def test_retrain_compare_switch_go_back_and_download(page, server, tmp_path):
    page.goto("/models/")
    use = page.get_by_role("region", name="Use model")
    expect(use.get_by_role("button", name="Retrain")).to_be_disabled()
    expect(page.get_by_role("region", name="Shape model")).to_contain_text("OpenStreetMap")

    cookies = {each["name"]: each["value"] for each in page.context.cookies()}
    headers = {"X-CSRFToken": cookies["eaves_csrf"]}
    outlines, home = odd_town.layout(side=14)
    path = odd_town.write(tmp_path / "town.gpkg", outlines, home)
    file = {
        "name": "<b>Town.gpkg",
        "mimeType": "application/geopackage+sqlite3",
        "buffer": path.read_bytes(),
    }
    upload = page.request.post("/api/uploads/", multipart={"file": file}, headers=headers).json()
    order = {"upload": upload["id"], "columns": odd_town.COLUMNS}
    page.request.post("/api/layers/", data=order, headers=headers)
    eventually(lambda: "use-trees" in page.request.get("/api/layers/").text())

    use.get_by_role("button", name="Retrain").click()
    version = use.get_by_role("article", name="Version 1")
    expect(version).to_contain_text("196 buildings of known use in <b>Town.")
    trial = version.get_by_role("region", name="In layers with no known uses")
    expect(trial).to_contain_text("Better by")
    trivial = trial.get_by_role("table").last.locator("tbody td")
    expect(trivial).to_have_text([str(home.sum()), "0", str((~home).sum()), "0"])

    version.get_by_role("button", name="Switch to this").click()
    expect(page.get_by_label("Classify 1 layer again now")).to_be_checked()
    page.keyboard.press("Enter")
    expect(version.get_by_text("In use", exact=True)).to_be_visible()
    eventually(lambda: "use-retrained" in page.request.get("/api/layers/").text())
    use.get_by_role("button", name="Go back to the shipped model").click()
    expect(use).to_contain_text("In use: the shipped model")
    expect(use.get_by_role("button", name="Classify 1 layer again")).to_be_visible()

    with page.expect_download() as arriving:
        version.get_by_role("link", name="Download").click()
    arriving.value.save_as(tmp_path / "model.zip")
    assert "card.json" in ZipFile(tmp_path / "model.zip").namelist()
    page.get_by_label("Load a model").set_input_files(tmp_path / "model.zip")
    expect(page.get_by_role("region", name="Jobs")).to_contain_text("already here, as version 1")
