"""Which migrations a database has had, beside those that this release knows."""

from collections.abc import Set

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

type Key = tuple[str, str]

# The apps that only earlier releases had, with the table of each. A migration takes their rows.
FORMER_APPS = {"authtoken": "authtoken_token"}


def applied() -> set[Key]:
    return set(MigrationRecorder(connection).applied_migrations())


def pending() -> list[Key]:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return [(migration.app_label, migration.name) for migration, _ in plan]


def is_newer(migrations: Set[Key]) -> bool:
    """Whether only a later release can have applied some of these."""
    known = MigrationLoader(None).disk_migrations
    replaced = {key for migration in known.values() for key in migration.replaces}
    return any(app not in FORMER_APPS for app, _ in migrations - known.keys() - replaced)


def tables() -> list[str]:
    """Eaves' tables, at whatever version they are. The database may hold other people's too."""
    loader = MigrationLoader(connection)
    state = loader.project_state(list(loader.applied_migrations.keys() & loader.graph.nodes))
    models = state.apps.get_models(include_auto_created=True)
    ours = {"django_migrations", *FORMER_APPS.values(), *(each._meta.db_table for each in models)}
    return sorted(ours.intersection(connection.introspection.table_names()))


def build(migrations: Set[Key]) -> None:
    """Apply just these migrations to a database that has had none."""
    connection.prepare_database()
    executor = MigrationExecutor(connection)
    leaves = executor.loader.graph.leaf_nodes()
    plan = executor.migration_plan(leaves)
    executor.migrate(
        leaves, [step for step in plan if (step[0].app_label, step[0].name) in migrations]
    )
