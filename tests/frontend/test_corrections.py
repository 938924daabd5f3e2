"""Correcting and reviewing in Chromium, against a real server, workers and database."""

import numpy as np
import pytest
import rasterio
from playwright.sync_api import expect

from tests import town
from tests.frontend.steps import drawn_map
from tests.installed import eaves

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def city(server, helsinki, tmp_path_factory):
    """Helsinki as layer 1, under a grey orthophoto."""
    sheet = tmp_path_factory.mktemp("imagery") / "sheet.tif"
    transform = rasterio.Affine(1, 0, town.EAST - 1000, 0, -1, town.NORTH + 1200)
    profile = {"width": 2000, "height": 2400, "count": 3, "dtype": "uint8", "crs": town.CRS}
    with rasterio.open(sheet, "w", transform=transform, **profile) as image:
        image.write(np.random.default_rng(0).integers(90, 110, (3, 2400, 2000), "uint8"))
    imported = eaves("import", helsinki, sheet, data_dir=server.data_dir)
    assert imported.returncode == 0, imported.stderr


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_a_building_and_a_selection_are_corrected_and_put_back(page):
    page.goto("/?layer=1&at=19,60.168330,24.942200")
    drawn_map(page).click()
    use, history = (page.get_by_role("region", name=name) for name in ("Use", "History"))
    use.get_by_text("Correct or confirm the use").click()
    button(use, "Apartments").click()
    expect(use).to_contain_text("ResidentialCorrectedThe file says building = retail")
    expect(history).to_contain_text("Type was Commercial (recorded) → Apartments")
    button(history, "Undo").click()
    expect(use).to_contain_text("Non-residentialRecorded")
    expect(history).to_contain_text("Undone by admin")

    page.get_by_label("Show only Residential").click()
    total = page.get_by_role("status")
    expect(total).to_contain_text(" of 446")
    expect(total).not_to_contain_text("446 of")
    homes = total.inner_text()
    button(page, "Correct the selection").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("New use").select_option("Non-residential")
    expect(dialog).to_contain_text("Also those with a recorded value21")
    button(dialog, f"Change {int(homes.split()[0]) - 21} buildings").click()
    expect(total).to_have_text("21 of 446 buildings")
    button(page, "History").click()
    dialog.get_by_role("button", name="Undo for").click()
    expect(total).to_have_text(homes)


def test_each_key_decides_one_building_that_was_seen(page):
    with page.expect_response("**/api/collections/*/tiles/**"):
        page.goto("/review/")
    status = page.get_by_role("status")
    facts = page.get_by_role("complementary", name="Under review").locator("dl").first

    def look():
        expect(button(page, "Skip")).to_have_attribute("aria-disabled", "false")
        return facts.inner_text()

    first = look()
    page.keyboard.down("n")
    assert look() != first
    page.keyboard.down("n")  # Still held, so it repeats.
    page.keyboard.up("n")
    second = look()
    expect(status).to_have_text("1 answered")

    page.evaluate(
        """async () => {
            for (const key of "1r3nr".repeat(10)) {
                document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
                await new Promise((resume) => setTimeout(resume, 20));
            }
        }"""
    )
    third = look()
    expect(status).to_have_text("2 answered")
    page.keyboard.press("s")
    expect(button(page, "Bring back 1 skipped")).to_be_visible()
    for earlier in (third, second):
        look()
        page.keyboard.press("u")
        expect(facts).to_have_text(earlier, use_inner_text=True)
    expect(status).to_have_text("1 answered")

    learning = page.get_by_role("region", name="Learning")
    expect(learning).to_contain_text("1 of a batch")
    button(learning, "Classify again").click()
    expect(learning).to_contain_text("0 of a batch")
    assert look() == second
