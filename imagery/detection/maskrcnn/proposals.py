"""Mask R-CNN's first stage, which proposes boxes that may hold a building."""

import warnings
from collections.abc import Sequence

import torch
from detectron2.layers import nms
from detectron2.modeling.proposal_generator import RPN
from detectron2.structures import Boxes, Instances
from torch import Tensor

from imagery.detection.maskrcnn.truths import Truth

PIXELS_PER_CANDIDATE = 64
PIXELS_PER_PROPOSAL = 320
"""Limits by area serve a chip and a window of a dense quarter alike."""
MIN_OBJECTNESS_LOGIT = -1.5
"""When detecting. Open land then costs the later stages nothing."""
IGNORED = -1

# detectron2 lays out its anchors by a call that torch frowns on.
warnings.filterwarnings("ignore", "torch.meshgrid", UserWarning)


class Proposer(RPN):
    def label_and_sample_anchors(
        self, anchors: list[Boxes], truths: Sequence[Truth]
    ) -> tuple[list[Tensor], list[Tensor]]:
        """As detectron2 does, but no anchor on unknown ground is taught as empty."""
        labels, boxes = super().label_and_sample_anchors(anchors, [t.buildings for t in truths])
        corners = Boxes.cat(anchors).tensor
        for chosen, truth in zip(labels, truths, strict=True):
            (empty,) = torch.where(chosen == 0)
            chosen[empty[truth.is_unknown(corners[empty])]] = IGNORED
        return labels, boxes

    @torch.no_grad()
    def predict_proposals(
        self,
        anchors: list[Boxes],
        logits: list[Tensor],
        deltas: list[Tensor],
        sizes: list[tuple[int, int]],
    ) -> list[Instances]:
        """The best over all levels. detectron2 would decode and sort every anchor of each."""
        corners = Boxes.cat(anchors).tensor
        pictures = zip(torch.cat(logits, dim=1), torch.cat(deltas, dim=1), sizes, strict=True)
        return [self._best(corners, *picture) for picture in pictures]

    def _best(
        self, anchors: Tensor, logits: Tensor, deltas: Tensor, size: tuple[int, int]
    ) -> Instances:
        pixels = size[0] * size[1]
        count = pixels // PIXELS_PER_CANDIDATE
        if not self.training:
            count = min(count, int((logits > MIN_OBJECTNESS_LOGIT).sum()))
        logits, best = logits.topk(count)
        boxes = Boxes(self.box2box_transform.apply_deltas(deltas[best], anchors[best]))
        boxes.clip(size)
        found = Instances(size, proposal_boxes=boxes, objectness_logits=logits)[boxes.nonempty(1)]
        kept = nms(found.proposal_boxes.tensor, found.objectness_logits, self.nms_thresh)
        return found[kept[: pixels // PIXELS_PER_PROPOSAL]]
