"""The addresses for QGIS and ArcGIS, from the dialog to a client that has no cookie."""

import pyogrio
import pytest
from playwright.sync_api import expect

from tests import town
from tests.frontend.steps import button
from tests.imagery import blocks
from tests.installed import eaves

pytestmark = pytest.mark.slow


def test_every_address_in_the_dialogs_works_without_signing_in(page, window, server, tmp_path):
    files = (
        town.write_register(tmp_path / "houses.gpkg"),
        blocks.write_sheet(tmp_path / "ortho.tif"),
    )
    assert eaves("import", *files, data_dir=server.data_dir).returncode == 0
    page.goto("/data/")
    dialog, addresses = page.get_by_role("dialog"), set()
    for name in ("ortho", "houses"):
        button(page.get_by_role("article", name=name), "Use in QGIS or ArcGIS").click()
        button(dialog, "Make a token and show the addresses").click()
        expect(url := dialog.get_by_label("URL", exact=True)).to_be_focused()
        service = url.input_value()
        dialog.get_by_role("button", name="Copy").first.click()
        expect(dialog.get_by_role("button", name="Copied")).to_have_count(1)
        for program in ("QGIS", "Other"):
            dialog.get_by_role("radio", name=program).check()
            addresses |= {field.input_value() for field in dialog.get_by_role("textbox").all()}
        page.keyboard.press("Escape")

    assert pyogrio.read_info(f"OAPIF:{service}")["features"] == len(town.OUTLINES)
    assert len(addresses) == 7
    with window.browser.new_context() as stranger:
        for address in addresses:
            assert stranger.request.get(address.format(z=0, x=0, y=0)).ok, address
    assert [token["name"] for token in page.request.get("/api/tokens/").json()] == [
        "QGIS: houses",
        "QGIS: ortho",
    ]
