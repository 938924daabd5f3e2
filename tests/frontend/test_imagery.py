"""Imagery and detection in Chromium, against a real server, workers and database."""

import re
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
import rasterio
import shapely
from playwright.sync_api import expect
from pyproj import Transformer

from buildings.palette import USES
from tests import scenes, town
from tests.frontend.steps import button, choose, download, drawn_map, on_screen

pytestmark = pytest.mark.slow

BARE_MAP = (0xEF, 0xEE, 0xEA)
PIECE_BYTES = 8 * 1024**2
SOUTH_WEST = (500_000, 5_000_000)


def write_sheet(path, colour, column=0, size=200, **profile):
    """A nearly plain sheet at 0.5 m a pixel, in a row of such sheets."""
    noise = np.random.default_rng(column).integers(0, 4, (len(colour), size, size))
    west, north = SOUTH_WEST[0] + column * size / 2, SOUTH_WEST[1] + size / 2
    profile = {"crs": "EPSG:32633", "width": size, "height": size, "dtype": "uint8"} | profile
    transform = rasterio.Affine(0.5, 0, west, 0, -0.5, north)
    path.parent.mkdir(exist_ok=True)
    with rasterio.open(path, "w", count=len(colour), transform=transform, **profile) as sheet:
        sheet.write((np.reshape(colour, (-1, 1, 1)) + noise).astype("uint8"))
    return path


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


def upload(page, name):
    page.get_by_label("Collection name").fill(name)
    button(page, "Upload").click()
    return card(page, name)


def drop(page, path):
    expect(page.get_by_text("Drop files or a folder here")).to_be_visible()
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 200, "data": data})


def picture(page):
    """The map as the user sees it, in RGB."""
    png = page.screenshot(
        clip=drawn_map(page).bounding_box(), style=".tray, .search, .swipe { display: none }"
    )
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB).astype(int)


def seen(page, condition):
    """The map, once it meets a condition. Tiles fade in, and WebGL draws a frame late."""
    for _ in range(40):
        if condition(pixels := picture(page)):
            return pixels
        page.wait_for_timeout(250)
    pytest.fail("The map never looked as it should.")


def like(pixels, colour, within=16):
    return np.abs(pixels - colour).max(axis=-1) <= within


def outlined(pixels):
    colours = [tuple(bytes.fromhex(swatch.colour[1:])) for swatch in USES.values()]
    return np.any([like(pixels, colour) for colour in colours], axis=0)


def middle_row(pixels, *offsets):
    return pixels[len(pixels) // 2, [pixels.shape[1] // 2 + offset for offset in offsets]]


@pytest.fixture(scope="module")
def suburb(window, tmp_path_factory):
    """A scene, uploaded on the empty first page: its map's address, and its true outlines."""
    path = tmp_path_factory.mktemp("scene") / "suburb_2024-05-31.tif"
    truth = scenes.write_scene(path)
    with window.new_page() as page:
        page.goto("/")
        page.get_by_label("Choose files").set_input_files(path)
        expect(page.get_by_label("Date of the flight")).to_have_value("2024-05-31")
        page.get_by_label("Attribution").fill("Our survey")
        collection = upload(page, "Suburb")
        expect(collection).to_contain_text("Red, Green, Blue")
        expect(collection.get_by_role("img", name="Thumbnail")).to_be_visible()
        return collection.get_by_role("link", name="Show on map").get_attribute("href"), truth


def test_upload_a_scene_detect_see_outlines_over_it_and_download(page, suburb, tmp_path):
    address, truth = suburb
    page.goto(address)
    expect(drawn_map(page)).to_contain_text("Our survey")
    bare = seen(page, lambda pixels: like(pixels, BARE_MAP, 2).mean() < 0.5)

    button(page, "Detect buildings").click()
    expect(page.get_by_role("dialog")).to_contain_text("km² will take")
    button(page, "Detect").click()
    expect(page.get_by_role("checkbox", name="Non-residential")).to_be_visible()
    drawn = seen(page, lambda pixels: outlined(pixels).sum() > outlined(bare).sum() + 2000)

    # The colour lies along the true walls, and the roofs within still show.
    houses = on_screen(page, truth)
    y, x = np.nonzero(outlined(drawn) & ~outlined(bare))
    walls = shapely.union_all(shapely.boundary(houses))
    assert shapely.dwithin(walls, shapely.points(x, y), 8).mean() > 0.7
    roofs = shapely.point_on_surface(houses[shapely.area(houses) > 1000])
    x, y = shapely.get_coordinates(roofs).astype(int).T
    assert np.median(np.abs(drawn[y, x] - bare[y, x]).max(axis=1)) < 25

    hit = np.flatnonzero((drawn[y, x] != bare[y, x]).any(axis=1) & (y > 80) & (y < 450))[0]
    drawn_map(page).click(position={"x": int(x[hit]), "y": int(y[hit])})
    panel = page.get_by_role("complementary", name="Selected building")
    expect(panel).to_contain_text(re.compile(r"Confidence that it is a building(> )?\d+%"))
    expect(panel).to_contain_text("in imagery of 31 May 2024")
    button(panel, "Close").click()

    rows, outlines, crs = town.read(download(page, tmp_path))
    expect(page.get_by_role("status")).to_have_text(f"{len(rows)} buildings")
    assert crs == scenes.CRS
    assert all(row["shape"] and row["use"] in USES for row in rows)

    # The slider thins the map with no new tiles, and the count, the link and the file follow it.
    percent = int(100 * np.median([row["confidence"] for row in rows]))
    surest = [row["source_id"] for row in rows if row["confidence"] >= percent / 100]
    assert 0 < len(surest) < len(rows)
    before = outlined(picture(page)).sum()
    page.route("**/*.mvt?*", lambda route: route.abort())
    slider = page.get_by_role("slider", name="Minimum detection confidence")
    slider.fill(str(percent))
    seen(page, lambda pixels: 0 < outlined(pixels).sum() < 0.95 * before)
    page.unroute("**/*.mvt?*")
    page.wait_for_url(f"**min={percent}*")
    page.reload()
    expect(slider).to_have_value(str(percent))
    expect(page.get_by_role("status")).to_have_text(f"{len(surest)} buildings")
    assert [row["source_id"] for row in town.read(download(page, tmp_path))[0]] == surest

    page.get_by_role("slider", name="Opacity").press("Home")
    seen(page, lambda pixels: like(pixels, BARE_MAP, 2).mean() > 0.7 and outlined(pixels).any())

    found, wanted = shapely.union_all(outlines), shapely.union_all(truth)
    assert found.intersection(wanted).area / found.union(wanted).area > 0.6


def test_detection_keeps_to_an_area_drawn_by_keyboard_and_resumes(page, suburb, server, tmp_path):
    page.goto("/data/")
    button(card(page, "Suburb"), "Detect buildings").click()
    button(page, "Draw it").press("Enter")
    map = drawn_map(page)
    expect(map).to_be_focused()
    page.wait_for_url("**at=*")
    for key in ["Shift+ArrowLeft", "Shift+ArrowUp", "Shift+ArrowRight", "Shift+ArrowDown"]:
        page.keyboard.press("Space")
        before = page.url
        page.keyboard.press(key)
        expect(page).not_to_have_url(before)
    page.keyboard.press("Enter")
    expect(page.get_by_role("radio", name="A drawn area")).to_be_checked()
    expect(page.get_by_role("dialog")).to_contain_text("km² will take")
    area = shapely.from_wkt(page.evaluate("new URL(location).searchParams.get('area')"))

    with server.jobs_paused():
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_be_hidden()
        button(page.get_by_role("region", name="Detection"), "Cancel").click()
        button(page, "Detect the rest").click()
    expect(page.get_by_role("checkbox", name="Non-residential")).to_be_visible()
    _, outlines, _ = town.read(download(page, tmp_path))
    project = Transformer.from_crs(4326, scenes.CRS, always_xy=True).transform
    assert 0 < len(outlines) < len(suburb[1]) / 2
    assert shapely.intersects(shapely.transform(area, project, interleaved=False), outlines).all()


def test_a_folder_and_a_zip_are_swiped_against_each_other_and_the_map(page, tmp_path):
    old, new = (90, 140, 60), (60, 90, 160)
    for column in range(2):
        write_sheet(tmp_path / "flight" / f"{column}.png", old, column, worldfile=True)
    (tmp_path / "flight" / "notes.txt").write_text("Flown at noon.")
    with ZipFile(tmp_path / "later.zip", "w") as archive:
        for column in range(2):
            archive.write(write_sheet(tmp_path / "new.tif", new, column), f"a/{column}.tif")
    page.goto("/data/")
    drop(page, tmp_path / "flight")
    expect(page.get_by_role("dialog")).to_contain_text("2 sheets, 4 sidecar files")
    expect(page.get_by_label("Collection name")).to_have_value("flight")
    expect(upload(page, "Old")).to_contain_text("0.02 km²")
    choose(page, tmp_path / "later.zip")
    upload(page, "New").get_by_role("link", name="Show on map").click()

    def shows(*colours):
        seen(page, lambda pixels: like(middle_row(pixels, -200, -50, 200), colours).all())

    shows(new, new, new)
    page.get_by_label("Swipe against").select_option(label="Old")
    shows(new, new, old)
    for _ in range(5):
        page.get_by_role("slider", name="Swipe position").press("ArrowLeft")
    shows(new, old, old)
    drawn_map(page).press("ArrowRight")  # The cut stays where it is while the ground moves.
    shows(new, old, old)
    page.locator(".swipe-grip").hover()
    page.mouse.down()
    page.mouse.move(850, 300)
    page.mouse.up()
    page.get_by_label("Swipe against").select_option(label="The map")
    shows(new, new, BARE_MAP)
    page.get_by_role("slider", name="Opacity").fill("50")
    faded = np.mean([new, BARE_MAP], axis=0)
    shows(faded, faded, BARE_MAP)


def test_an_upload_resumes_after_a_lost_connection_and_after_a_reload(page, tmp_path):
    sheet = write_sheet(tmp_path / "large.tif", (90, 140, 60), size=2400)
    assert 2 * PIECE_BYTES < sheet.stat().st_size < 3 * PIECE_BYTES
    pieces = []

    def network(route):
        """Loses the second piece once, and holds the third until the page is reloaded."""
        pieces.append(int(route.request.url.rpartition("=")[2]) // PIECE_BYTES)
        if len(pieces) == 2:
            route.abort()
        elif len(pieces) != 4:
            route.continue_()

    page.route("**/content/*", network)
    choose(page, sheet)
    with page.expect_request(f"**offset={2 * PIECE_BYTES}"):
        collection = upload(page, "Large")
    page.reload()
    expect(card(page, "Upload of Large")).to_contain_text("Stopped at 16.8 MB of 17.3 MB")
    page.get_by_label("Choose the files").set_input_files(sheet)
    expect(collection).to_contain_text("1.4 km²")
    expect(card(page, "Upload of Large")).to_be_hidden()
    assert pieces == [0, 1, 1, 2, 2]


def test_a_cancelled_upload_is_forgotten(page, tmp_path):
    page.route("**/content/*", lambda route: route.abort())
    choose(page, write_sheet(tmp_path / "sheet.tif", (90, 140, 60)))
    upload(page, "Mistake")
    button(page, "Cancel upload").click()
    page.reload()
    expect(page.get_by_role("heading", name="Building layers")).to_be_visible()
    expect(page.get_by_text("Mistake")).to_be_hidden()


def test_a_missing_crs_and_unclear_bands_are_asked_about(page, tmp_path):
    choose(page, write_sheet(tmp_path / "bare.tif", (10, 160, 90, 60, 200), crs=None))
    collection = upload(page, "Bare")
    collection.get_by_label("Coordinate system").fill("EPSG:32633")
    button(collection, "Read again").click()
    expect(collection.get_by_role("alert")).to_contain_text("5 bands")
    button(collection, "Another band").click()
    for band, role in enumerate(["none", "blue", "green", "red"], 1):
        collection.get_by_label(f"Band {band}").select_option(role)
    button(collection, "Read again").click()
    expect(collection).to_contain_text("Not used, Blue, Green, Red, Not used")
    expect(collection).to_contain_text("45.154° N, 15.001° E")

    button(collection, "Edit").click()
    page.get_by_text("Wrong colours or place?").click()
    page.get_by_label("Band 2").select_option("red")
    button(page, "Save").click()
    expect(collection).to_contain_text("Not used, Red, Green, Blue, Not used")
    collection.get_by_role("link", name="Show on map").click()
    seen(page, lambda pixels: like(middle_row(pixels, 0), (160, 90, 60)).all())


def test_a_server_folder_is_read_in_place_and_outlives_its_collection(page, tmp_path):
    sheet = write_sheet(tmp_path / "archive" / "1.tif", (90, 140, 60), crs=None)
    page.goto("/data/")
    button(page, "Use a server folder").click()
    page.get_by_label("Folder on the server").fill(str(tmp_path / "nowhere"))
    page.get_by_role("dialog").get_by_label("Coordinate system").fill("EPSG:32633")
    button(page, "Add").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("not a folder")
    page.get_by_label("Folder on the server").fill(str(sheet.parent))
    button(page, "Add").click()
    collection = card(page, "archive")
    expect(collection).to_contain_text("EPSG:32633")
    button(collection, "Delete").first.click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(collection).to_be_hidden()
    button(page, "Restore").click()
    button(collection, "Delete").first.click()
    button(page.get_by_role("dialog"), "Delete").click()
    button(page, "Remove for good").click()
    button(page.get_by_role("dialog"), "Remove for good").click()
    expect(page.get_by_text("Deleted imagery")).to_be_hidden()
    assert sheet.exists()


def test_a_zip_of_footprints_is_not_taken_for_imagery(page, tmp_path):
    town.write_register(tmp_path / "register.gpkg")
    for name, image in [("with_logo.zip", "logo.png"), ("with_sheet.zip", "sheet.tif")]:
        with ZipFile(tmp_path / name, "w") as archive:
            archive.write(tmp_path / "register.gpkg", "register.gpkg")
            archive.writestr(image, "unread")
    choose(page, tmp_path / "with_logo.zip")
    expect(page.get_by_role("dialog")).to_contain_text("5 buildings")
    choose(page, tmp_path / "with_sheet.zip")
    button(page, "import the footprints instead").click()
    expect(page.get_by_role("dialog")).to_contain_text("5 buildings")
