from typing import Any

import shapely
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from buildings.formats.write import FORMATS
from buildings.models import Classification, Layer
from buildings.palette import CONFIDENCES, SHAPES, USES
from buildings.selection import STATUSES
from buildings.surroundings.contents import WANTED
from buildings.surroundings.serializers import MeaningsSerializer
from core.crs import parse_crs
from core.errors import EavesError
from core.rest import Strict
from core.serializers import CompleteUploadField

CONTENTS = [(holds, holds) for holds in WANTED]


def text_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, **options)


def _texts(**options: Any) -> serializers.ListField:
    child = serializers.CharField(allow_blank=True, trim_whitespace=False)
    return serializers.ListField(child=child, required=False, **options)


def _some_of(classes: dict[str, Any]) -> serializers.ListField:
    child = serializers.ChoiceField(list(classes))
    return serializers.ListField(child=child, required=False, help_text="Only these classes.")


def bounds_field(**options: Any) -> serializers.ListField:
    help_text = "West, south, east and north, in degrees."
    return serializers.ListField(
        child=serializers.FloatField(), read_only=True, help_text=help_text, **options
    )


def validate_crs(text: str) -> None:
    try:
        parse_crs(text)
    except EavesError as error:
        raise serializers.ValidationError(str(error)) from error


def parse_polygon(text: str) -> shapely.Geometry:
    """A polygon from WKT in WGS 84. It may be invalid."""
    area = shapely.from_wkt(text, on_invalid="ignore") if "CURVE" not in text.upper() else None
    if not isinstance(area, shapely.Polygon | shapely.MultiPolygon) or area.is_empty:
        raise serializers.ValidationError("Give a polygon as WKT.")
    if not (abs(shapely.get_coordinates(area)) <= (180, 90)).all():
        raise serializers.ValidationError("Give the polygon in degrees, longitude first.")
    return shapely.force_2d(area)


class AreaSerializer(serializers.Serializer):
    area = text_field(help_text="Only what touches this polygon: WKT, in WGS 84.")

    def validate_area(self, text: str) -> str:
        return str(shapely.make_valid(parse_polygon(text)).wkt) if text else ""


class SelectionSerializer(AreaSerializer):
    use = _some_of(USES)
    shape = _some_of(SHAPES)
    confidence = _some_of(CONFIDENCES)
    id = serializers.ListField(
        child=serializers.IntegerField(min_value=1),
        required=False,
        max_length=1000,
        help_text="Only the buildings with these ids.",
    )
    status = serializers.ChoiceField(
        list(STATUSES), required=False, help_text="By default `standing`: all but the retired."
    )
    search = text_field(max_length=200, help_text="Part of an id, or words of a name or address.")
    min_confidence = serializers.FloatField(
        required=False,
        min_value=0,
        max_value=1,
        help_text="The least `detection_confidence`, in a detection layer. By default, its own.",
    )


class ExportSerializer(Strict, SelectionSerializer):
    format = serializers.ChoiceField(list(FORMATS), default="gpkg")
    crs = text_field(validators=[validate_crs], help_text="By default, the source's.")


class ReadOptionsSerializer(Strict):
    layer = text_field(trim_whitespace=False, help_text="The layer, in a file that has several.")
    crs = text_field(
        validators=[validate_crs], help_text="If the file states none, or a wrong one."
    )
    encoding = text_field(help_text="The text encoding, such as cp1250.")


class ColumnsSerializer(Strict):
    id = text_field(trim_whitespace=False, help_text="The column of the official id.")
    name = text_field(trim_whitespace=False)
    address = _texts(help_text="The columns of the address, in order.")
    floors = text_field(trim_whitespace=False)
    use = text_field(trim_whitespace=False)
    residential = _texts(help_text="The values of `use` that mean residential.")
    unknown = _texts(help_text="The values of `use` that record nothing.")


class SurroundingsSerializer(Strict):
    context = serializers.PrimaryKeyRelatedField(  # type: ignore[assignment]
        queryset=Layer.objects.live().filter(holds=Layer.Holds.BUILDINGS, feature_count__gt=0),
        pk_field=serializers.IntegerField(),
        required=False,
        allow_null=True,
        help_text="The extract to take roads, POIs and land use from. Null means none.",
    )
    night_light = CompleteUploadField(required=False, allow_null=True, help_text="A GeoTIFF.")

    def validate_context(self, layer: Layer | None) -> int | None:
        return layer.pk if layer else None

    def validate_night_light(self, upload: Any) -> str | None:
        return str(upload.pk) if upload else None


class ReadingSerializer(Strict):
    upload = CompleteUploadField()
    options = ReadOptionsSerializer(required=False)
    holds = serializers.ChoiceField(
        CONTENTS, required=False, help_text="By default, what the file evidently holds."
    )


class ImportSerializer(ReadingSerializer, SurroundingsSerializer):
    """With no `context`, the layer takes an extract on the same ground, if there is one."""

    holds = serializers.ChoiceField(
        Layer.Holds.choices, required=False, help_text="By default, what the file evidently holds."
    )
    name = text_field(max_length=200)
    attribution = text_field(max_length=1000)
    columns = ColumnsSerializer(required=False)
    meanings = MeaningsSerializer(required=False)


class FlawSerializer(serializers.Serializer):
    id = serializers.CharField()
    reason = serializers.CharField()
    skipped = serializers.BooleanField(help_text="Whether it was left out, and not repaired.")


class ValueCountSerializer(serializers.Serializer):
    value = serializers.CharField()
    count = serializers.IntegerField()


class SourceColumnSerializer(serializers.Serializer):
    name = serializers.CharField()
    distinct = serializers.IntegerField()
    values = ValueCountSerializer(many=True, help_text="The commonest first.")
    categories = serializers.DictField(
        child=serializers.CharField(), help_text="The plain category of each value that names one."
    )


class PreviewSerializer(serializers.Serializer):
    name = serializers.CharField()
    holds = serializers.ChoiceField(CONTENTS)
    format = serializers.CharField()
    layer = serializers.CharField()
    layers = serializers.ListField(child=serializers.CharField())
    encoding = serializers.CharField()
    crs_name = serializers.CharField()
    transformation = serializers.CharField(help_text="The datum shift, if there is one.")
    attribution = serializers.CharField()
    building_count = serializers.IntegerField(help_text="Of whatever the file holds.")
    feature_count = serializers.IntegerField()
    bounds = bounds_field()
    outlines = serializers.JSONField(help_text="A sample, as a GeoJSON geometry collection.")
    flaw_count = serializers.IntegerField()
    flaws = FlawSerializer(many=True)
    source_columns = SourceColumnSerializer(many=True)
    columns = ColumnsSerializer(help_text="What the columns evidently mean.")
    meanings = MeaningsSerializer(allow_null=True, help_text="The same, for POIs and the like.")
    categories = serializers.DictField(
        child=serializers.CharField(), help_text="The plain categories, with their labels."
    )
    district_columns = serializers.DictField(
        child=serializers.CharField(),
        help_text="What would be a district's `name` and `population`.",
    )
    context = serializers.IntegerField(allow_null=True, help_text="An extract on the same ground.")  # type: ignore[assignment]
    edition_of = serializers.IntegerField(
        allow_null=True, help_text="The layer that the file is evidently a newer edition of."
    )


class ClassificationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Classification
        fields = read_only_fields = ["shape_version", "use_version", "use_basis", "created"]


class DetectionSerializer(serializers.Serializer):
    collection = serializers.IntegerField(
        source="collection_id", allow_null=True, help_text="Null once it has been deleted."
    )
    date = serializers.DateField(allow_null=True, help_text="When the imagery was taken.")
    detector = serializers.CharField(help_text="Its id.")
    version = serializers.CharField(help_text="The detector's version.")
    min_confidence = serializers.FloatField(source="layer.min_confidence")
    job = serializers.IntegerField(source="job_id")
    complete = serializers.BooleanField(help_text="If not, retrying the job finds the rest.")


class LayerSerializer(serializers.ModelSerializer):
    bounds = serializers.SerializerMethodField()
    file = serializers.CharField(source="upload.name", read_only=True, allow_null=True)
    edition = serializers.CharField(
        read_only=True, allow_null=True, help_text="The file that last updated it."
    )
    detection = DetectionSerializer(read_only=True, allow_null=True)
    night_light = serializers.CharField(source="night_light.name", read_only=True, allow_null=True)
    columns = ColumnsSerializer(read_only=True)
    classification = ClassificationSerializer(read_only=True, allow_null=True)
    credits = serializers.CharField(read_only=True)
    flaw_count = serializers.IntegerField(read_only=True)

    class Meta:
        model = Layer
        read_only_fields = [
            *("id", "file", "format", "crs_name", "columns", "credits", "bounds", "flaw_count"),
            *("building_count", "feature_count", "context", "night_light", "classification"),
            *("holds", "surroundings", "detection", "edition", "revision", "created"),
        ]
        fields = ["name", "attribution", "deleted", *read_only_fields]

    @extend_schema_field(bounds_field())
    def get_bounds(self, layer: Layer) -> tuple[float, ...]:
        return layer.extent.extent


class SummarySerializer(serializers.Serializer):
    """A legend is counted under the other legends' filters, so a hidden class keeps its count."""

    total = serializers.IntegerField(help_text="How many buildings match the whole filter.")
    use = serializers.DictField(child=serializers.IntegerField())
    shape = serializers.DictField(child=serializers.IntegerField())
    confidence = serializers.DictField(child=serializers.IntegerField())
