import math
from base64 import b64encode
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework_gis.fields import GeometryField

from buildings.models import Building
from buildings.serializers import bounds_field, text_field, validate_crs
from core.models import Job
from core.rest import Strict
from core.serializers import CompleteUploadField
from retrieval import locations
from retrieval.descriptors import pictures
from retrieval.descriptors.description import RANKINGS
from retrieval.entries import distinct_tags
from retrieval.locations import MAX_HEIGHT_M, MIN_HEIGHT_M
from retrieval.meshes.read import SUFFIXES
from retrieval.models import AXES, MAX_TAGS, MAX_TEXT_LENGTH, TOPOLOGIES, Entry, Location, Query
from retrieval.selection import ENTRIES, SORTS
from retrieval.vectors import TOP, VIEWS

MAX_MATCHES = 100
MAX_UPLOADS = 10_000
QUERY_STATES = [(state, state) for state in ("reading", "ready", "failed")]


class NumberField(serializers.FloatField):
    def __init__(self, low: float, high: float, **options: Any) -> None:
        super().__init__(min_value=low, max_value=high, **options)

    def to_internal_value(self, data: Any) -> float:
        if math.isnan(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class TagsField(serializers.ListField):
    child = serializers.CharField(max_length=MAX_TEXT_LENGTH, allow_blank=True)

    def __init__(self) -> None:
        super().__init__(required=False, max_length=MAX_TAGS)

    def to_internal_value(self, data: Any) -> list[str]:
        return distinct_tags(super().to_internal_value(data))


def _building(**options: Any) -> serializers.PrimaryKeyRelatedField:
    live = Building.objects.filter(layer__deleted=False).select_related("layer")
    return serializers.PrimaryKeyRelatedField(
        queryset=live.defer("layer__flaws"), pk_field=serializers.IntegerField(), **options
    )


def _height(help_text: str) -> NumberField:
    return NumberField(
        MIN_HEIGHT_M, MAX_HEIGHT_M, required=False, allow_null=True, help_text=help_text
    )


def _uploads(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=CompleteUploadField(), allow_empty=False, max_length=MAX_UPLOADS, **options
    )


# What is asked for


class ClassesSerializer(serializers.Serializer):
    top = serializers.ListField(child=serializers.ChoiceField(TOPOLOGIES), required=False)
    side = serializers.ListField(child=serializers.ChoiceField(TOPOLOGIES), required=False)


class GallerySerializer(ClassesSerializer):
    search = text_field(max_length=200, help_text="In the name, tags, period, licence or file.")
    tag = text_field()
    building = _building(required=False, help_text="Only the models that stand on it.")
    sort = serializers.ChoiceField(list(SORTS), default="newest")


class RankingSerializer(ClassesSerializer):
    by = serializers.ChoiceField(RANKINGS, default=RANKINGS[0])
    limit = serializers.IntegerField(min_value=1, max_value=MAX_MATCHES, default=24)


class QueryRankingSerializer(RankingSerializer):
    view = serializers.ChoiceField(list(VIEWS), default=TOP, help_text="What a picture shows.")


class ModelReadingSerializer(Strict):
    up = serializers.ChoiceField(
        AXES, required=False, allow_blank=True, help_text="By default, the evident axis."
    )
    crs = text_field(validators=[validate_crs], help_text="For map coordinates that state none.")


class NewModelsSerializer(ModelReadingSerializer):
    uploads = _uploads(help_text="3D files, their side files, zips, and CSV files of details.")
    tags = TagsField()
    period = text_field(max_length=MAX_TEXT_LENGTH)
    licence = text_field(max_length=MAX_TEXT_LENGTH)


class NewFootprintSerializer(Strict):
    building = _building()
    height_m = _height("By default, what is recorded of the building.")


class NewQuerySerializer(ModelReadingSerializer, NewFootprintSerializer):
    """Give `uploads`, perhaps with `up` and `crs`, or a `building`, perhaps with `height_m`."""

    uploads = _uploads(required=False, help_text="3D files and their side files, or one picture.")
    building = _building(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {key: value for key, value in attrs.items() if value}
        own = {"uploads", "up", "crs"} if "uploads" in given else {"building", "height_m"}
        if not (given.keys() & {"uploads", "building"} and given.keys() <= own):
            raise serializers.ValidationError(str(self.__doc__))
        return given


class SheetSerializer(Strict):
    upload = CompleteUploadField(help_text="A CSV file.")


class UprightSerializer(Strict):
    up = serializers.ChoiceField(AXES, help_text="The original file's axis that points up.")


class KeepSerializer(Strict):
    model = serializers.IntegerField(required=False, help_text="By default, the query's first.")


class NewLocationSerializer(Strict):
    longitude = NumberField(-180, 180)
    latitude = NumberField(-90, 90)
    heading = NumberField(-360, 360, default=0, help_text="In degrees clockwise from north.")
    height_m = _height("Scales the model. It is required unless the model is `in_metres`.")


# What is given


class LocationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Location
        fields = read_only_fields = ["longitude", "latitude", "heading", "height_m"]


class LocationDetailSerializer(LocationSerializer):
    outline = GeometryField(read_only=True)
    solid = GeometryField(read_only=True, help_text="Simplified triangles, with Z in metres.")

    class Meta(LocationSerializer.Meta):
        fields = [*LocationSerializer.Meta.fields, "outline", "solid"]


class SilhouetteSerializer(serializers.Serializer):
    label = serializers.ChoiceField(TOPOLOGIES)  # type: ignore[assignment]
    silhouette = serializers.CharField(help_text="The address of a PNG, black on clear.")


class EntrySerializer(Strict, serializers.ModelSerializer):
    tags = TagsField()
    views = serializers.SerializerMethodField()
    thumbnail = serializers.SerializerMethodField()
    glb = serializers.SerializerMethodField()
    original = serializers.SerializerMethodField()
    location = LocationSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Entry
        read_only_fields = [
            *("id", "file", "part", "created", "in_library", "top", "side", "views", "side_view"),
            *("thumbnail", "glb", "original", "up", "in_metres", "plate_removed", "needs_crs"),
            *("triangles", "size", "height_basis", "location"),
        ]
        fields = ["name", "tags", "period", "licence", *read_only_fields]

    @extend_schema_field(SilhouetteSerializer(many=True))
    def get_views(self, entry: Entry) -> list[dict[str, str]]:
        """The top, then four sides."""
        return [
            {"label": label, "silhouette": _address(entry, f"silhouettes/{view}")}
            for view, label in enumerate(entry.labels)
        ]

    def get_thumbnail(self, entry: Entry) -> str:
        return _address(entry, "thumbnail")

    def get_glb(self, entry: Entry) -> str:
        """A light copy to show: upright, without its plate, and Y-up."""
        return _address(entry, "glb")

    def get_original(self, entry: Entry) -> str | None:
        """A model that was extruded from a footprint has none."""
        return f"/api/library/{entry.pk}/original/" if entry.upload_id else None


class FootprintSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")
    layer = serializers.IntegerField(source="layer_id")
    layer_name = serializers.CharField(source="layer.name")


class EntryDetailSerializer(EntrySerializer):
    footprint = serializers.SerializerMethodField()

    class Meta(EntrySerializer.Meta):
        fields = [*EntrySerializer.Meta.fields, "footprint"]

    @extend_schema_field(FootprintSerializer(allow_null=True))
    def get_footprint(self, entry: Entry) -> dict[str, Any] | None:
        """The building of the map that it stands on."""
        building = hasattr(entry, "location") and locations.footprint_under(entry.location)
        return FootprintSerializer(building).data if building else None


class MatchSerializer(serializers.Serializer):
    model = EntrySerializer()
    distance = serializers.FloatField()
    view = serializers.IntegerField(allow_null=True, help_text="The view that a picture matched.")


class OmissionSerializer(serializers.Serializer):
    name = serializers.CharField()
    reason = serializers.CharField()


class QuerySerializer(serializers.ModelSerializer):
    state = serializers.SerializerMethodField()
    error = serializers.CharField(source="job.error", default="", read_only=True)
    models = serializers.SerializerMethodField()
    skipped = OmissionSerializer(many=True, read_only=True)
    picture = serializers.SerializerMethodField()
    expires = serializers.DateTimeField(read_only=True)

    class Meta:
        model = Query
        fields = ["id", "state", "error", "models", "more", "skipped", "picture", "expires"]
        read_only_fields = ["more"]

    @extend_schema_field(serializers.ChoiceField(QUERY_STATES))
    def get_state(self, query: Query) -> str:
        if not query.job or query.job.state == Job.State.SUCCEEDED:
            return "ready"
        return "reading" if query.job.state in Job.ACTIVE else "failed"

    @extend_schema_field(EntrySerializer(many=True))
    def get_models(self, query: Query) -> Any:
        """The first few in its files."""
        return EntrySerializer(ENTRIES.filter(query=query).order_by("id"), many=True).data

    @extend_schema_field(SilhouetteSerializer(allow_null=True))
    def get_picture(self, query: Query) -> dict[str, str] | None:
        address = f"data:image/png;base64,{b64encode(query.silhouette).decode()}"
        return {"label": query.label, "silhouette": address} if query.label else None


class ReportSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    known = serializers.IntegerField(help_text="Those that were in the library already.")
    detailed = serializers.IntegerField(help_text="Those that a CSV row was applied to.")
    without_crs = serializers.IntegerField(help_text="Those that a CRS would put on the map.")
    models = serializers.ListField(child=serializers.IntegerField(), help_text="The first 100.")
    skipped = OmissionSerializer(many=True, help_text="Files and buildings that were not read.")
    unmatched = OmissionSerializer(many=True, help_text="CSV rows that were not used in full.")


class TagCountSerializer(serializers.Serializer):
    tag = serializers.CharField()
    count = serializers.IntegerField()


class LibrarySummarySerializer(serializers.Serializer):
    count = serializers.IntegerField()
    tags = TagCountSerializer(many=True, help_text="The commonest.")
    located = serializers.IntegerField(help_text="How many are on the map.")
    bounds = bounds_field(allow_null=True)
    tiles = serializers.SerializerMethodField()
    model_suffixes = serializers.SerializerMethodField()
    picture_suffixes = serializers.SerializerMethodField()

    def get_tiles(self, summary: dict[str, Any]) -> str:
        """The address of the map's tiles, with `{z}/{x}/{y}`. It changes when a location does."""
        revision = f"{summary['located']}-{summary['latest']}"
        return f"/api/library/tiles/{{z}}/{{x}}/{{y}}.mvt?revision={revision}"

    def get_model_suffixes(self, summary: object) -> list[str]:
        return list(SUFFIXES)

    def get_picture_suffixes(self, summary: object) -> list[str]:
        return list(pictures.SUFFIXES)


def _address(entry: Entry, what: str) -> str:
    return f"/api/library/{entry.pk}/{what}/?revision={entry.stamp}"
