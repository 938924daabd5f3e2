"""The parameters of a request for features."""

import math
from typing import Any

from rest_framework import serializers

from buildings.ogc.systems import CRS84, Box
from core.rest import Strict

DEFAULT_LIMIT, MAX_LIMIT = 1000, 5000
MAX_ID = 2**63 - 1
QUERYABLES = (
    *("source_id", "use", "use_source", "use_type", "use_type_source", "shape", "shape_source"),
)


def _text(help_text: str, **options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, help_text=help_text, **options)


def _whole(help_text: str, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(help_text=help_text, **options)


class FeatureQuery(Strict):
    crs = _text("One of the collection's `crs`, for the outlines.", default=CRS84)
    f = serializers.ChoiceField(["json", "geojson"], required=False, help_text="Changes nothing.")
    token = _text("A read-only token.")


class FeaturesQuery(FeatureQuery):
    limit = _whole("The most features on a page.", min_value=1, default=DEFAULT_LIMIT)
    after = _whole("Start after this id.", min_value=0, max_value=MAX_ID, default=0)
    offset = _whole("Skip so many. Slower than `after`.", min_value=0, max_value=2**31, default=0)
    bbox = _text("Only what touches this box: its lower corner, then its upper one.")
    datetime = _text("Buildings have no time, so all match.")

    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            **super().get_fields(),
            "bbox-crs": _text("One of the collection's `crs`, for `bbox`.", default=CRS84),
            **{name: _text(f"Only those with this `{name}`.") for name in QUERYABLES},
        }

    def validate_limit(self, limit: int) -> int:
        return min(limit, MAX_LIMIT)

    def validate_bbox(self, text: str) -> Box:
        try:
            numbers = [float(part) for part in text.split(",")]
        except ValueError:
            numbers = []
        if len(numbers) not in (4, 6) or not all(map(math.isfinite, numbers)):
            raise serializers.ValidationError("Give four numbers, or six with heights.")
        upper = len(numbers) // 2
        return numbers[0], numbers[1], numbers[upper], numbers[upper + 1]

    def validate_datetime(self, text: str) -> str:
        for end in text.split("/", 1):
            if end not in ("", ".."):
                serializers.DateTimeField().run_validation(end)
        return text
