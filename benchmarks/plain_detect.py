"""The baseline: detectron2's stock Mask R-CNN R50-FPN, run as a competent user would run it.

It reads overlapping windows at the wanted resolution, lets detectron2 resize nothing, and keeps
each building from the window that holds its centre. The weights are untrained, which costs the
same while the network makes the stock 1,000 proposals and 100 detections a window. It works on a
sample of the windows, and prints how many seconds the rest would add, and those two counts.
"""

import sys
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import mean, median

import detectron2
import geopandas as gpd
import numpy as np
import rasterio
import shapely
import torch
from affine import Affine
from detectron2.config import CfgNode, get_cfg
from detectron2.engine import DefaultPredictor
from detectron2.structures import Instances
from rasterio.enums import Resampling
from rasterio.features import shapes
from rasterio.windows import Window

# About the pixels of the stock 800 x 1333, with a margin that holds half a house.
WINDOW_PX, MARGIN_PX = 1024, 32
STRIDE_PX = WINDOW_PX - 2 * MARGIN_PX


def stock_config() -> CfgNode:
    """From its file, since detectron2's `model_zoo` imports pkg_resources, which is gone."""
    config, zoo = get_cfg(), Path(detectron2.__path__[0], "model_zoo", "configs")
    config.merge_from_file(str(zoo / "COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_3x.yaml"))
    return config


def stock_predictor() -> DefaultPredictor:
    config = stock_config()
    config.MODEL.DEVICE, config.MODEL.WEIGHTS = "cpu", ""
    config.MODEL.ROI_HEADS.NUM_CLASSES = 1
    config.INPUT.MIN_SIZE_TEST = 0  # No resizing.
    # Untrained, it amplifies its input until boxes leave the window and cost no further work.
    config.MODEL.PIXEL_STD = [1000.0] * 3
    torch.manual_seed(0)
    return DefaultPredictor(config)


def outlines(found: Instances, transform: Affine) -> Iterator[tuple[shapely.Geometry, float]]:
    for box, mask, score in zip(found.pred_boxes, found.pred_masks, found.scores, strict=True):
        left, top, right, bottom = box.int().tolist()
        crop = mask[top : bottom + 1, left : right + 1].numpy()
        centre = (left + right) / 2, (top + bottom) / 2
        if crop.any() and all(MARGIN_PX <= each < WINDOW_PX - MARGIN_PX for each in centre):
            placed = transform @ Affine.translation(left, top)
            parts = (part for part, _ in shapes(crop.view(np.uint8), crop, transform=placed))
            largest = max(map(shapely.geometry.shape, parts), key=shapely.area)
            yield largest.simplify(transform.a), float(score)


def main(image: str, output: str, reduction: float, sample_size: int) -> None:
    predictor, proposals, detections = stock_predictor(), [], []
    predictor.model.proposal_generator.register_forward_hook(
        lambda _module, _inputs, made: proposals.append(len(made[0][0]))
    )
    buildings: list[tuple[shapely.Geometry, float]] = []
    seconds = []
    with rasterio.open(image) as source:
        width, height = source.width / reduction, source.height / reduction
        starts = (np.arange(0, max(side - WINDOW_PX, 1), STRIDE_PX) for side in (width, height))
        for left, top in list(product(*starts))[:sample_size]:
            began = time.perf_counter()
            window = Window(*(reduction * each for each in (left, top, WINDOW_PX, WINDOW_PX)))
            shape = WINDOW_PX, WINDOW_PX
            bgr = source.read(
                (3, 2, 1), out_shape=shape, window=window, resampling=Resampling.average
            )
            found = predictor(np.dstack(bgr))["instances"]
            buildings += outlines(found, source.window_transform(window) @ Affine.scale(reduction))
            detections.append(len(found))
            seconds.append(time.perf_counter() - began)
        gpd.GeoDataFrame(buildings, columns=["geometry", "score"], crs=source.crs).to_file(output)
    rest = width * height / STRIDE_PX**2 - len(seconds)
    print(rest * median(seconds), mean(proposals), mean(detections))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]), int(sys.argv[4]))
