from math import ceil
from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from buildings.models import Layer
from buildings.serializers import AreaSerializer, bounds_field, parse_polygon, text_field
from core.models import Job
from core.rest import Strict
from core.serializers import CompleteUploadField, JobSerializer
from core.versions.serializers import VersionReportSerializer
from imagery import detectors
from imagery.coaching.methods import BAND_CHOICES, Method
from imagery.models import Collection
from imagery.serializers import SurveySerializer
from imagery.training.models import METHOD_CHOICES, Picture, Point, Run, StoredSet, Suspect

MAX_PATCHES = 500
MAX_POINTS = 400
TRAINING_BANDS = [(name, name) for name in BAND_CHOICES]
SOURCES = {
    StoredSet.Origin.REGISTER: ({"collection", "layer"}, {"area"}),
    StoredSet.Origin.PATCHES: ({"collection", "building_patches", "other_patches"}, set()),
    StoredSet.Origin.COCO: ({"upload"}, {"metres_per_pixel"}),
}
"""What each needs, and what else it may have."""


def _collection(**options: Any) -> serializers.PrimaryKeyRelatedField:
    collections = Collection.objects.defer("mosaic")
    return serializers.PrimaryKeyRelatedField(queryset=collections, **options)


def _patches(help_text: str) -> serializers.ListField:
    child = serializers.CharField(validators=[parse_polygon])
    return serializers.ListField(
        child=child, required=False, max_length=MAX_PATCHES, help_text=f"{help_text}: WKT, WGS 84."
    )


class MethodOptionSerializer(serializers.Serializer):
    name = serializers.CharField()
    values = serializers.ListField(child=serializers.CharField(), help_text="The default first.")


class TrainingMethodSerializer(serializers.Serializer):
    id = serializers.ChoiceField(METHOD_CHOICES)
    label = serializers.CharField(source="method.label")  # type: ignore[assignment]
    advice = serializers.CharField(source="method.advice")
    minutes = serializers.FloatField(source="method.minutes")
    options = serializers.SerializerMethodField()
    learns_from_patches = serializers.BooleanField(source="method.learns_from_patches")
    starts_from = serializers.ListField(
        child=serializers.CharField(),
        help_text="The methods of the detectors that it can go on from.",
    )

    @extend_schema_field(MethodOptionSerializer(many=True))
    def get_options(self, listed: dict[str, Method]) -> list[dict[str, Any]]:
        return [{"name": name, "values": each} for name, each in listed["method"].options.items()]


class TrainingOrderSerializer(Strict):
    method = serializers.ChoiceField(
        METHOD_CHOICES, required=False, help_text="By default `fast`, or `pixels` for patches."
    )
    minutes = serializers.FloatField(required=False, allow_null=True)
    bands = serializers.ChoiceField(TRAINING_BANDS, required=False, allow_blank=True)
    weights = text_field(
        max_length=200,
        help_text="What to start from: a detector's id or, for Mask R-CNN and an administrator, "
        "`uploads/ID` or `hub/OWNER/MODEL`, which the worker downloads from Hugging Face.",
    )
    options = serializers.DictField(child=serializers.CharField(), required=False)


class NewTrainingSetSerializer(Strict, AreaSerializer):
    """Give a `collection` with a `layer` or with both kinds of patch, or else an `upload`."""

    name = text_field(max_length=200)
    collection = _collection(required=False)
    layer = serializers.PrimaryKeyRelatedField(
        queryset=Layer.objects.live().defer("flaws"), required=False
    )
    building_patches = _patches("Patches of roof")
    other_patches = _patches("Patches of anything else")
    upload = CompleteUploadField(required=False, help_text="A COCO set, as a zip.")
    metres_per_pixel = serializers.FloatField(
        required=False, allow_null=True, help_text="Of a COCO set that does not say."
    )
    train = TrainingOrderSerializer(
        required=False, allow_null=True, help_text="Null stops when the set is cut."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {key: value for key, value in attrs.items() if value or key == "train"}
        for source, (needed, optional) in SOURCES.items():
            if needed <= given.keys() <= needed | optional | {"name", "train"}:
                return {"train": {}, "source": source} | given
        raise serializers.ValidationError(
            "Give imagery with a layer of footprints, imagery with patches of both roof and other "
            "ground, or a COCO set."
        )


class TrainingSetSerializer(serializers.ModelSerializer):
    """What the job finds is empty until it has succeeded."""

    job = JobSerializer()
    suspects = serializers.IntegerField(source="suspect_count")
    undecided = serializers.IntegerField(help_text="Of the suspects.")

    class Meta:
        model = StoredSet
        fields = read_only_fields = [
            *("id", "name", "source", "collection", "layer", "area", "building_patches"),
            *("other_patches", "job", "runs", "bands", "metres_per_pixel"),
            *("offset_m", "chips", "square_km", "buildings", "held_out", "suspects", "undecided"),
            *("decided_cases", "unsure_cases", "from_patches", "created"),
        ]


class SuspectSerializer(serializers.ModelSerializer):
    picture = serializers.SerializerMethodField()

    class Meta:
        model = Suspect
        fields = read_only_fields = ["id", "kind", "area_m2", "place", "picture", "is_building"]

    def get_picture(self, suspect: Suspect) -> str:
        return reverse("suspect-picture", args=[suspect.pk])


class SuspectDecisionSerializer(Strict):
    suspects = serializers.ListField(child=serializers.IntegerField(), allow_empty=False)
    is_building = serializers.BooleanField(allow_null=True, help_text="Null leaves them aside.")


class LossPointSerializer(serializers.ModelSerializer):
    class Meta:
        model = Point
        fields = read_only_fields = ["seconds", "loss", "stage"]


class ExamPictureSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Picture
        fields = read_only_fields = ["side", "case", "url"]

    def get_url(self, picture: Picture) -> str:
        return reverse("exam-picture", args=[picture.pk])


class ScoreRowSerializer(serializers.Serializer):
    name = serializers.CharField()
    values = serializers.ListField(child=serializers.FloatField())


class ScoreTableSerializer(serializers.Serializer):
    title = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())
    rows = ScoreRowSerializer(many=True)


class TrainingRunSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="training_set.name")
    from_patches = serializers.BooleanField(source="training_set.from_patches")
    options = serializers.DictField(child=serializers.CharField())
    job = JobSerializer()
    detector = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = read_only_fields = [
            *("id", "training_set", "name", "from_patches", "method", "minutes", "bands"),
            *("weights", "options", "job", "version", "detector", "created"),
        ]

    def get_detector(self, run: Run) -> str | None:
        """The id by which to detect with its version."""
        return detectors.id_of(run.version_id) if run.version_id else None


class TrainingRunDetailSerializer(TrainingRunSerializer):
    curve = serializers.SerializerMethodField()
    report = VersionReportSerializer(allow_null=True)
    pictures = ExamPictureSerializer(many=True)
    tables = ScoreTableSerializer(many=True)

    class Meta(TrainingRunSerializer.Meta):
        fields = read_only_fields = [
            *TrainingRunSerializer.Meta.fields,
            *("curve", "report", "pictures", "tables"),
        ]

    @extend_schema_field(LossPointSerializer(many=True))
    def get_curve(self, run: Run) -> list[Any]:
        """A long one is thinned, and keeps its latest point."""
        points = list(run.points.values(*LossPointSerializer.Meta.fields))
        return points[:: -max(ceil(len(points) / MAX_POINTS), 1)][::-1]


class NewMaskSerializer(SurveySerializer):
    collection = _collection()


class MaskPreviewSerializer(serializers.ModelSerializer):
    picture = serializers.SerializerMethodField()
    bounds = bounds_field(source="result.bounds", allow_null=True)

    class Meta:
        model = Job
        fields = read_only_fields = ["id", "state", "error", "picture", "bounds"]

    def get_picture(self, job: Job) -> str | None:
        """A PNG in Web Mercator, clear but for the buildings."""
        return reverse("mask-preview-picture", args=[job.pk]) if job.output else None
