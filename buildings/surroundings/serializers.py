from rest_framework import serializers

from buildings.surroundings.nearby import RELATIONS
from core.rest import Strict


def _column(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, trim_whitespace=False, help_text=help_text
    )


class MeaningsSerializer(Strict):
    """For a file of POIs, roads or land use. Whatever is not given is guessed."""

    name = _column("The column of names. Blank means none.")
    category = _column("The column of categories. Blank means none.")
    values = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="The plain category that each value of that column stands for.",
    )
    otherwise = serializers.CharField(
        required=False, help_text="The category where the value is blank, or is not understood."
    )


class PlaceSerializer(serializers.Serializer):
    name = serializers.CharField()
    category = serializers.CharField()
    label = serializers.CharField(help_text="The category, in plain words.")  # type: ignore[assignment]
    relation = serializers.ChoiceField(
        RELATIONS, help_text="`around` is grounds that the building stands in."
    )
    distance_m = serializers.FloatField(help_text="From the outline.")
    point = serializers.ListField(
        child=serializers.FloatField(), help_text="Where to mark it: longitude and latitude."
    )
