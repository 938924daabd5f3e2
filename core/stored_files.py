"""Checking that storage has every file that the database names."""

from collections.abc import Iterator

from django.apps import apps
from django.db.models import FileField

NAMED_AT_MOST = 5


def missing() -> Iterator[str]:
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, FileField):
                rows = model._base_manager.exclude(**{field.name: ""})
                for name in rows.values_list(field.name, flat=True).iterator():
                    if not field.storage.exists(name):
                        yield name


def complaint() -> str:
    """Empty if nothing is missing."""
    names = list(missing())
    more = ", and more" * (len(names) > NAMED_AT_MOST)
    named = f"{', '.join(names[:NAMED_AT_MOST])}{more}"
    return f"Storage lacks {len(names):,} of the stored files: {named}." if names else ""
