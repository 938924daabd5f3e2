from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from buildings.serializers import AreaSerializer, bounds_field, text_field, validate_crs
from core.rest import Strict
from core.serializers import CompleteUploadField, JobSerializer
from imagery.models import Collection

CRS_HELP = "One CRS for every sheet, if they state none or a wrong one."
BANDS_HELP = "A role for each band, such as `nir,red,green`, if the files' own tags mislead."


class NewCollectionSerializer(Strict):
    """Give `uploads` or, as an administrator, a `folder`."""

    uploads = serializers.ListField(
        child=CompleteUploadField(), required=False, help_text="Sheets, sidecars and zip files."
    )
    folder = text_field(help_text="A folder on the server. It is read in place, and never changed.")
    name = text_field(max_length=200)
    date = serializers.DateField(required=False, allow_null=True, help_text="Or else the files'.")
    attribution = text_field(max_length=1000)
    crs = text_field(validators=[validate_crs], help_text=CRS_HELP)
    bands = text_field(max_length=200, help_text=BANDS_HELP)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs.get("uploads")) == bool(attrs.get("folder")):
            raise serializers.ValidationError("Give either uploads or a folder.")
        return attrs


class ProblemSerializer(serializers.Serializer):
    message = serializers.CharField(help_text="The cause and the remedy, in plain words.")
    option = serializers.CharField(help_text="What to supply, `crs` or `bands`. Else empty.")
    choices = serializers.ListField(child=serializers.CharField())


class LeftOutSerializer(serializers.Serializer):
    name = serializers.CharField()
    reason = serializers.CharField()


class CollectionChoiceSerializer(serializers.Serializer):
    deleted = serializers.BooleanField(default=False, help_text="List the deleted ones instead.")


class CollectionSerializer(Strict, serializers.ModelSerializer):
    """What reading finds is empty or null until it has been found."""

    state = serializers.ChoiceField(Collection.State.choices, read_only=True)
    problem = serializers.SerializerMethodField()
    bounds = serializers.SerializerMethodField()
    tiles = serializers.SerializerMethodField()
    crs = text_field(validators=[validate_crs], help_text=CRS_HELP)
    bands = text_field(max_length=200, help_text=BANDS_HELP)
    band_roles = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="How each band is read."
    )
    left_out = LeftOutSerializer(many=True, read_only=True, help_text="Files that are not used.")
    deleted = serializers.BooleanField(help_text="Set it to false to restore the imagery.")
    kept_until = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="When deleted imagery goes for good."
    )

    class Meta:
        model = Collection
        read_only_fields = [
            *("id", "state", "problem", "job", "folder", "bounds", "sheet_count", "bytes"),
            *("crs_name", "band_roles", "metres_per_pixel", "square_km", "max_zoom", "tiles"),
            *("left_out", "revision", "created", "kept_until"),
        ]
        fields = ["name", "date", "attribution", "crs", "bands", "deleted", *read_only_fields]

    @extend_schema_field(ProblemSerializer(allow_null=True))
    def get_problem(self, collection: Collection) -> dict[str, Any] | None:
        """Why reading failed. To try again, PATCH the option, or POST to `read/`."""
        if collection.state != Collection.State.FAILED:
            return None
        message = collection.job.error or "Reading was cancelled."
        return {"message": message, **(collection.job.question or {"option": "", "choices": []})}

    @extend_schema_field(bounds_field(allow_null=True))
    def get_bounds(self, collection: Collection) -> tuple[float, ...] | None:
        return collection.extent.extent if collection.extent else None

    def get_tiles(self, collection: Collection) -> str | None:
        """The address of its 512 px tiles, with `{z}/{x}/{y}`, once the sheets are known.

        The far zooms are whole when the collection is ready, and the address then changes.
        """
        if collection.max_zoom is None:
            return None
        draft = "" if collection.state == Collection.State.READY else "&draft"
        tile = f"{{z}}/{{x}}/{{y}}?revision={collection.revision}{draft}"
        return f"/api/collections/{collection.pk}/tiles/{tile}"


class ReadingJobSerializer(JobSerializer):
    collection = serializers.IntegerField(source="arguments.collection", read_only=True)

    class Meta(JobSerializer.Meta):
        fields = read_only_fields = [*JobSerializer.Meta.fields, "collection"]


class SurveySerializer(Strict, AreaSerializer):
    detector = text_field(help_text="A detector's id. By default, the one in use.")


class NewDetectionSerializer(SurveySerializer):
    name = text_field(max_length=200, help_text="The new layer's name.")


class DetectionJobSerializer(JobSerializer):
    layer = serializers.IntegerField(source="arguments.layer", read_only=True)

    class Meta(JobSerializer.Meta):
        fields = read_only_fields = [*JobSerializer.Meta.fields, "layer"]


class EstimateSerializer(serializers.Serializer):
    seconds = serializers.FloatField()
    square_km = serializers.FloatField()


class CardSerializer(serializers.Serializer):
    method = serializers.CharField()
    version = serializers.CharField()
    data = serializers.CharField(help_text="What it was trained on.")  # type: ignore[assignment]
    credits = serializers.ListField(child=serializers.CharField())
    inputs = serializers.ListField(child=serializers.CharField())
    scores = serializers.DictField()


class DetectorSerializer(serializers.Serializer):
    id = serializers.CharField()
    shipped = serializers.BooleanField()
    in_use = serializers.BooleanField()
    version = serializers.IntegerField(allow_null=True, help_text="Its id under `models/`.")
    card = CardSerializer()
