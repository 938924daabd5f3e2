from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "imagery.training"

    def ready(self) -> None:
        from core.jobs.upkeep import tidying
        from imagery.training.runs import sweep

        tidying.connect(sweep)
