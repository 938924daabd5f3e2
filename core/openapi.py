"""How the API describes itself."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework.serializers import ChoiceField, Field, ModelSerializer

REFUSAL = {
    "description": "A refusal: its `detail`, or a list of messages for each field that is wrong.",
    "content": {
        "application/json": {"schema": {"type": "object", "additionalProperties": {}}},
        "text/html": {},  # An address that matches no route gets the page for that.
    },
}


class Schema(AutoSchema):
    def get_operation(self, *arguments: Any) -> dict[str, Any] | None:
        if operation := super().get_operation(*arguments):
            operation["responses"]["4XX"] = REFUSAL
        return operation

    def _map_serializer_field(self, field: Field, *arguments: Any, **named: Any) -> Any:
        # DRF forgets that a choice may be blank once it is read-only.
        if isinstance(field, ChoiceField) and isinstance(field.parent, ModelSerializer):
            columns = field.parent.Meta.model._meta.fields  # type: ignore[attr-defined]
            field.allow_blank |= any(each.name == field.source and each.blank for each in columns)
        return super()._map_serializer_field(field, *arguments, **named)
