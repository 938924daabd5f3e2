"""Flagging, retiring and reverting in Chromium, against a real server, workers and database."""

import pytest
from playwright.sync_api import expect

from tests import town
from tests.frontend.steps import button
from tests.installed import eaves

pytestmark = pytest.mark.slow


def test_a_building_is_flagged_retired_found_again_and_brought_back(page, server, tmp_path):
    file = town.write_register(tmp_path / "register.gpkg")
    imported = eaves("import", file, "--id-column", "ref", data_dir=server.data_dir)
    assert imported.returncode == 0, imported.stderr
    page.goto("/?layer=1&building=1")
    panel = page.get_by_role("complementary", name="Selected building")
    history, register = (page.get_by_role("region", name=name) for name in ("History", "Register"))
    dialog, total = page.get_by_role("dialog"), page.get_by_role("status")

    button(panel, "Flag for survey").click()
    button(dialog, "Flag").click()
    register.get_by_text("Flagged 1").click()
    expect(total).to_have_text("1 of 5 buildings")
    button(panel, "Clear the flag").click()
    expect(register).to_contain_text("None is flagged")
    register.get_by_text("Standing").click()

    button(panel, "Retire").click()
    dialog.get_by_text("Wrong entry").click()
    dialog.get_by_label("Note").fill("<b>Twice</b>")
    button(dialog, "Retire").click()
    expect(total).to_have_text("4 buildings")
    button(panel, "Close").click()
    register.get_by_text("Retired 1").click()
    expect(total).to_have_text("1 retired building")
    register.get_by_role("button", name="Café Öljy").click()
    entry = history.get_by_role("listitem").first
    expect(entry).to_contain_text("Removed as a wrong entry")
    expect(entry).to_contain_text("Before, 100 m²No buildingAfter<b>Twice</b>")

    button(entry, "Revert").click()
    expect(entry).to_contain_text("Reverted by admin")
    register.get_by_text("Standing").click()
    expect(total).to_have_text("5 buildings")
    button(page, "History").click()
    expect(dialog).to_contain_text("Reverted: 1 removed as a wrong entry")
