from rest_framework import serializers

from buildings.editions.models import FATES, OUTCOMES, Difference, Edition
from buildings.editions.terms import Covers, Fate, Ours
from buildings.models import Layer
from buildings.serializers import (
    AreaSerializer,
    ColumnsSerializer,
    ReadOptionsSerializer,
    bounds_field,
)
from core.rest import Strict
from core.serializers import CompleteUploadField

COVERS = [(each.value, each.value) for each in Covers]


class EditionOrderSerializer(Strict):
    layer = serializers.PrimaryKeyRelatedField(queryset=Layer.objects.live())
    upload = CompleteUploadField()
    options = ReadOptionsSerializer(required=False)
    columns = ColumnsSerializer(required=False, help_text="Only what differs from the layer's.")
    match = serializers.ChoiceField(
        ["id", "outline"], required=False, help_text="By default by id, as far as the ids hold."
    )
    covers = serializers.ChoiceField(
        COVERS,
        required=False,
        help_text="Which of the buildings that the file lacks are retired: all, those among its "
        "own, or none. By default, as the file shows.",
    )


EditionCountsSerializer = type(
    "EditionCountsSerializer",
    (serializers.Serializer,),
    {each.value: serializers.IntegerField() for each in (*Fate, *Ours)},
)


class EditionSummarySerializer(serializers.Serializer):
    counts = EditionCountsSerializer(
        help_text="Of each fate; and of changes made here, which are `kept` or `overruled`."
    )
    changed_columns = serializers.DictField(
        child=serializers.IntegerField(), help_text="For how many buildings each column changes."
    )
    features_added = serializers.IntegerField(help_text="Roads, POIs, land use and water.")
    features_removed = serializers.IntegerField()
    bounds = bounds_field()
    covers = serializers.ChoiceField(COVERS)
    id_column = serializers.CharField(help_text="Blank if the file has none.")
    column_names = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField(), help_text="In plain words.")


class EditionSerializer(serializers.ModelSerializer):
    file = serializers.CharField(source="upload.name", read_only=True)
    summary = EditionSummarySerializer(read_only=True)

    class Meta:
        model = Edition
        fields = read_only_fields = [
            *("id", "layer", "file", "summary", "created", "change", "reverted")
        ]


class DifferenceFilterSerializer(AreaSerializer):
    fate = serializers.ListField(child=serializers.ChoiceField(FATES), required=False)
    ours = serializers.ChoiceField(OUTCOMES, required=False)


class DifferenceSerializer(serializers.ModelSerializer):
    values = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        read_only=True,
        help_text="For each column that changes, its value before and after.",
    )

    class Meta:
        model = Difference
        fields = read_only_fields = [
            *("id", "building", "source_id", "label", "fate", "ours", "values"),
            *("outline", "former_outline"),
        ]
