"""Mask R-CNN, put together from detectron2's parts.

It differs from the stock one in two ways. Unknown pixels cost nothing. And its pyramid also maps
the roofs, which teaches it from every pixel, gives each mask a first draft, and finds halls.
"""

from collections.abc import Sequence

import numpy as np
import torch
from detectron2.config import CfgNode, get_cfg
from detectron2.layers import ShapeSpec
from detectron2.modeling import StandardROIHeads
from detectron2.structures import Boxes, ImageList, Instances
from detectron2.utils.events import EventStorage
from torch import Tensor, nn
from torch.nn import functional

from imagery.detection.examples import UNKNOWN, Labels
from imagery.detection.fast.chips import targets
from imagery.detection.fast.loss import map_loss
from imagery.detection.maskrcnn.backbones import ResNetPyramid, UNetPyramid
from imagery.detection.maskrcnn.presets import PRESETS, Design, Preset
from imagery.detection.maskrcnn.proposals import Proposer
from imagery.detection.maskrcnn.truths import Truth
from imagery.detection.schedule import DEVICE, halved
from imagery.rasters.grid import Pixels

BOTTOM_UP = "backbone.bottom_up."
"""How the names of the layers under the pyramid begin."""
REGIONS_PER_CHIP = 32
MASKS_PER_CHIP = 6
MASK_PIXELS = 28
MASK_MARGIN_SHARE = 0.12
"""A mask reaches this far beyond each side of its box, so a tight box clips no roof."""
MAPS_WEIGHT = 2
MIN_SCORE = 0.05
PIXELS_PER_BUILDING = 400
"""At the densest."""


class MaskRCNN(nn.Module):
    def __init__(self, design: Design, bands: tuple[str, ...]) -> None:
        super().__init__()
        self.design, self.preset = design, PRESETS[design.preset]
        self.backbone = (ResNetPyramid if design.depth else UNetPyramid)(design, bands)
        shapes = {
            f"p{level}": ShapeSpec(channels=self.preset.width, stride=2**level)
            for level, _ in enumerate(self.preset.anchors, 2)
        }
        config = _config(self.preset, list(shapes))
        self.proposal_generator = Proposer(config, shapes)
        self.roi_heads = StandardROIHeads(config, shapes)
        self.roi_heads.mask_on = False  # `_mask_logits` runs its mask head.

    def loss(self, pixels: Pixels, labels: Sequence[Labels]) -> Tensor:
        """The sum of all stages' losses on a batch of square chips."""
        truths = [Truth.of(chip) for chip in labels]
        with halved():
            images, features = self._look(pixels)
        with EventStorage():  # detectron2 insists on logging.
            proposals, losses = self.proposal_generator(images, features, truths)
            known = [
                found[~truth.is_unknown(found.proposal_boxes.tensor)]
                for found, truth in zip(proposals, truths, strict=True)
            ]
            regions, box_losses = self.roi_heads(
                images, features, known, [truth.buildings for truth in truths]
            )
        losses |= box_losses
        losses["masks"] = self._mask_loss(features, regions, truths)
        wanted_maps = np.stack([targets(chip) for chip in labels])
        return sum(losses.values()) + MAPS_WEIGHT * map_loss(features["maps"], wanted_maps)

    @torch.inference_mode()
    def detect(self, pixels: Pixels) -> tuple[Instances, Tensor]:
        """Buildings, the surest first, and the probabilities of roof and core.

        The picture's sides are multiples of 32. Each of the `pred_masks` fills its box.
        """
        images, features = self._look(pixels[None])
        proposals, _ = self.proposal_generator(images, features)
        (found,), _ = self.roi_heads(images, features, proposals)
        found.pred_boxes = _widened(found.pred_boxes)
        found.pred_masks = self._mask_logits(features, [found.pred_boxes]).sigmoid()
        return found.to("cpu"), features["maps"][0].sigmoid().cpu()

    def _look(self, pixels: Pixels) -> tuple[ImageList, dict[str, Tensor]]:
        image = torch.from_numpy(pixels).to(DEVICE).permute(0, 3, 1, 2) / 255
        features = {name: each.float().contiguous() for name, each in self.backbone(image).items()}
        return ImageList(image, [pixels.shape[1:3]] * len(pixels)), features

    def _mask_logits(self, features: dict[str, Tensor], boxes: list[Boxes]) -> Tensor:
        heads = self.roi_heads
        pooled = heads.mask_pooler([features[name] for name in heads.mask_in_features], boxes)
        drafts = map(_crops, features["maps"][:, 0], boxes, strict=True)
        return heads.mask_head.layers(pooled)[:, 0] + torch.cat(list(drafts))

    def _mask_loss(
        self, features: dict[str, Tensor], regions: list[Instances], truths: list[Truth]
    ) -> Tensor:
        regions = [each[each.gt_classes == 0][:MASKS_PER_CHIP] for each in regions]
        boxes = [_widened(each.proposal_boxes) for each in regions]
        with halved():
            logits = self._mask_logits(features, boxes)
        if not len(logits):
            return logits.sum()
        labels = torch.cat(
            [
                _crops(truth.labels.float(), each, "nearest")
                for truth, each in zip(truths, boxes, strict=True)
            ]
        )
        own = torch.cat([each.gt_labels for each in regions if len(each)])[:, None, None]
        return functional.binary_cross_entropy_with_logits(
            logits, (labels == own).float(), (labels != UNKNOWN).float()
        )


def _widened(boxes: Boxes) -> Boxes:
    near, far = boxes.tensor.split(2, dim=1)
    margins = (far - near) * MASK_MARGIN_SHARE
    return Boxes(torch.cat([near - margins, far + margins], dim=1))


def _crops(plane: Tensor, boxes: Boxes, mode: str = "bilinear") -> Tensor:
    """What each box holds of a plane, at the size of a mask."""
    corners = boxes.tensor.reshape(-1, 2, 2) / boxes.tensor.new_tensor(plane.shape[::-1]) * 2 - 1
    shares = (torch.arange(MASK_PIXELS, device=plane.device) + 0.5) / MASK_PIXELS
    x, y = torch.lerp(corners[:, 0, :, None], corners[:, 1, :, None], shares).unbind(1)
    grid = torch.stack(torch.broadcast_tensors(x[:, None, :], y[:, :, None]), dim=-1)
    crops = functional.grid_sample(
        plane[None, None], grid.flatten(0, 1)[None], mode, "border", align_corners=False
    )
    return crops.reshape(-1, MASK_PIXELS, MASK_PIXELS)


def _config(preset: Preset, levels: list[str]) -> CfgNode:
    config = get_cfg()
    model = config.MODEL
    model.MASK_ON = True
    model.ANCHOR_GENERATOR.SIZES = preset.anchors
    model.RPN.update(IN_FEATURES=levels, IOU_THRESHOLDS=[0.3, 0.6], BATCH_SIZE_PER_IMAGE=128)
    model.ROI_HEADS.update(
        # detectron2 would pool from the next level only for boxes that are nearly a chip's size.
        IN_FEATURES=levels[:1],
        NUM_CLASSES=1,
        BATCH_SIZE_PER_IMAGE=REGIONS_PER_CHIP,
        POSITIVE_FRACTION=0.5,
        SCORE_THRESH_TEST=MIN_SCORE,
    )
    model.ROI_BOX_HEAD.update(
        NAME="FastRCNNConvFCHead",
        NUM_FC=2,
        FC_DIM=preset.box_width,
        POOLER_RESOLUTION=7,
        POOLER_SAMPLING_RATIO=1,
    )
    model.ROI_MASK_HEAD.update(
        NUM_CONV=preset.mask_layers,
        CONV_DIM=preset.mask_width,
        POOLER_RESOLUTION=MASK_PIXELS // 2,
        POOLER_SAMPLING_RATIO=1,
    )
    config.TEST.DETECTIONS_PER_IMAGE = preset.window_pixels**2 // PIXELS_PER_BUILDING
    return config
