from typing import Any

from django.urls import reverse
from rest_framework import serializers

from core.limits import max_bytes
from core.models import Job, Upload
from core.storage.pieces import free_bytes


class UploadSerializer(serializers.ModelSerializer):
    """Give `name` and `size`, and then send the pieces. A small `file` may come in their place."""

    file = serializers.FileField(write_only=True, required=False)
    name = serializers.CharField(max_length=255, required=False)
    size = serializers.IntegerField(
        required=False, min_value=1, error_messages={"min_value": "The file is empty."}
    )

    class Meta:
        model = Upload
        fields = ["id", "name", "size", "received", "file"]
        read_only_fields = ["received"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if file := attrs.get("file"):
            return {"file": file, "name": file.name, "size": file.size, "received": file.size}
        if not {"name", "size"} <= attrs.keys():
            raise serializers.ValidationError("Give a file, or its name and size.")
        if attrs["size"] > (limit := max_bytes(attrs["name"])):
            message = f"A file of this kind may have up to {limit / 1e9:g} GB. Split this one."
            raise serializers.ValidationError({"size": [message]})
        if attrs["size"] > (free := free_bytes()):
            message = f"The server has room for only {free / 1e9:.1f} GB. Free some space there."
            raise serializers.ValidationError({"size": [message]})
        return attrs


class CompleteUploadField(serializers.PrimaryKeyRelatedField):
    queryset = Upload.objects.exclude(file="")
    default_error_messages = {"does_not_exist": "No complete upload has the id {pk_value}."}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(pk_field=serializers.UUIDField(), **kwargs)


class OffsetSerializer(serializers.Serializer):
    offset = serializers.IntegerField(min_value=0, default=0, help_text="Where the piece starts.")


class QuestionSerializer(serializers.Serializer):
    option = serializers.CharField(help_text="What to supply, such as `crs` or `layer`.")
    choices = serializers.ListField(child=serializers.CharField())


class JobSerializer(serializers.ModelSerializer):
    kind = serializers.CharField()
    question = QuestionSerializer(allow_null=True)
    updated = serializers.DateTimeField(source="heartbeat")
    download = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "title", "parent", "state", "progress", "message", "error", "question"),
            *("download", "created", "updated", "finished"),
        ]
        read_only_fields = fields

    def get_download(self, job: Job) -> str | None:
        """Where to fetch the file that the job made. It is kept for a week."""
        return reverse("job-download", args=[job.pk]) if job.output else None


class JobDetailSerializer(JobSerializer):
    class Meta(JobSerializer.Meta):
        fields = read_only_fields = [*JobSerializer.Meta.fields, "result", "log"]
