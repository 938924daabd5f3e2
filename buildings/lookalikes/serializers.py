from typing import Any

import numpy as np
import shapely
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework_gis.fields import GeometryField

from buildings.building_serializers import BuildingSerializer
from buildings.lookalikes.search import SAME_SIZE_AREA_RATIO
from buildings.models import Building, Layer
from buildings.serializers import SelectionSerializer, parse_polygon
from core.rest import Strict

DEFAULT_MATCHES, MAX_MATCHES = 20, 500
MAX_CORNERS = 2000
MAX_SPAN_DEGREES = 2
MIN_SQUARE_DEGREES = 1e-12  # About 100 cm².
OVERLAY_DECIMALS = 3


class LookalikeSearchSerializer(Strict, SelectionSerializer):
    """Give `building` or `outline`. The filters narrow what is searched."""

    layer = serializers.PrimaryKeyRelatedField(
        queryset=Layer.objects.live().defer("flaws"),
        pk_field=serializers.IntegerField(),
        error_messages={"does_not_exist": "There is no such layer. It may have been deleted."},
        help_text="The layer to search.",
    )
    building = serializers.PrimaryKeyRelatedField(
        queryset=Building.objects.filter(layer__deleted=False),
        pk_field=serializers.IntegerField(),
        required=False,
        error_messages={"does_not_exist": "There is no such building. Choose another."},
        help_text="Of this layer or of another.",
    )
    outline = serializers.CharField(required=False, help_text="A polygon as WKT, in WGS 84.")
    same_size = serializers.BooleanField(
        default=True, help_text=f"Only areas within a factor of {SAME_SIZE_AREA_RATIO} of its own."
    )
    count = serializers.IntegerField(default=DEFAULT_MATCHES, min_value=1, max_value=MAX_MATCHES)

    def validate_outline(self, text: str) -> shapely.Geometry:
        if text.count(",") > MAX_CORNERS:
            raise serializers.ValidationError(f"Use {MAX_CORNERS:,} corners at most.")
        outline = parse_polygon(text)
        if not outline.is_valid or outline.area < MIN_SQUARE_DEGREES:
            raise serializers.ValidationError(
                "The outline crosses itself, or encloses nothing. Draw it again."
            )
        if np.ptp(shapely.get_coordinates(outline), axis=0).max() > MAX_SPAN_DEGREES:
            raise serializers.ValidationError(
                f"The outline spans over {MAX_SPAN_DEGREES}°. Zoom in, and draw it again."
            )
        return outline.buffer(0)  # Without empty parts and holes, which WKT allows.

    def validate(self, order: dict[str, Any]) -> dict[str, Any]:
        if ("building" in order) == ("outline" in order):
            raise serializers.ValidationError("Give either a building or an outline.")
        return order


@extend_schema_field(
    serializers.ListField(
        child=serializers.ListField(child=serializers.ListField(child=serializers.FloatField()))
    )
)
class OverlayField(serializers.ReadOnlyField):
    def to_representation(self, outline: shapely.Geometry) -> list[Any]:
        rings = shapely.get_rings(shapely.get_parts(outline))
        return [shapely.get_coordinates(ring).round(OVERLAY_DECIMALS).tolist() for ring in rings]


class OutlinedBuildingSerializer(BuildingSerializer):
    geometry = GeometryField(read_only=True)

    class Meta(BuildingSerializer.Meta):
        fields = read_only_fields = [*BuildingSerializer.Meta.fields, "geometry"]


class LookalikeSerializer(serializers.Serializer):
    building = OutlinedBuildingSerializer()
    likeness = serializers.FloatField(help_text="From 0 to 1, which is the same shape.")
    overlay = OverlayField(help_text="Its rings, scaled, turned and mirrored onto the query's.")


class LookalikesSerializer(serializers.Serializer):
    building = OutlinedBuildingSerializer(allow_null=True, help_text="The query, if it is one.")
    area_m2 = serializers.FloatField(help_text="The query's.")
    overlay = OverlayField(help_text="The query's rings, round its centroid and with an area of 1.")
    matches = LookalikeSerializer(many=True, help_text="The likest first.")
