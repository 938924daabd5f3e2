"""From an upload, through detection, comparison and review, to an updated register and its export.

In Chromium, against a real server, workers and database.
"""

import re
import shutil
from collections import Counter

import numpy as np
import pyogrio.raw
import shapely
from playwright.sync_api import expect

from tests import scenes, town
from tests.frontend.steps import button, choose, download, drawn_map, save

ROOFS_FROM_REGISTER_M = (1.5, -1.5)
HOUSE_M2 = 200
CORNERS = ".marker-icon:not(.marker-icon-middle)"


def write_register(path, truth):
    """It lacks two detached houses, and has three on open ground. Returns the two that it lacks."""
    ground = shapely.box(*shapely.total_bounds(truth)).buffer(-5, join_style="mitre")
    crowded = shapely.distance(truth[:, None], truth) < 3
    fits = shapely.contains(ground, truth) & (crowded.sum(axis=1) == 1)
    missing = np.argsort(np.where(fits, abs(shapely.area(truth) - HOUSE_M2), np.inf))[:2]
    gone, free = [], ground.difference(shapely.union_all(truth))
    for _ in range(3):
        middle = shapely.get_point(shapely.maximum_inscribed_circle(free), 0)
        gone.append(middle.buffer(5, cap_style="square"))
        free = free.difference(gone[-1])
    walls = shapely.simplify([*np.delete(truth, missing), *gone], 0.4)
    ids = [*(f"B{index}" for index in range(len(truth) - 2)), "GONE-1", "GONE-2", "HIDDEN"]
    pyogrio.raw.write(
        path,
        shapely.to_wkb(shapely.transform(walls, lambda xy: xy - ROOFS_FROM_REGISTER_M)),
        [np.array(ids, object)],
        ["id"],
        geometry_type="Unknown",
        crs=str(scenes.CRS),
    )
    return truth[missing]


class Desk:
    def __init__(self, page):
        self.page = page
        self.panel = page.get_by_role("complementary", name="Under review")
        self.status = page.get_by_role("status")

    def look(self):
        """Waits until the case on show may be decided, and gives its id."""
        expect(button(self.page, "Skip")).to_have_attribute("aria-disabled", "false")
        return int(re.search(r"case=(\d+)", self.page.url)[1])

    def press(self, key, answered):
        case = self.look()
        self.page.keyboard.press(key)
        expect(self.status).to_contain_text(f"{answered} answered")
        return case

    def narrow(self, field, text, to):
        """Filters the queue down to two cases of one kind."""
        with self.page.expect_response("**/next/"):
            self.page.get_by_label(field).fill(text)
        self.page.get_by_label(field).blur()
        expect(self.status).to_contain_text(" 2 left")
        self.look()
        expect(self.panel.get_by_role("heading", level=2)).to_contain_text(to)


def upload(page, folder):
    """A register, and two flights over it."""
    flight = folder / "suburb_2024-05-31.tif"
    missing = write_register(folder / "register.gpkg", scenes.write_scene(flight))
    for sheet, name in (
        (shutil.copy(flight, folder / "old_2021-05-31.tif"), "Old"),
        (flight, "Suburb"),
    ):
        choose(page, sheet)
        page.get_by_label("Collection name").fill(name)
        button(page, "Upload").click()
        expect(page.get_by_role("article", name=name, exact=True)).to_contain_text("Resolution")
    choose(page, folder / "register.gpkg")
    page.get_by_label("Official id").select_option("id")
    button(page, "Import and classify").click()
    expect(page.get_by_role("status")).to_contain_text("buildings")
    return missing


def decide_elsewhere(page, case, note):
    """As a colleague does: with no word to this page."""
    token = next(each["value"] for each in page.context.cookies() if each["name"] == "eaves_csrf")
    order = {"data": {"verdict": "visit", "note": note}, "headers": {"X-CSRFToken": token}}
    assert page.request.post(f"/api/cases/{case}/decide/", **order).ok


def draw_by_keyboard(page):
    """A rectangle, whose first corner is the middle of the map."""
    page.keyboard.press("e")
    expect(page.get_by_role("region", name="Outline")).to_have_attribute("aria-busy", "false")
    expect(drawn_map(page)).to_be_focused()
    page.keyboard.press("d")
    page.keyboard.press("Space")
    for arrow in ("Right", "Down", "Left", "Up"):
        page.keyboard.press(f"Shift+Arrow{arrow}")
        page.keyboard.press("Space")
    expect(button(page, "Done")).to_have_attribute("aria-disabled", "false")


def drag_a_corner_beside_a_neighbours(page):
    theirs = page.locator(".leaflet-outlines-pane path[stroke='#ffffff']").evaluate_all(
        """(paths) => paths.flatMap((path) => path.getAttribute("d").slice(1, -1).split("L")
            .map((pair) => new DOMPoint(...pair.split(" ")).matrixTransform(path.getScreenCTM()))
            .map(({ x, y }) => [x, y]))"""
    )
    boxes = [handle.bounding_box() for handle in page.locator(CORNERS).all()]
    own = shapely.multipoints([(box["x"] + 6, box["y"] + 6) for box in boxes])
    line = shapely.shortest_line(own, shapely.multipoints(np.array(theirs, float)))
    start, end = shapely.get_coordinates(line)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end + 3, steps=2)
    page.mouse.up()


def reject_at_once(page, count):
    button(page, f"Decide {count} at once").click()
    page.get_by_role("radio", name="Reject").check()
    page.get_by_role("button", name=f"Reject {count} case").click()
    expect(page.get_by_role("heading", name="Every case is decided")).to_be_visible()


def test_from_an_upload_through_review_to_an_updated_register_and_its_export(page, tmp_path):
    missing = upload(page, tmp_path)
    before, register, _ = town.read(tmp_path / "register.gpkg")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Changes on the ground").click()
    button(page, "Compare with the register").click()
    expect(page.get_by_label("What is on the ground")).to_contain_text("Suburb")
    button(page, "Compare").click()
    findings = page.get_by_role("complementary", name="Findings")
    expect(findings).to_contain_text("changes to review")
    total = int(findings.inner_text().split()[0])  # With the detector's own mistakes.
    expect(findings).to_contain_text(re.compile(r"Roofs typically lie 2(\.\d)?\sm south-east of"))

    findings.get_by_role("link", name="Start reviewing").click()
    desk = Desk(page)
    earlier = page.get_by_role("region", name="Earlier imagery")
    expect(earlier).to_be_visible()
    first = desk.look()
    page.keyboard.down("r")
    expect(desk.status).to_have_text(f"1 answered, {total - 1} left")
    assert desk.look() != first
    page.keyboard.down("r")  # Still held, so it repeats.
    page.keyboard.up("r")
    page.keyboard.press("u")
    expect(desk.status).to_have_text(f"0 answered, {total} left")
    assert desk.look() == first

    page.get_by_text("More filters").click()
    desk.narrow("Address or id", "GONE", to="Demolished")
    decide_elsewhere(page, desk.look(), "Ask the owner")
    page.keyboard.press("a")
    expect(desk.panel.get_by_role("region", name="Decision")).to_contain_text("Ask the owner")
    expect(button(page, "Next")).to_have_attribute("aria-disabled", "false")
    expect(button(page, "Reject")).to_have_attribute("aria-disabled", "true")
    button(desk.panel, "Take back").click()
    desk.press("w", answered=1)
    desk.look()
    page.keyboard.press("n")
    page.keyboard.type("A lawn now\n")
    desk.press("a", answered=2)
    desk.panel.get_by_role("link", name=f"Review {total - 2} other cases").click()

    button(page, "Show only New").click()
    desk.narrow("Least size", str(0.7 * shapely.area(missing).min()), to="New")
    page.keyboard.press("b")
    expect(earlier).to_be_hidden()
    draw_by_keyboard(page)
    drag_a_corner_beside_a_neighbours(page)
    button(page, "Done").click()
    expect(desk.panel).to_contain_text("Your outline is saved with your decision")
    desk.press("a", answered=3)
    desk.press("a", answered=4)

    rest = total - 4
    desk.panel.get_by_role("link", name=f"Review {rest} other").click()
    reject_at_once(page, rest)
    button(page, f"Undo for {rest}").click()
    expect(desk.status).to_have_text(f"4 answered, {rest} left")
    reject_at_once(page, rest)

    button(page, "Hand over").click()
    rows, _, _ = town.read(save(page, button(page.get_by_role("dialog"), "Download"), tmp_path))
    assert Counter(row["action"] for row in rows) == {
        "created": 2,
        "demolished": 1,
        "wrong_entry": 1,
    }
    assert {row["source_id"] for row in rows if row["action"] != "created"} == {"GONE-1", "GONE-2"}
    assert [row["note"] for row in rows if row["action"] == "demolished"] == ["A lawn now"]

    page.goto("/?layer=1")
    rows, outlines, _ = town.read(download(page, tmp_path))
    kept = {row["id"] for row in before} - {"GONE-1", "GONE-2"}
    is_new = np.array([row["source_id"] not in kept for row in rows])
    assert (len(rows), is_new.sum()) == (len(kept) + 2, 2)
    drawn, found = sorted(outlines[is_new], key=shapely.area)
    assert shapely.get_num_coordinates(drawn) == 5
    corners = shapely.extract_unique_points
    assert shapely.distance(corners(drawn), corners(register)).min() < 0.001  # It snapped.
    walls = shapely.transform(missing, lambda xy: xy - ROOFS_FROM_REGISTER_M)
    assert shapely.intersects(walls, drawn).any()
    shared = shapely.area(shapely.intersection(walls, found))
    assert (shared / shapely.area(shapely.union(walls, found))).max() > 0.75
