"""What a user does on the pages, whatever the data."""

import re

import numpy as np
import shapely
from playwright.sync_api import expect
from pyproj import Transformer

from tests import scenes


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def choose(page, *files):
    page.goto("/data/")
    page.get_by_label("Choose files").set_input_files(files)


def drawn_map(page):
    map = page.get_by_role("region", name="Map", exact=True)
    expect(map).to_have_attribute("aria-busy", "false")
    return map


def on_screen(page, outlines):
    """Where the scene's outlines are on the map, by the view in the page's address."""
    view = re.search(r"at=([^&]+)", page.url)[1].split("%2C")
    zoom, latitude, longitude = map(float, view)
    centre = Transformer.from_crs(4326, 3857).transform(latitude, longitude)
    scale = 256 * 2**zoom / (2 * np.pi * 6_378_137)
    box = drawn_map(page).bounding_box()
    project = Transformer.from_crs(scenes.CRS, 3857, always_xy=True).transform
    return shapely.transform(
        shapely.transform(outlines, project, interleaved=False),
        lambda xy: (xy - centre) * (scale, -scale) + (box["width"] / 2, box["height"] / 2),
    )


def save(page, clicked, folder):
    with page.expect_download() as arriving:
        clicked.click()
    arriving.value.save_as(path := folder / arriving.value.suggested_filename)
    return path


def download(page, folder):
    page.get_by_role("button", name="Download").click()
    return save(page, page.get_by_role("dialog").get_by_role("button", name="Download"), folder)
