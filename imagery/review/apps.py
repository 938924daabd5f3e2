from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "imagery.review"

    def ready(self) -> None:
        from buildings.register.altering import reverted
        from imagery.detecting import detected
        from imagery.review.starting import follow_detection
        from imagery.review.undoing import follow_revert

        detected.connect(follow_detection)
        reverted.connect(follow_revert)
