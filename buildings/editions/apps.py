from django.apps import AppConfig
from django.db.models.functions import Now


class EditionsConfig(AppConfig):
    name = "buildings.editions"

    def ready(self) -> None:
        from core.jobs.upkeep import tidying

        tidying.connect(_discard_old_previews)


def _discard_old_previews(**_: object) -> None:
    from buildings.editions.models import Edition
    from core.jobs.upkeep import KEEP_UNUSED

    Edition.objects.filter(change=None, created__lt=Now() - KEEP_UNUSED).delete()
