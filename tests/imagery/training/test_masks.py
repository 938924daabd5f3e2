from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
import shapely

from core.crs import WGS84, parse_crs, reproject
from core.models import Job
from imagery.training import masks
from tests import town
from tests.imagery import blocks

SURE_M2 = blocks.SURE * blocks.OUTLINES[0].area


@pytest.fixture
def imagery(collect, orthophoto):
    return {"collection": int(collect(orthophoto).split("/")[-2])}


def in_degrees(outlines):
    return reproject(np.array(outlines), parse_crs(str(town.CRS)), WGS84)


def marked_m2(job):
    with rasterio.open(Path(Job.objects.get(pk=job["id"]).output.path)) as file:
        return (file.read(1) == 1).sum() * file.res[0] ** 2


def test_the_detector_in_use_gives_a_mask_of_the_imagery_or_an_area(
    api, finish, imagery, put_in_use
):
    version = put_in_use()
    assert [(d["id"], d["in_use"]) for d in api.get("/api/detectors/").data] == [
        (f"versions/{version.pk}", True),
        ("shipped", False),
    ]
    assert marked_m2(finish(api.post("/api/masks/", imagery))) == pytest.approx(SURE_M2, rel=0.05)
    area = {"area": in_degrees([blocks.OUTLINES[1].buffer(5)])[0].wkt}
    one = marked_m2(finish(api.post("/api/masks/", imagery | area)))
    assert one == pytest.approx(blocks.OUTLINES[1].area, rel=0.1)


def test_a_detector_that_needs_other_bands_is_refused_at_once(api, imagery, put_in_use):
    put_in_use(inputs=["nir", "red", "green"])
    detection = api.post(f"/api/collections/{imagery['collection']}/detect/")
    for response in (detection, api.post("/api/masks/", imagery)):
        assert "needs a near-infrared band" in response.data["detail"]


@pytest.mark.django_db(transaction=True)
def test_drawn_patches_train_the_pixels_whose_preview_lies_on_the_roofs(
    api, finish, imagery, monkeypatch
):
    lawns = [shapely.affinity.translate(outline, 0, -18) for outline in blocks.OUTLINES[:4]]
    roofs, lawns = (shapely.to_wkt(in_degrees(each), 8) for each in (blocks.OUTLINES[:4], lawns))
    patches = {"building_patches": [*roofs], "other_patches": [*lawns], "train": {"minutes": 0.01}}
    [id] = api.post("/api/training-sets/", imagery | patches).data["runs"]
    finish()
    run = api.get(f"/api/training-runs/{id}/").data
    assert (run["job"]["error"], run["method"], run["report"]) == ("", "pixels", None)

    order = imagery | {"detector": run["detector"]}
    address = f"/api/mask-previews/{api.post('/api/mask-previews/', order).data['id']}/"
    assert [api.get(address).data[key] for key in ("picture", "bounds")] == [None, None]
    finish()
    preview = api.get(address).data
    png = np.frombuffer(api.get(preview["picture"]).content, np.uint8)
    tinted = cv2.imdecode(png, cv2.IMREAD_UNCHANGED)[..., 3] > 0
    west, south, east, north = preview["bounds"]
    x, y = shapely.get_coordinates(shapely.centroid(in_degrees(blocks.OUTLINES))).T
    rows, columns = np.array([(north - y) / (north - south), (x - west) / (east - west)])
    assert tinted[(rows * len(tinted)).astype(int), (columns * tinted.shape[1]).astype(int)].all()
    assert tinted.mean() < 0.25

    monkeypatch.setattr(masks, "MAX_PREVIEW_KM2", 0.01)
    assert "Zoom in" in api.post("/api/mask-previews/", order).data["detail"]
