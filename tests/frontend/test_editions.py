"""A newer edition, from the command line and on the Data page."""

import pytest
from playwright.sync_api import expect

from tests.buildings.editions.street import Register, house
from tests.frontend.steps import button, choose
from tests.installed import eaves

pytestmark = pytest.mark.slow


def test_preview_an_edition_confirm_it_and_find_the_layer_up_to_date(page, server, tmp_path):
    old = Register.of(60).write(tmp_path / "houses.gpkg")
    assert eaves("import", old, "--id-column", "ref", data_dir=server.data_dir).returncode == 0
    part = Register.of(40)
    del part.rows[12]
    part.rows[4] |= {"geometry": house(4, width=13), "street": "<b>Tie</b>"}
    new = part.write(tmp_path / "2027.geojson", "EPSG:4326")

    said = eaves("import", new, "--update", "houses", "--preview", data_dir=server.data_dir)
    assert {"removed\t1", "reshaped\t1", "uncovered\t20"} <= set(said.stdout.splitlines())
    assert "Removed: 013" in said.stderr

    choose(page, new)
    button(page, "Preview the update").click()
    dialog = page.get_by_role("dialog", name="Update houses from 2027.geojson")
    expect(dialog).to_contain_text("covers only part")
    button(dialog, "1 Reshaped").click()
    entries = dialog.get_by_role("list", name="Differences").get_by_role("listitem")
    expect(entries).to_contain_text(["street: Katu 4 → <b>Tie</b>"])
    expect(entries).to_have_count(1)
    dialog.get_by_label("Buildings that the file lacks").select_option("whole")
    expect(button(dialog, "21 Removed")).to_be_visible()
    card = page.get_by_role("article", name="houses")
    expect(card).to_contain_text("60 buildings")
    button(dialog, "Update the layer").click()
    expect(card).to_contain_text("39 buildings")

    card.get_by_label("Newer edition").set_input_files(new)
    expect(dialog).to_contain_text("The layer is up to date")
    expect(button(dialog, "Update the layer")).to_be_disabled()
