from collections.abc import Callable
from functools import partial
from typing import Any

from rest_framework import serializers

from buildings.building_serializers import MAX_SAFE_INTEGER
from buildings.models import Retirement
from buildings.register import alterations
from core.rest import Strict

MAX_BUILDINGS = 1000
MAX_NOTE_LENGTH = 2000
STEPS: dict[str, Callable[[alterations.Ids], alterations.Alteration]] = {
    "demolished": partial(alterations.retire, reason=Retirement.DEMOLISHED),
    "wrong_entry": partial(alterations.retire, reason=Retirement.WRONG_ENTRY),
    "restore": alterations.restore,
    "flag": alterations.flag,
    "clear": alterations.clear,
}


def ids_field(**options: Any) -> serializers.ListField:
    child = serializers.IntegerField(min_value=1, max_value=MAX_SAFE_INTEGER)
    return serializers.ListField(child=child, min_length=1, max_length=MAX_BUILDINGS, **options)


class AlterationSerializer(Strict):
    step = serializers.ChoiceField(
        list(STEPS),
        help_text="Retire for either reason, restore, flag for survey, or clear that flag.",
    )
    buildings = ids_field()
    note = serializers.CharField(default="", allow_blank=True, max_length=MAX_NOTE_LENGTH)


class RegisterCountSerializer(serializers.Serializer):
    flagged = serializers.IntegerField()
    retired = serializers.IntegerField()
