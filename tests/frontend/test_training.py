"""Training a detector in Chromium, against a real server, workers and database."""

import re
from zipfile import ZipFile

import numpy as np
import pytest
import rasterio
import rasterio.features
import shapely
from playwright.sync_api import expect

from tests import scenes, town
from tests.frontend.steps import button, drawn_map, on_screen, save
from tests.installed import eaves

pytestmark = pytest.mark.slow

SHIFT_WEST_M = 2


def open_ground(houses, count):
    """Small squares, as far from the houses as any among them."""
    west, south, east, north = shapely.total_bounds(houses)
    places = shapely.points(np.random.default_rng(0).uniform((west, south), (east, north), (60, 2)))
    farthest = np.argsort(-shapely.distance(places, shapely.union_all(houses)))[:count]
    return shapely.buffer(places[farthest], 4, cap_style="square")


@pytest.fixture(scope="module")
def houses(server, tmp_path_factory):
    """Largest first. Their register lies off the roofs, lacks two, and has one too many."""
    folder = tmp_path_factory.mktemp("suburb")
    houses = scenes.write_scene(folder / "Flight.tif")
    houses = houses[np.argsort(-shapely.area(houses))]
    listed = shapely.get_parts([*houses[2:], *open_ground(houses, 1)])
    listed = shapely.transform(listed, lambda xy: xy - (town.EAST + SHIFT_WEST_M, town.NORTH))
    town.write_features(folder / "Register.gpkg", listed, scenes.CRS)
    imported = eaves("import", *folder.iterdir(), data_dir=server.data_dir)
    assert imported.returncode == 0, imported.stderr
    return houses


def test_with_no_data_the_dialog_says_what_to_load(page):
    page.goto("/models/")
    button(page, "Improve for my city").click()
    expect(page.get_by_role("dialog")).to_contain_text("Load both under Data")
    expect(button(page, "Start training")).to_be_disabled()


def test_train_cancel_check_suspects_train_again_and_switch(page, houses, tmp_path):
    page.goto("/models/")
    detector = page.get_by_role("region", name="Detector model")
    button(detector, "Improve for my city").click()
    button(page, "Start training").click()
    run = detector.get_by_role("region", name="Run")
    expect(detector).to_contain_text(re.compile(r"roofs lie about (1\.[5-9]|2(\.[0-5])?) m east"))
    expect(run.get_by_role("img", name="The loss has gone from")).to_be_visible()
    page.reload()
    expect(run).to_contain_text("minutes to go")
    button(run, "Cancel").click()
    expect(button(run, "Resume")).to_be_visible()
    button(run, "Discard").click()
    expect(run).to_be_hidden()
    coco = save(page, button(detector, "Download as COCO"), tmp_path)
    assert "annotations/instances_train.json" in ZipFile(coco).namelist()

    detector.get_by_role("link", name=re.compile(r"Check \d+ suspects")).click()
    first, second = (page.get_by_role("main").get_by_role("listitem").nth(at) for at in (0, 1))
    for key, label in (("b", "Building"), ("n", "No building")):
        expect(button(page.locator(".keys"), label)).to_be_enabled()
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("2 of")
    expect(button(second, "No building")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_contain_text("1 of")
    page.reload()
    expect(button(first, "Building")).to_have_attribute("aria-pressed", "true")
    expect(second).to_have_attribute("aria-current", "true")

    button(page, "Train again").click()
    page.get_by_text("Advanced").click()
    page.get_by_label("Method").select_option("pixels")
    page.get_by_label("Minutes to train").fill("0.05")
    button(page, "Train").click()
    version = detector.get_by_role("article", name="Version 1")
    expect(version).to_contain_text("It is worse than the shipped model")
    expect(version.get_by_role("row", name="Random forest")).to_be_visible()
    version.get_by_label("Shipped model").check()
    hit = version.get_by_alt_text("A building that it found").first
    hit.scroll_into_view_if_needed()
    expect(hit).not_to_have_js_property("naturalWidth", 0)

    button(version, "Switch to this").click()
    button(page, "Switch all the same").click()
    expect(detector).to_contain_text("In use: version 1")
    page.get_by_role("link", name="Data", exact=True).click()
    button(page, "Detect buildings").click()
    expect(page.get_by_label("Detector").locator(":checked")).to_contain_text("Version 1")


def test_draw_patches_preview_and_download_the_mask(page, houses, tmp_path):
    page.goto("/models/")
    page.get_by_role("link", name="draw a few patches").click()
    page.wait_for_url(re.compile("at="))
    corner = drawn_map(page).bounding_box()
    roofs = shapely.buffer(shapely.point_on_surface(houses[:4]), 3, cap_style="square")
    for pen, patches in (("Building 0", roofs), ("Not a building 0", open_ground(houses, 9))):
        expect(button(page, "Train")).to_be_disabled()
        button(page, pen).click()
        for x, y in shapely.get_coordinates(on_screen(page, patches)):
            page.mouse.click(corner["x"] + x, corner["y"] + y)
    button(page, "Undo").click()
    page.reload()
    expect(button(page, "Building 4")).to_be_visible()
    expect(button(page, "Not a building 8")).to_be_visible()

    button(page, "Train").click()
    expect(page.get_by_alt_text("Preview of the buildings")).to_be_visible()
    button(page, "Download the mask").click()
    with rasterio.open(save(page, button(page, "Download"), tmp_path)) as file:
        assert file.crs == scenes.CRS
        found = file.read(1) == 1
        built = rasterio.features.geometry_mask(houses, file.shape, file.transform, invert=True)
    assert found[built].mean() > 2 * found[~built].mean()
