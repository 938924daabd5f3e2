import re
import shutil

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright
from shapely.affinity import translate

from buildings.models import Feature
from eaves.paths import ROOT
from imagery.handover import views
from imagery.handover.frames import Frame
from imagery.models import Collection
from tests.imagery import blocks
from tests.imagery.handover.conftest import geos, on_globe, plot

ROOF = blocks.OUTLINES[22]


@pytest.fixture
def flown(collect, orthophoto):
    def flown(date):
        address = collect(orthophoto, date=date, name=f"Flight {date[:4]}", attribution="Air Ltd")
        return Collection.objects.get(pk=address.split("/")[-2])

    return flown


def points(path):
    return np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", path), float)


def test_a_sheet_shows_the_outline_on_its_roof_with_the_facts(
    admin_client, layer, flown, compared, case_in
):
    street = geos(*on_globe(plot(0, -50).exterior))
    Feature.objects.create(
        layer=layer, geometry=street, key="highway", name="Katu", role="street", min_zoom=0
    )
    layer.context = layer
    layer.save()
    flown("2020-05-01")
    note = "<script>x</script>"
    walls = translate(ROOF, -3, 2)
    case = case_in(
        compared(flown("2024-05-31")), "new", None, walls, (3, -2), verdict="visit", note=note
    )
    page = admin_client.get(f"/print/cases/{case.pk}/").text
    for words in (
        *("New building?", "Near Alku", "Katu", "216 m²", "&lt;script&gt;x", "3.6 m onto"),
        *("Earlier: Flight 2020, 1 May 2020", "City of Test; Air Ltd", f"{case.point.y:.6f}"),
        *("385", "EPSG:3067"),
    ):
        assert words in page
    assert not re.search(r"<style|style=|<script(?![^>]* src=)| on\w+=", page)

    earlier, now = re.findall(r'<image href="([^"]+)" width="([\d.]+)"', page)
    assert admin_client.get(earlier[0])["Content-Type"] == "image/jpeg"
    grey = cv2.imdecode(np.frombuffer(admin_client.get(now[0]).content, "u1"), cv2.IMREAD_GRAYSCALE)
    drawn = points(re.findall(r'class="sheet-proposed" d="([^"]+Z)"', page)[1])
    drawn = shapely.Polygon(drawn * grey.shape[1] / float(now[1]))
    rows, columns = np.indices(grey.shape)
    inside, near = (shapely.contains_xy(each, columns, rows) for each in (drawn, drawn.buffer(40)))
    bright = near & (grey > (blocks.GROUND + blocks.CLEAR) / 2)
    assert (inside & bright).sum() / (inside | bright).sum() > 0.93


def test_the_site_visits_of_a_comparison_print_in_one_go(
    admin_client, client, compared, case_in, monkeypatch
):
    comparison = compared()
    address = f"/print/comparisons/{comparison.pk}/"
    assert "No case awaits a site visit" in admin_client.get(address).text
    for id in ("001", "002", "003"):
        case = case_in(comparison, "demolished", id, verdict="visit")
    case_in(comparison, "demolished", "004")
    monkeypatch.setattr(views, "SHEETS_AT_ONCE", 2)
    first, last = (admin_client.get(address, {"page": page}).text for page in (1, 2))
    assert sorted(re.findall(r"<dd>(00\d)", first + last)) == ["001", "002", "003"]
    assert "?page=2" in first
    assert "does not hold this imagery" in last
    assert admin_client.get(f"/print/cases/{case.pk}/now.jpg").status_code == 404
    assert client.get(address).status_code == 302

    comparison.register.amend("edited", None, deleted=True)
    assert admin_client.get(f"/print/cases/{case.pk}/").status_code == 404


def test_a_sheet_is_one_a4_page_however_long_its_texts(admin_client, layer, compared, case_in):
    comparison, wide = compared(), "WWW " * 500
    layer.amend("edited", None, attribution=wide)
    layer.buildings.update(name=wide, address=wide)
    for id, note in (("001", wide), ("002", "")):
        case_in(comparison, "modified", id, plot(0, 0, 15), verdict="visit", note=note)
    html = admin_client.get(f"/print/comparisons/{comparison.pk}/").text
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(html)
        for name in ("base", "handover"):
            page.add_style_tag(path=ROOT / f"frontend/src/styles/{name}.css")
        pdf = page.pdf(prefer_css_page_size=True)
    sizes = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", pdf)
    assert np.array(sizes, float) == pytest.approx(np.array([[595, 842]] * 2), abs=1)


@settings(max_examples=10)
@given(st.floats(2, 900), st.floats(2, 900), st.sampled_from([91, 186]))
def test_any_outline_fits_its_frame_and_the_scale_bar_measures_it(width, depth, paper_mm):
    outline = on_globe(plot(0, 0, width, depth))
    frame = Frame.around(outline, paper_mm, 108)
    corners = points(frame.path(outline))
    assert ((corners > 0) & (corners < (paper_mm, 108))).all()
    metres, bar_mm = frame.scale_bar()
    assert 15 < bar_mm <= 40
    perimeter_m = shapely.LineString(corners).length * metres / bar_mm
    assert perimeter_m == pytest.approx(2 * (width + depth), rel=0.01)
