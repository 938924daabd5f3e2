from django.apps import AppConfig


class ImageryConfig(AppConfig):
    name = "imagery"

    def ready(self) -> None:
        from core.jobs.upkeep import tidying
        from imagery.deleting import purge_expired
        from imagery.sheets import sweep

        tidying.connect(purge_expired)
        tidying.connect(sweep)
