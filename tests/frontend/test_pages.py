"""The pages in Chromium, against a real server, workers and database."""

import json
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests import town
from tests.frontend.steps import choose, download, drawn_map

STOCKMANN = "19,60.168330,24.942200"


def import_and_wait(page, count):
    page.get_by_role("button", name="Import and classify").click()
    expect(page.get_by_role("region", name="Jobs")).to_contain_text(f"Classified {count} buildings")
    expect(page.get_by_role("status")).to_have_text(f"{count} buildings")


@pytest.fixture(scope="module")
def city(window, helsinki):
    """Helsinki, uploaded on the empty first page: its map's address, and what the socket said."""
    heard = []
    with window.new_page() as page:
        page.on(
            "websocket",
            lambda socket: socket.on("framereceived", lambda text: heard.append(json.loads(text))),
        )
        page.goto("/")
        expect(page.get_by_role("heading", name="Start with your buildings")).to_be_visible()
        page.get_by_label("Choose files").set_input_files(helsinki)
        expect(page.get_by_text("Lands at 60.172° N, 24.944° E")).to_be_visible()
        import_and_wait(page, 446)
    return "/?layer=1", heard


def test_upload_an_extract_watch_the_job_click_a_building_and_download(page, city, tmp_path):
    address, heard = city
    steps = {(job["kind"], job["message"]) for job in heard if job["state"] == "running"}
    assert ("import_layer", "Storing 446 buildings") in steps

    page.goto(f"{address}&at={STOCKMANN}")
    drawn_map(page).click()
    panel = page.get_by_role("complementary", name="Selected building")
    expect(panel.get_by_role("heading", level=2)).to_have_text("Stockmann")
    expect(panel.get_by_role("img", name="The outline")).to_be_visible()
    expect(panel.get_by_role("region", name="Use")).to_contain_text(
        "The file says building = retail"
    )
    expect(panel.get_by_role("region", name="Use")).to_contain_text("commercial recorded")
    expect(panel.get_by_role("list", name="The model's reasons")).to_contain_text("It holds a")
    expect(panel.get_by_role("region", name="Shape")).to_contain_text("Predicted")
    counts = [int(text) for text in page.locator(".legend data").all_inner_texts()]

    path = download(page, tmp_path)
    rows, geometry, crs = town.read(path)
    assert (path.name, len(rows), crs) == ("helsinki.gpkg", 446, "EPSG:4326")
    uses = [row["use"] for row in rows]
    assert counts == [uses.count("residential"), uses.count("non_residential")]
    (index,) = [i for i, row in enumerate(rows) if row["name"] == "Stockmann"]
    assert geometry[index].centroid.coords[0] == pytest.approx((24.9422, 60.1683), abs=0.0005)
    assert (rows[index]["source_id"], rows[index]["use_source"]) == ("way/122595241", "recorded")
    assert all(row["shape"] and 0 <= row["p_residential"] <= 1 for row in rows)
    with closing(sqlite3.connect(path)) as file:
        (style,) = file.execute("SELECT styleQML FROM layer_styles WHERE useAsDefault").fetchone()
    assert 'attr="use"' in style


def test_the_legend_filters_the_map_and_the_download_and_the_link_keeps_it(page, city, tmp_path):
    page.goto(f"{city[0]}&at={STOCKMANN}")
    drawn_map(page)
    with page.expect_response(lambda response: ".mvt?" in response.url and "use=" in response.url):
        page.get_by_role("checkbox", name="Non-residential").uncheck()
    page.get_by_role("radio", name="Shape").check()
    page.reload()
    expect(page.get_by_role("radio", name="Shape")).to_be_checked()
    expect(page.get_by_role("status")).to_contain_text("of 446")
    drawn_map(page).click()
    assert "building=" not in page.url  # Stockmann is a shop, so it is no longer there to click.

    rows, _, _ = town.read(download(page, tmp_path))
    assert {row["use"] for row in rows} == {"residential"}
    expect(page.get_by_role("status")).to_have_text(f"{len(rows)} of 446 buildings")


def test_a_drawn_area_downloads(page, city, tmp_path):
    page.goto(f"{city[0]}&at={STOCKMANN}")
    map = drawn_map(page)
    page.get_by_role("button", name="Draw area").click()
    box = map.bounding_box()
    for x, y in [(-30, -30), (30, -30), (0, 30), (-30, -30)]:
        map.click(position={"x": box["width"] / 2 + x, "y": box["height"] / 2 + y})
    expect(page.get_by_role("status")).to_have_text("1 of 446 buildings, in the drawn area")
    assert [row["name"] for row in town.read(download(page, tmp_path))[0]] == ["Stockmann"]


def test_search_and_selection_work_by_keyboard(page, city):
    page.goto(city[0])
    page.get_by_role("combobox", name="Search").fill("aleksanterinkatu 52")
    page.keyboard.press("Enter")
    heading = page.get_by_role("heading", name="Stockmann")
    expect(heading).to_be_visible()
    page.wait_for_url("**at=18*")
    drawn_map(page).press("Escape")
    expect(heading).to_be_hidden()
    page.goto(f"{city[0]}&at={STOCKMANN}")
    drawn_map(page).press("Enter")
    expect(heading).to_be_visible()


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_loose_shapefile_with_no_crs_is_asked_about_and_takes_the_context(page, city, tmp_path):
    town.write_register(tmp_path / "register.shp", crs=None)
    choose(page, *tmp_path.iterdir())
    page.get_by_role("textbox", name="Coordinate system").fill("EPSG:3067")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_label("Roads, POIs and land use from")).to_have_value("1")
    page.get_by_label("Official id").select_option("ref")
    page.get_by_label("Address", exact=True).select_option("street")
    page.get_by_label("Number of floors").select_option("storeys")
    page.get_by_label("Recorded use").select_option("kind")
    page.get_by_role("button", name="Import and classify").click()
    expect(page.get_by_role("alert")).to_contain_text("Mark at least one")
    page.get_by_label("Meaning of home").select_option("residential")
    page.get_by_label("Attribution").fill("<i>Our town</i>")
    import_and_wait(page, 5)

    page.get_by_role("combobox", name="Search").fill("002")
    page.get_by_role("option", name="Depot").click()
    panel = page.get_by_role("complementary", name="Selected building")
    expect(panel.get_by_role("heading", level=2)).to_have_text("<b>Depot</b>")
    expect(panel).to_contain_text("The file says kind = works")
    expect(drawn_map(page)).to_contain_text("<i>Our town</i>; © OpenStreetMap")


def test_a_damaged_file_is_refused_plainly(page, helsinki, tmp_path):
    cut = tmp_path / "cut.osm.pbf"
    cut.write_bytes(helsinki.read_bytes()[:100_000])
    choose(page, cut)
    expect(page.get_by_role("alert")).to_contain_text("cut.osm.pbf is not a complete")
    expect(page.get_by_role("button", name="Import and classify")).to_be_disabled()


def test_a_job_is_cancelled_and_retried_and_a_layer_deleted_and_restored(page, city, server):
    page.goto("/data/")
    layer = page.get_by_role("article", name="Helsinki")
    layer.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(layer).to_be_hidden()
    page.get_by_role("button", name="Restore").click()
    layer.get_by_role("button", name="History").click()
    expect(page.get_by_role("dialog")).to_contain_text("Restored")
    page.keyboard.press("Escape")

    with server.jobs_paused():
        layer.get_by_role("button", name="Classify again").click()
        page.get_by_role("dialog").get_by_role("button", name="Classify").click()
        job = page.get_by_role("region", name="Jobs").get_by_role("listitem").first
        job.get_by_role("button", name="Cancel").click()
        job.get_by_role("button", name="Retry").click()
    expect(job).to_contain_text("Classified 446 buildings")


def test_the_api_reference_needs_no_internet(page):
    page.goto("/api/docs/")
    page.get_by_placeholder("Filter by tag").fill("layers")
    expect(page.get_by_text("/api/layers/{id}/export/")).to_be_visible()


def test_the_header_fits_a_narrow_window(page):
    page.goto("/library/")
    header = page.get_by_role("banner")
    for width in (320, 390, 700, 960):
        page.set_viewport_size({"width": width, "height": 700})
        expect(header.get_by_role("link", name="Models")).to_be_in_viewport(ratio=1)
        expect(header).to_have_js_property("scrollWidth", width)
