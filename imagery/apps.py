from django.apps import AppConfig


class ImageryConfig(AppConfig):
    name = "imagery"

    def ready(self) -> None:
        from core.jobs.upkeep import tidying
        from imagery.sheets import sweep

        tidying.connect(sweep)
