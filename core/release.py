"""Which Eaves this is. Only processes of one release may work on an installation."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

from django.apps import apps


@cache
def release() -> str:
    """With the count of migrations, which tells apart two checkouts between releases."""
    found = (Path(app.path).glob("migrations/[0-9]*.py") for app in apps.get_app_configs())
    return f"{version('eaves')} (schema {sum(len(list(files)) for files in found)})"
