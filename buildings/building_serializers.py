"""One building and its history, as the API gives them."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework_gis.fields import GeometryField

from buildings import attributes
from buildings.models import Building, Change
from buildings.serializers import ClassificationSerializer
from buildings.shape.model import SHAPES as SHAPE_ORDER

MAX_SAFE_INTEGER = 2**53  # Beyond it, a JSON number loses digits in most clients.


class ChangeSerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True, read_only=True)
    building_name = serializers.CharField(source="building", allow_null=True, read_only=True)

    class Meta:
        model = Change
        fields = read_only_fields = [
            "id",
            "time",
            "user",
            "action",
            "building",
            "before",
            "after",
            "building_name",
            "building_count",
            "undone_count",
            "note",
            "imagery_date",
            "model_version",
        ]


class BuildingSerializer(serializers.ModelSerializer):
    use = serializers.CharField(read_only=True, help_text="Empty until the layer is classified.")
    use_source = serializers.CharField(read_only=True)
    use_type = serializers.CharField(read_only=True, help_text="A finer type of that use.")
    use_type_source = serializers.CharField(read_only=True)
    shape = serializers.CharField(read_only=True)
    shape_source = serializers.CharField(read_only=True)
    confidence = serializers.CharField(read_only=True)

    class Meta:
        model = Building
        fields = read_only_fields = [
            *("id", "layer", "source_id", "name", "address", "floors", "area_m2", "courtyards"),
            *("use", "use_source", "confidence", "p_residential", "shape", "shape_confidence"),
            *("use_type", "use_type_source", "shape_source", "detection_confidence"),
            *("height_m", "retired", "flagged"),
        ]


class AttributeSerializer(serializers.Serializer):
    name = serializers.CharField()
    value = serializers.JSONField()


class BuildingDetailSerializer(BuildingSerializer):
    recorded_type = serializers.CharField(read_only=True)
    corrected_type = serializers.CharField(read_only=True)
    made_here = serializers.BooleanField(read_only=True, help_text="It has no official id yet.")
    geometry = GeometryField(read_only=True)
    proposed_outline = GeometryField(read_only=True, allow_null=True)
    classification = ClassificationSerializer(read_only=True, allow_null=True)
    shape_probabilities = serializers.SerializerMethodField()
    attributes = serializers.SerializerMethodField()

    class Meta(BuildingSerializer.Meta):
        fields = read_only_fields = [
            *BuildingSerializer.Meta.fields,
            *("recorded_use", "recorded_type", "corrected_use", "corrected_type"),
            *("corrected_shape", "predicted_shape", "shape_probabilities", "classification"),
            *("reasons", "geometry", "proposed_outline", "made_here", "attributes"),
        ]

    def get_shape_probabilities(self, building: Building) -> dict[str, float]:
        return dict(zip(SHAPE_ORDER, building.shape_probabilities or (), strict=False))

    @extend_schema_field(AttributeSerializer(many=True))
    def get_attributes(self, building: Building) -> list[dict[str, Any]]:
        """The source's columns that have a value, in the source's order."""
        names = attributes.read_schema(building.layer.schema).names
        values = ((name, building.attributes.get(name)) for name in names)
        return [
            {"name": name, "value": _exact(value)} for name, value in values if value is not None
        ]


def _exact(value: Any) -> Any:
    return str(value) if isinstance(value, int) and abs(value) >= MAX_SAFE_INTEGER else value
