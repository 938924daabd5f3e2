"""Cases and decisions, as the API takes and gives them."""

from typing import Any

import shapely
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework_gis.fields import GeometryField

from buildings.models import Building
from buildings.serializers import AreaSerializer, text_field
from core.errors import EavesError
from core.rest import Strict
from imagery.review import drawing, setting
from imagery.review.models import Case, Decision
from imagery.review.selection import ORDERS
from imagery.review.standing import standings

CASE_ORDERS = [(order, order) for order in ORDERS]
MAX_IDS = 1000
MAX_OFFERED = 20
MAX_NOTE_LENGTH = 2000


def _ids(help_text: str, **options: Any) -> serializers.ListField:
    child = serializers.IntegerField(min_value=1)
    return serializers.ListField(child=child, max_length=MAX_IDS, help_text=help_text, **options)


def _some_of(choices: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(choices), required=False)


def _order() -> serializers.ChoiceField:
    help_text = "`priority` is the confidence times the logarithm of the size."
    return serializers.ChoiceField(CASE_ORDERS, default="priority", help_text=help_text)


@extend_schema_field({"type": "object", "additionalProperties": {}})
class DrawnOutlineField(serializers.Field):
    """A GeoJSON Polygon or MultiPolygon."""

    def to_internal_value(self, value: Any) -> Any:
        try:
            return drawing.parse(value)
        except EavesError as error:
            raise serializers.ValidationError(str(error)) from error


class AreaField(serializers.FloatField):
    """An outline's area in square metres."""

    def __init__(self, source: str) -> None:
        super().__init__(source=source, read_only=True, allow_null=True)

    def to_representation(self, value: Any) -> Any:
        return drawing.area_m2(shapely.from_wkb(bytes(value.wkb)))


class CaseFilterSerializer(AreaSerializer):
    change = _some_of(Case.Kind.choices)
    state = _some_of(Case.State.choices)
    id = _ids("Only the cases with these ids.", required=False)
    min_confidence = serializers.FloatField(required=False, min_value=0, max_value=1)
    min_size_m2 = serializers.FloatField(required=False, min_value=0)
    max_size_m2 = serializers.FloatField(required=False, min_value=0)
    search = text_field(max_length=200, help_text="Part of a building's id, or of its address.")


class CaseQueueSerializer(CaseFilterSerializer):
    order = _order()


class CaseSelectionSerializer(Strict, CaseFilterSerializer):
    """An empty one is every open case."""


class OfferSerializer(Strict):
    selection = CaseSelectionSerializer(default=dict)
    order = _order()
    limit = serializers.IntegerField(default=3, min_value=0, max_value=MAX_OFFERED)
    skip = _ids("Cases to pass over.", default=list)


class DrawnCaseSerializer(Strict):
    outline = DrawnOutlineField(help_text="The roof as it lies in the imagery, in WGS 84.")


class VerdictSerializer(Strict):
    verdict = serializers.ChoiceField(Decision.Verdict.choices)
    effect = serializers.ChoiceField(
        Decision.Effect.choices,
        required=False,
        help_text="What accepting does. By default, the first of each case's `effects`.",
    )
    note = text_field(max_length=MAX_NOTE_LENGTH)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "effect" in attrs and attrs["verdict"] != Decision.Verdict.ACCEPTED:
            raise serializers.ValidationError({"effect": "Only accepting has an effect."})
        return attrs


class SingleVerdictSerializer(VerdictSerializer):
    outline = DrawnOutlineField(
        required=False, help_text="In place of `proposed`. Accepting then reshapes by default."
    )
    replaces = serializers.IntegerField(
        required=False,
        allow_null=True,
        help_text="The decision that you saw, if any. Refused if there is now another.",
    )
    despite_change = serializers.BooleanField(
        default=False, help_text="Alter the register although the case is `outdated`."
    )


class SelectionVerdictSerializer(VerdictSerializer):
    selection = CaseSelectionSerializer()
    expected = serializers.IntegerField(
        required=False, help_text="Refused unless it decides this many cases."
    )


class CaseCountSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    skipped = serializers.IntegerField(help_text="Those that must be looked at one by one.")


class BatchSerializer(CaseCountSerializer):
    id = serializers.UUIDField()


class UndoBatchSerializer(Strict):
    case = serializers.IntegerField(required=False, help_text="Only for this case.")


class DecisionSerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True, read_only=True)
    undone_by = serializers.CharField(source="undone_by.username", allow_null=True, read_only=True)
    effect = serializers.CharField(read_only=True, help_text="Empty unless it was accepted.")
    outline = GeometryField(read_only=True, allow_null=True)

    class Meta:
        model = Decision
        fields = read_only_fields = [
            *("id", "batch", "case", "verdict", "effect", "outline", "note", "user", "time"),
            *("change", "building", "undone", "undone_by"),
        ]


class CaseSerializer(serializers.ModelSerializer):
    source_id = serializers.CharField(source="building.source_id", default="", read_only=True)
    address = serializers.CharField(source="building.address", default="", read_only=True)
    decision = DecisionSerializer(read_only=True, allow_null=True)
    held_by = serializers.SerializerMethodField()

    class Meta:
        model = Case
        fields = read_only_fields = [
            *("id", "comparison", "change", "origin", "building", "source_id", "address", "point"),
            *("confidence", "size_m2", "gained_m2", "lost_m2", "height_m"),
            *("state", "decision", "held_by"),
        ]

    def get_held_by(self, case: Case) -> str | None:
        """Who has it in front of them."""
        is_held = case.held_until and case.held_until > timezone.now() and not case.decision_id
        return case.holder.username if is_held and case.holder else None


class NeighbourSerializer(serializers.ModelSerializer):
    class Meta:
        model = Building
        fields = read_only_fields = ["id", "geometry"]


class CaseDetailSerializer(CaseSerializer):
    address = serializers.SerializerMethodField()  # type: ignore[assignment]
    current = GeometryField(source="building.geometry", read_only=True, allow_null=True)
    outdated = serializers.CharField(
        source="standing.outdated", help_text="How the register has changed here since, if it has."
    )
    effects = serializers.ListField(
        source="standing.effects",
        child=serializers.ChoiceField(Decision.Effect.choices),
        help_text="What accepting may do. The first is the default.",
    )
    footprint_m2 = AreaField(source="footprint")
    proposed_m2 = AreaField(source="proposed")
    neighbours = serializers.SerializerMethodField()
    earlier_collection = serializers.SerializerMethodField()
    history = serializers.SerializerMethodField()

    class Meta(CaseSerializer.Meta):
        fields = read_only_fields = [
            *CaseSerializer.Meta.fields,
            *("reason", "footprint", "roof", "proposed", "current", "east_m", "north_m"),
            *("footprint_m2", "proposed_m2", "outdated", "effects", "neighbours"),
            *("earlier_collection", "history"),
        ]

    def to_representation(self, case: Any) -> dict[str, Any]:
        (case.standing,) = standings(case.comparison, Case.objects.filter(pk=case.pk))
        if case.state == Case.State.ACCEPTED:
            case.standing.outdated = ""  # The change since is its own.
        return super().to_representation(case)

    def get_address(self, case: Case) -> str:
        return setting.address_of(case)

    @extend_schema_field(NeighbourSerializer(many=True))
    def get_neighbours(self, case: Case) -> Any:
        """The exact outlines around it, to snap to."""
        return NeighbourSerializer(setting.neighbours(case), many=True).data

    def get_earlier_collection(self, case: Case) -> int | None:
        collection = setting.earlier_imagery(case)
        return collection.pk if collection else None

    @extend_schema_field(DecisionSerializer(many=True))
    def get_history(self, case: Case) -> Any:
        """Its decisions, newest first, with those that were undone or carried over."""
        decisions = set(case.decisions.select_related("user", "undone_by"))
        earlier = case.decision
        while earlier:
            decisions.add(earlier)
            earlier = earlier.replaces
        return DecisionSerializer(sorted(decisions, key=lambda each: -each.pk), many=True).data
