from typing import Any

from rest_framework import serializers
from shapely import from_wkb
from shapely.geometry import mapping

from buildings.building_serializers import ChangeSerializer
from buildings.corrections.correcting import COLUMNS
from buildings.corrections.models import Edit
from buildings.corrections.queues import QUEUES
from buildings.labels import CORRECTED, RECORDED, USE_TYPES
from buildings.palette import SHAPES, USES
from buildings.register.serializers import ids_field
from buildings.selection import RETIRED
from buildings.serializers import SelectionSerializer
from core.rest import Strict

CLASSES = {"use": [*USES], "use_type": [*USE_TYPES], "shape": [*SHAPES]}
OUTLINES = ("geometry", "proposed_outline")
UNSHOWN = ("source_geometry", "search_words")
MAX_QUEUE_LENGTH = 1000


class CorrectionSerializer(Strict):
    field = serializers.ChoiceField(list(COLUMNS))
    value = serializers.CharField(allow_blank=True, help_text="Empty to withdraw a correction.")

    def validate(self, order: dict[str, Any]) -> dict[str, Any]:
        classes = CLASSES[order["field"]]
        if order["value"] and order["value"] not in classes:
            raise serializers.ValidationError({"value": f"Give one of: {', '.join(classes)}."})
        return order


class BuildingCorrectionSerializer(CorrectionSerializer):
    replaces = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="The correction that you last saw, or empty. Refused if there is now another.",
    )


class StrictSelectionSerializer(Strict, SelectionSerializer):
    """An empty one is the whole layer."""

    def validate_status(self, status: str) -> str:
        if status == RETIRED:
            raise serializers.ValidationError("Restore retired buildings before correcting them.")
        return status


class SelectionCorrectionSerializer(CorrectionSerializer):
    selection = StrictSelectionSerializer()
    overwrite = serializers.ListField(
        child=serializers.ChoiceField([RECORDED, CORRECTED]),
        default=list,
        help_text="What it may replace besides predictions.",
    )
    expected = serializers.IntegerField(
        required=False, help_text="Refused unless it changes this many buildings."
    )


class CorrectionCountSerializer(serializers.Serializer):
    """The last three leave out the buildings that are corrected so already."""

    selected = serializers.IntegerField()
    predicted = serializers.IntegerField(help_text="Those that would lose only a prediction.")
    recorded = serializers.IntegerField(help_text="Those where it would outrank a record.")
    corrected = serializers.IntegerField(help_text="Those that would lose a correction.")


class UndoSerializer(Strict):
    buildings = ids_field(required=False, help_text="By default, all that the change edited.")


class ColumnsField(serializers.JSONField):
    """A building's columns, with its outlines as GeoJSON in WGS 84."""

    def to_representation(self, value: Any) -> Any:
        return {
            name: mapping(from_wkb(each)) if each and name in OUTLINES else each
            for name, each in value.items()
            if name not in UNSHOWN
        }


class EditSerializer(serializers.ModelSerializer):
    before = ColumnsField(read_only=True, help_text="The columns in `after`, and some others.")
    after = ColumnsField(read_only=True, help_text="The building's columns that were written.")
    change = ChangeSerializer(read_only=True)
    undone_by = ChangeSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Edit
        fields = read_only_fields = ["id", "kind", "change", "before", "after", "undone_by"]


class QueueChoiceSerializer(serializers.Serializer):
    queue = serializers.ChoiceField(list(QUEUES), default="teach")
    limit = serializers.IntegerField(min_value=1, max_value=MAX_QUEUE_LENGTH, default=100)


class QueueSerializer(serializers.Serializer):
    buildings = serializers.ListField(child=serializers.IntegerField(), help_text="Ids, in order.")
    count = serializers.IntegerField(help_text="How many buildings the queue draws on.")
    unlearnt = serializers.IntegerField(
        help_text="How many uses were corrected since the layer was last classified."
    )
