from django.apps import AppConfig


class RetrievalConfig(AppConfig):
    name = "retrieval"

    def ready(self) -> None:
        from core.jobs.upkeep import tidying

        tidying.connect(_tidy)


def _tidy(**_: object) -> None:
    from retrieval import adding, index, mending, queries

    queries.expire()
    adding.sweep()
    mending.start_updating()
    index.start_graphs()
