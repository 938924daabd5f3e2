"""The 3D library in Chromium, against a real server, workers and database."""

import re
import zipfile

import cv2
import numpy as np
import pytest
import shapely
import trimesh
from playwright.sync_api import expect
from shapely.affinity import rotate, scale

from tests import town
from tests.frontend.steps import choose, drawn_map

pytestmark = pytest.mark.slow

PLANS = {**town.OUTLINES, "pair": shapely.box(0, 0, 10, 10) | shapely.box(20, 0, 30, 10)}
DETAILS = """file,name,tags,longitude,latitude
court.glb,<b>Cloister</b>,stone; old,13.4,52.5
lost.glb,Lost,,,
"""


def raised(plan, height=12):
    """A Z-up solid."""
    parts = [trimesh.creation.extrude_polygon(part, height) for part in shapely.get_parts(plan)]
    return trimesh.util.concatenate(parts)


def y_up(mesh):
    return mesh.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0]))


def pixels(canvas):
    """What a viewer shows, in grey, with nothing behind or over it."""
    expect(canvas).to_have_attribute("aria-busy", "false")
    style = (
        ".viewer { background: #000 !important } .tray, .viewer button { display: none !important }"
    )
    # The content security policy refuses the inline style that Playwright would add.
    restyle = "css => (document.adoptedStyleSheets[0] ??= new CSSStyleSheet()).replaceSync(css)"
    canvas.page.evaluate(restyle, f"{style} canvas {{ outline: 0 !important }}")
    png = canvas.screenshot()
    canvas.page.evaluate(restyle, "")
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)[8:-8, 8:-8]


def solid(canvas):
    return pixels(canvas) > 60


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def first_match(page):
    return page.get_by_role("region", name="Match 1").get_by_role("heading", level=2)


def cards(page):
    return page.get_by_role("list", name="Models", exact=True).get_by_role("link")


@pytest.fixture(scope="module")
def report(window, tmp_path_factory):
    """Six models, a broken one and a CSV, zipped and added on the empty page: what it reported."""
    path = tmp_path_factory.mktemp("models") / "town.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, plan in PLANS.items():
            archive.writestr(f"{name}.glb", y_up(raised(plan)).export(file_type="glb"))
        archive.writestr("broken.glb", b"glTF")
        archive.writestr("details.csv", DETAILS)
    with window.new_page() as page:
        page.goto("/library/")
        expect(page.get_by_role("heading", name="Start your 3D library")).to_be_visible()
        page.get_by_label("Add models").set_input_files(path)
        page.get_by_label("Licence").fill("CC0")
        page.get_by_role("button", name="Add to library").click()
        expect(page.get_by_role("dialog")).to_contain_text("Added6 models")
        return page.get_by_role("dialog").inner_text()


def test_a_zip_fills_the_gallery_and_the_report_says_what_was_left_out(page, report):
    assert "broken.glb" in report
    assert "lost.glb" in report
    page.goto("/library/")
    expect(cards(page)).to_have_count(6)
    page.get_by_label("From above").select_option("concave")
    expect(cards(page)).to_have_count(2)
    page.get_by_label("From above").select_option("")
    page.get_by_label("Tag").select_option("stone")
    page.get_by_label("Search").fill("cloist")
    expect(page.get_by_role("status")).to_have_text("1 of 6 models")
    assert not page.evaluate("window.__THREE__")  # It is loaded only when it is needed.

    cards(page).click()
    panel = page.get_by_role("complementary", name="Selected model")
    expect(panel.get_by_role("heading", level=2)).to_have_text("<b>Cloister</b>")
    expect(panel).to_contain_text("CC0")
    assert solid(panel.locator("canvas")).mean() > 0.1
    assert page.evaluate("window.__THREE__")
    with page.expect_download() as arriving:
        panel.get_by_role("link", name="Original").click()
    assert arriving.value.path().read_bytes() == y_up(raised(PLANS["court"])).export(None, "glb")
    page.go_back()
    expect(panel).to_be_hidden()
    expect(page.get_by_label("Search")).to_have_value("cloist")


def test_an_upload_gets_ranked_results_that_render_and_turn_together(page, report, tmp_path):
    raised(rotate(scale(PLANS["U"], 2, 2), 130), 24).export(tmp_path / "mine.stl")
    page.goto("/library/")
    page.get_by_role("button", name="Find similar to").click()
    page.get_by_label("A 3D file").set_input_files(tmp_path / "mine.stl")
    page.get_by_role("dialog").get_by_role("button", name="Find similar").click()
    page.get_by_role("radio", name="Overall form").check()
    expect(first_match(page)).to_have_text("U")
    distances = [float(text) for text in page.locator(".matches data").all_inner_texts()]
    assert len(distances) == 6
    assert distances == sorted(distances)
    for side in ("Searching by", "Match 1"):
        views = page.get_by_role("region", name=side).get_by_role("listitem")
        expect(views).to_have_text([re.compile("Top.*Concave"), *[re.compile("Side.*Convex")] * 4])
        expect(views.and_(page.locator("[aria-current=true]"))).to_have_count(2)

    # The two have one form and are shown facing one way, so only their cameras can part them.
    mine, theirs = page.locator(".comparison canvas").all()
    before = solid(mine)
    assert 0.1 < before.mean() < 0.6
    assert len(np.unique(pixels(theirs) // 16)) > 4  # Lit, shaded and edged.
    assert overlap(before, solid(theirs)) > 0.97
    box = mine.bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 150)
    page.mouse.down()
    page.mouse.move(box["x"] + 90, box["y"] + 220)
    page.mouse.up()
    turned = solid(theirs)
    assert overlap(turned, before) < 0.85
    assert overlap(turned, solid(mine)) > 0.97
    theirs.press("Home")
    assert overlap(solid(mine), before) > 0.97

    page.get_by_role("radio", checked=True).last.press("ArrowDown")
    second = page.get_by_role("region", name="Match 2")
    assert overlap(solid(second.locator("canvas")), before) < 0.9
    page.wait_for_url("**match=*")
    page.reload()
    expect(second).to_be_visible()
    page.get_by_label("From above").select_option("hole")
    expect(first_match(page)).to_have_text("<b>Cloister</b>")
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("6 models")  # The upload was not kept.


def test_a_sketch_with_a_courtyard_finds_the_cloister(page, report):
    page.goto("/library/")
    page.get_by_role("button", name="Find similar to").click()
    page.get_by_role("button", name="A sketch").click()
    paper = page.get_by_role("application", name="Sketch")
    for x, y in [(170, 50), (470, 50), (470, 350), (170, 350), (170, 50)]:
        paper.click(position={"x": x, "y": y})
    steps = ["ArrowRight"] * 5 + ["ArrowDown"] * 5
    for arrow in ("ArrowRight", "ArrowDown", "ArrowLeft"):
        steps += ["Space", *[arrow] * 5]
    for key in [*steps, "Space", "Enter"]:
        page.keyboard.press(key)
    page.get_by_role("dialog").get_by_role("button", name="Find similar").click()
    expect(page.get_by_role("region", name="Searching by")).to_contain_text("Hole")
    expect(first_match(page)).to_have_text("<b>Cloister</b>")


def test_without_webgl_the_silhouettes_still_show(page, report):
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    page.goto("/library/")
    cards(page).first.click()
    expect(page.get_by_role("alert")).to_contain_text("The 3D view needs WebGL")
    expect(page.get_by_role("list", name="Silhouettes").get_by_role("listitem")).to_have_count(5)


def test_a_located_model_is_on_the_map_and_is_edited_there(page, report):
    page.goto("/?layer=none")
    drawn_map(page).click()
    panel = page.get_by_role("complementary", name="Selected model")
    expect(panel).to_contain_text("52.500° N, 13.400° E")
    panel.get_by_role("button", name="Edit").click()
    page.get_by_label("Period").fill("1350")
    page.keyboard.press("Enter")
    expect(panel).to_contain_text("Period1350")
    expect(panel.get_by_role("link", name="stone")).to_be_visible()


def test_a_model_is_stood_up_placed_found_from_the_map_and_deleted(page, report, tmp_path):
    choose(page, town.write_register(tmp_path / "town.gpkg"))
    page.get_by_role("button", name="Import and classify").click()
    page.wait_for_url("**layer=*")
    y_up(raised(rotate(PLANS["court"], 2), 20)).export(tmp_path / "school.glb")
    choose(page, tmp_path / "school.glb")
    page.get_by_label("Up axis").select_option("z")
    expect(page.get_by_role("dialog")).to_contain_text("31 m high")
    page.get_by_role("button", name="Add to library").click()
    panel = page.get_by_role("complementary", name="Selected model")
    panel.get_by_role("button", name="Up axis").click()
    page.get_by_role("dialog").get_by_label("Up axis").select_option("y")
    page.get_by_role("button", name="Stand it up").click()
    expect(panel).to_contain_text("20 m high")

    panel.get_by_role("button", name="Give it a location").click()
    page.get_by_role("combobox", name="Search by id").fill("Koulu")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Latitude")).not_to_have_value("")
    page.get_by_role("region", name="Map to place it on").click()
    page.get_by_role("button", name="Save").click()
    expect(panel.get_by_role("link", name="Koulu")).to_be_visible()

    panel.get_by_role("link", name="Show it on the map").click()
    box = drawn_map(page).bounding_box()
    drawn_map(page).press("Escape")
    expect(panel).to_be_hidden()
    drawn_map(page).click(position={"x": box["width"] / 2, "y": box["height"] / 2})
    panel.get_by_role("link", name="Koulu").click()
    building = page.get_by_role("complementary", name="Selected building")
    expect(building.get_by_role("link", name="school")).to_be_visible()
    building.get_by_role("link", name="Find similar in 3D").click()
    expect(first_match(page)).to_have_text(re.compile("Cloister|school"))
    page.get_by_role("button", name="Add to library").click()
    page.get_by_role("link", name="In the library").click()
    expect(page.get_by_role("status")).to_have_text("8 models")

    for left in (7, 6):
        cards(page).first.click()
        panel.get_by_role("button", name="Delete").click()
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(cards(page)).to_have_count(left)
