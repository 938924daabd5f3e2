from django.apps import AppConfig


class RetrievalConfig(AppConfig):
    name = "retrieval"

    def ready(self) -> None:
        from core.jobs.upkeep import tidying

        tidying.connect(_tidy)


def _tidy(**_: object) -> None:
    from retrieval import index, mending, queries, spools

    queries.expire()
    spools.sweep()
    mending.start_updating()
    index.start_graphs()
