"""Comparisons, as the API takes and gives them."""

from typing import Any

from django.db.models import Count
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from buildings.models import Layer
from buildings.serializers import AreaSerializer, bounds_field, text_field, validate_crs
from core.rest import Strict
from core.serializers import CompleteUploadField
from imagery.changes.cases import Tolerances
from imagery.models import Collection
from imagery.review.models import Case, Comparison

HEIGHT_UNITS = [(unit, unit) for unit in ("m", "cm", "ft")]
LEAST_TOLERANCE = 0.01


class UploadIdField(CompleteUploadField):
    """Checks the upload, but gives its id, which can be stored."""

    def to_internal_value(self, data: Any) -> Any:
        return str(super().to_internal_value(data).pk)

    def to_representation(self, value: Any) -> Any:
        return value


def _layer_field(**options: Any) -> serializers.PrimaryKeyRelatedField:
    return serializers.PrimaryKeyRelatedField(
        queryset=Layer.objects.live().filter(holds=Layer.Holds.BUILDINGS),
        pk_field=serializers.IntegerField(),
        error_messages={"does_not_exist": "No layer of buildings has the id {pk_value}."},
        **options,
    )


class LeftOutValuesSerializer(Strict):
    column = serializers.CharField(trim_whitespace=False)
    values = serializers.ListField(child=serializers.CharField(), min_length=1)


class ComparisonOptionsSerializer(Strict):
    min_area_m2 = serializers.FloatField(
        default=Tolerances.area_m2,
        min_value=LEAST_TOLERANCE,
        help_text="The least that counts as a building, or as gained or lost by one.",
    )
    min_width_m = serializers.FloatField(
        default=Tolerances.width_m,
        min_value=LEAST_TOLERANCE,
        help_text="A narrower strip along a wall is no change.",
    )
    leave_out_below_m2 = serializers.FloatField(default=0, min_value=0)
    leave_out_area = text_field(help_text="A polygon: WKT, in WGS 84.")
    leave_out_values = LeftOutValuesSerializer(
        many=True, required=False, help_text="Buildings that no imagery can show."
    )
    surface = serializers.ListField(
        child=UploadIdField(), required=False, help_text="An nDSM or, with `terrain`, a DSM."
    )
    terrain = serializers.ListField(child=UploadIdField(), required=False, help_text="A DTM.")
    height_crs = text_field(validators=[validate_crs], help_text="If the files state none.")
    height_unit = serializers.ChoiceField(
        HEIGHT_UNITS, required=False, help_text="By default, the files' own."
    )
    heights_are_older = serializers.BooleanField(
        default=False, help_text="Whether they were measured before the imagery was taken."
    )

    def validate_leave_out_area(self, text: str) -> str:
        return AreaSerializer().validate_area(text)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("terrain") and not attrs.get("surface"):
            raise serializers.ValidationError("A terrain model needs a surface model too.")
        return attrs


class NewComparisonSerializer(Strict):
    """Give `detections`, or a `collection` in which to detect them."""

    register = _layer_field(help_text="Footprints, or an earlier detection.")
    detections = _layer_field(required=False, help_text="Roofs, detected here or imported.")
    collection = serializers.PrimaryKeyRelatedField(
        queryset=Collection.objects.defer("mosaic"),
        pk_field=serializers.IntegerField(),
        required=False,
        help_text="Imagery. Beside imported `detections`, it says what ground was seen.",
    )
    detector = text_field(help_text="A detector's id. By default, the one in use.")
    name = text_field(max_length=200)
    options = ComparisonOptionsSerializer(default=lambda: _default_options())

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs.keys() & {"detections", "collection"}:
            raise serializers.ValidationError("Give the detections, or a collection of imagery.")
        if attrs.keys() >= {"detections", "detector"}:
            raise serializers.ValidationError("Give a detector only if it is to detect.")
        if attrs.get("detections") == attrs["register"]:
            raise serializers.ValidationError("A layer cannot be compared with itself.")
        return attrs


def _default_options() -> dict[str, Any]:
    return dict(ComparisonOptionsSerializer().run_validation({}))


class FindingsSerializer(serializers.Serializer):
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="By `change`.")
    east_m = serializers.FloatField(help_text="From a usual footprint to its roof.")
    north_m = serializers.FloatField()
    overhang_m = serializers.FloatField(help_text="How far a usual roof reaches beyond its walls.")
    least_m2 = serializers.FloatField(help_text="The smallest change that counted.")
    bounds = bounds_field()
    carried = serializers.IntegerField(help_text="How many cases came with an earlier decision.")


class TallySerializer(serializers.Serializer):
    change = serializers.ChoiceField(Case.Kind.choices)
    state = serializers.ChoiceField(Case.State.choices)
    count = serializers.IntegerField()


class OffsetArrowSerializer(serializers.Serializer):
    lng = serializers.FloatField()
    lat = serializers.FloatField()
    east_m = serializers.FloatField(help_text="From the footprints here to their roofs.")
    north_m = serializers.FloatField()


class ComparisonChoiceSerializer(serializers.Serializer):
    register = serializers.IntegerField(required=False, help_text="Only those of this layer.")
    deleted = serializers.BooleanField(default=False, help_text="List the deleted ones instead.")


class ComparisonSerializer(Strict, serializers.ModelSerializer):
    state = serializers.ChoiceField(Comparison.State.choices, read_only=True)
    error = serializers.SerializerMethodField()
    options = ComparisonOptionsSerializer(read_only=True)
    findings = FindingsSerializer(read_only=True, allow_null=True)
    tally = serializers.SerializerMethodField()

    class Meta:
        model = Comparison
        read_only_fields = [
            *("id", "register", "detections", "collection", "date", "model_version", "options"),
            *("job", "state", "error", "findings", "tally", "revision", "created"),
        ]
        fields = ["name", "deleted", *read_only_fields]

    def get_error(self, comparison: Comparison) -> str:
        """Why it failed. Retrying its job goes on from there."""
        has_failed = comparison.state == Comparison.State.FAILED
        return (comparison.job.error or "It was cancelled.") if has_failed else ""

    @extend_schema_field(TallySerializer(many=True))
    def get_tally(self, comparison: Comparison) -> list[Any]:
        return list(comparison.cases.values("change", "state").annotate(count=Count("*")))
