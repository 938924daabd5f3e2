from typing import Any

from django.urls import reverse
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.rest import Strict
from core.serializers import CompleteUploadField
from core.versions.models import Report, Switch, Version
from core.versions.switching import warning_about


class Translated(serializers.CharField):
    def to_representation(self, value: str) -> str:
        return gettext(value)


class FigureSerializer(serializers.Serializer):
    label = Translated()  # type: ignore[assignment]
    value = serializers.FloatField(help_text="From 0 to 1, unless it has a unit.")
    unit = serializers.CharField(default="")


class OutcomeSerializer(serializers.Serializer):
    score = serializers.FloatField(help_text="From 0 to 1. Higher is better.")
    figures = FigureSerializer(many=True)
    confusion = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="A row for each true class, and a column for each answer.",
    )


class TrialSerializer(serializers.Serializer):
    title = serializers.CharField()
    explanation = serializers.CharField()
    candidate = OutcomeSerializer()
    current = OutcomeSerializer()
    trivial = OutcomeSerializer(allow_null=True)
    margin = serializers.FloatField(help_text="Scores this near may differ by chance.")


class ModelComparisonSerializer(serializers.Serializer):
    basis = serializers.CharField(help_text="The cases that were scored.")
    measure = serializers.CharField(help_text="What the score means.")
    baseline = serializers.CharField(help_text="What the trivial model does.")
    classes = serializers.ListField(child=serializers.CharField())
    trials = TrialSerializer(many=True)
    cautions = serializers.ListField(child=serializers.CharField())


class VersionReportSerializer(serializers.ModelSerializer):
    comparison = ModelComparisonSerializer()

    class Meta:
        model = Report
        fields = read_only_fields = ["current", "comparison", "created"]


class VersionSerializer(serializers.ModelSerializer):
    id = serializers.IntegerField(allow_null=True, help_text="Null for the shipped model.")
    figures = FigureSerializer(many=True)
    owner = serializers.CharField(allow_null=True)
    created = serializers.DateTimeField(allow_null=True)
    download = serializers.SerializerMethodField()
    report = serializers.SerializerMethodField()
    warning = serializers.SerializerMethodField()

    class Meta:
        model = Version
        fields = read_only_fields = [
            *("id", "name", "method", "data", "credits", "figures", "source", "owner", "created"),
            *("download", "report", "warning"),
        ]

    def get_download(self, version: Version) -> str | None:
        return reverse("version-download", args=[version.pk]) if version.pk else None

    @extend_schema_field(VersionReportSerializer(allow_null=True))
    def get_report(self, version: Version) -> Any:
        """Its latest comparison, with the version that was `current` then."""
        report = Report.objects.filter(task=version.task, candidate=version.pk).first()
        return report and VersionReportSerializer(report).data

    def get_warning(self, version: Version) -> str:
        """If there is one, a switch to this version must `confirm`."""
        return warning_about(version)


class SwitchSerializer(serializers.ModelSerializer):
    user = serializers.CharField()

    class Meta:
        model = Switch
        fields = read_only_fields = ["id", "before", "after", "user", "time", "despite"]


class ModelTaskSerializer(serializers.Serializer):
    task = serializers.CharField()
    title = Translated(source="kind.title")
    purpose = Translated(source="kind.purpose")
    comparable = serializers.BooleanField(help_text="Whether Eaves can score its versions.")
    in_use = serializers.IntegerField(allow_null=True, help_text="Null for the shipped model.")
    versions = VersionSerializer(many=True, help_text="Newest first, and last the shipped one.")
    switches = SwitchSerializer(many=True, help_text="Newest first.")


class VersionChoiceSerializer(Strict):
    version = serializers.IntegerField(allow_null=True, help_text="Null for the shipped model.")


class SwitchOrderSerializer(VersionChoiceSerializer):
    confirm = serializers.BooleanField(default=False, help_text="Accept the version's `warning`.")


class VersionUploadSerializer(Strict):
    upload = CompleteUploadField(help_text="A zip of a model's folder.")
