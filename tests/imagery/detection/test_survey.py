"""Windows and stitching, with a detector that cannot be wrong: each roof has its own colour."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.features import rasterize, shapes
from shapely.affinity import rotate

from core.crs import WGS84, reproject
from core.errors import EavesError
from imagery.detection import stitching
from imagery.detection.evaluation import TILE_CORNER, write_example
from imagery.detection.examples import Example
from imagery.detection.roofs import Roofs
from imagery.detection.scores import tally
from imagery.detection.survey import Detections, Survey
from imagery.rasters.mosaic import open_mosaic

SIDE = 400


@dataclass
class ByColour:
    window_pixels: int = 128
    metres_per_pixel = 0.5
    bands = ("red", "green", "blue")

    def find(self, pixels):
        assert max(pixels.shape) <= self.window_pixels
        regions = shapes(pixels[..., 0].copy(), pixels[..., 1] == 200)
        numbered = [(shape, number) for number, (shape, _) in enumerate(regions, 1)]
        labels = np.zeros(pixels.shape[:2], np.int32)
        if numbered:
            rasterize(numbered, out=labels)
        return Roofs(labels, np.full(len(numbered) + 1, 0.9))


def scene(folder, roofs):
    """A mosaic of these outlines in pixels, and the same outlines in its CRS."""
    labels = np.zeros((SIDE, SIDE), np.int32)
    if roofs:
        rasterize([(roof, number) for number, roof in enumerate(roofs, 1)], out=labels)
    blue = np.broadcast_to(np.linspace(5, 250, SIDE), labels.shape)
    pixels = np.dstack([labels * 7 % 200 + 20, np.where(labels, 200, 60), blue]).astype(np.uint8)
    truth, _ = write_example(Example(pixels, labels, 0.5, "test"), folder / "scene.tif")
    return open_mosaic([folder / "scene.tif"]), truth


def terraces(angle, shift):
    houses = [
        shapely.box(x, y, x + 14, y + 24)
        for x in range(70 + shift, 300, 14)
        for y in range(70 + shift, 300, 60)
    ]
    return [rotate(house, angle, origin=(200, 200)) for house in houses]


@settings(max_examples=12)
@given(st.sampled_from([0, 1, 17, 45, 88]), st.integers(0, 13), st.sampled_from([96, 128, 224]))
def test_touching_houses_are_each_found_once_wherever_the_seams_fall(
    tmp_path_factory, angle, shift, window_pixels
):
    mosaic, truth = scene(tmp_path_factory.mktemp("scene"), terraces(angle, shift))
    traced = Survey(mosaic, ByColour(window_pixels), regular=False).run()
    counts = tally(truth, traced.outlines)
    assert (counts.matched, len(traced)) == (len(truth), len(truth))
    assert counts.pixel_iou == pytest.approx(1)

    regular = Survey(mosaic, ByColour(window_pixels)).run().outlines
    assert tally(truth, regular).f1 == 1
    assert shapely.is_valid(regular).all()
    assert shapely.union_all(regular).area == pytest.approx(shapely.area(regular).sum())


def test_a_hall_across_many_windows_is_one_building_with_its_courtyard(tmp_path):
    hall = shapely.box(20, 30, 380, 350) - shapely.box(120, 130, 300, 260)
    mosaic, (truth,) = scene(tmp_path, [hall])
    found = Survey(mosaic, ByColour()).run()
    (outline,) = found.outlines
    assert (len(outline.exterior.coords), len(outline.interiors)) == (5, 1)
    assert outline.symmetric_difference(truth).area < 0.01 * truth.area
    assert found.confidences.tolist() == [0.9]


def test_windows_may_be_shared_out_in_any_way(tmp_path):
    mosaic, _ = scene(tmp_path, terraces(30, 0))
    survey = Survey(mosaic, ByColour())
    chunks = [survey.search(survey.windows[start::3][::-1]) for start in range(3)]
    pieces = json.loads(json.dumps([piece for _, cut in chunks for piece in cut]))
    shared_out = Detections.together([*(whole for whole, _ in chunks), survey.join(pieces)])
    assert sorted(shapely.to_wkb(shared_out.outlines)) == sorted(
        shapely.to_wkb(survey.run().outlines)
    )


def test_pieces_give_the_same_buildings_in_small_groups(tmp_path, monkeypatch):
    survey = Survey(scene(tmp_path, terraces(30, 0))[0], ByColour())
    _, pieces = survey.search(survey.windows)
    at_once = sorted(shapely.to_wkb(survey.join(pieces).outlines))
    monkeypatch.setattr(stitching, "PIECES_AT_ONCE", 1)
    assert len(list(stitching.in_groups(pieces))) > 1
    assert sorted(shapely.to_wkb(survey.join(pieces).outlines)) == at_once


def test_an_area_gives_whole_buildings_and_only_those_within_it(tmp_path):
    mosaic, truth = scene(tmp_path, terraces(0, 0))
    west, north = TILE_CORNER @ (0, 0)
    area = shapely.box(west + 40, north - 100, west + 96, north)
    survey = Survey(mosaic, ByColour(), reproject(np.array([area]), mosaic.crs, WGS84)[0])
    within = truth[area.contains(shapely.centroid(truth))]
    counts = tally(within, survey.run().outlines)
    assert len(within) < len(truth)
    assert (counts.f1, round(counts.pixel_iou, 2)) == (1, 1)
    assert survey.square_km == pytest.approx(area.area / 1e6, rel=0.01)
    assert survey.estimate_seconds() > 0


@pytest.mark.parametrize("area", [shapely.box(3.1, 45, 3.2, 45.1), shapely.box(-180, -60, -80, 0)])
def test_an_area_off_the_imagery_is_refused(tmp_path, area):
    with pytest.raises(EavesError, match="outside the imagery"):
        Survey(scene(tmp_path, [])[0], ByColour(), area)


def test_open_ground_gives_no_buildings(tmp_path):
    assert len(Survey(scene(tmp_path, [])[0], ByColour()).run()) == 0
