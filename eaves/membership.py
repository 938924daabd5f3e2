"""What the machines of one installation must share: the release, the secret key and the files.

The database's `Installation` row says what they are. A process that differs stays out, unless it
leads, as `up` does: then the row changes, and it is the others that must go.
"""

import os
from collections.abc import Iterable

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils.crypto import salted_hmac

from core import stored_files
from core.errors import EavesError
from core.locks import take_turn
from core.models import Installation, Job
from core.release import release
from core.storage.paths import inside, path_of
from eaves import schema

MARKS = "installation"
"""The folder in storage whose files are named after the installations that it belongs to."""


class StrangerError(EavesError):
    """This process does not belong to the installation, or no longer does."""


def require() -> None:
    """Refuse to go on, unless this process has all that the others share."""
    if not _is_recorded():
        raise StrangerError(
            "This database is not ready for this release of Eaves. Start `eaves up` of the same "
            "release on the server first, and check DATABASE_URL."
        )
    require_unchanged()
    if not default_storage.exists(_mark(row := Installation.objects.get())):
        raise _elsewhere(row)


def require_unchanged() -> None:
    """Quick enough to ask again and again. It trusts what the row says of the files."""
    for row in Installation.objects.all():
        if row.release != release():
            raise StrangerError(
                f"This is Eaves {release()}, and the installation runs {row.release}. "
                "Install the same release on every machine."
            )
        if row.key_digest != _key_digest():
            raise StrangerError(
                "This machine has another secret key than the server. Set EAVES_SECRET_KEY to the "
                "server's: its own EAVES_SECRET_KEY, or else what is in secrets/key in its data "
                "folder."
            )
        if row.files != _place():
            raise _elsewhere(row)


def _elsewhere(row: Installation) -> StrangerError:
    return StrangerError(
        f"This machine does not see the server's files, which are in {row.files}. Give every "
        "machine the same EAVES_S3 settings or, without S3, the very same data folder."
    )


def dismiss_other_releases() -> None:
    """Before an upgrade. They can claim no more jobs, and what they are doing cannot commit."""
    if schema.is_newer(schema.applied()):
        raise StrangerError(
            "A newer Eaves has upgraded this database. Install that release here too, or restore "
            "the backup from before the upgrade."
        )
    if _is_recorded() and Installation.objects.exclude(release=release()).update(release=release()):
        claimed = Job.objects.filter(state=Job.State.RUNNING).exclude(claim=None)
        claimed.update(state=Job.State.QUEUED, claim=None, attempts=0)


@transaction.atomic
def lead() -> None:
    """Make this process's release, key and storage the installation's."""
    take_turn("lead")
    row = Installation.objects.first() or Installation.objects.create()
    if not default_storage.exists(_mark(row)):
        _adopt_storage(row)
    Installation.objects.update(release=release(), key_digest=_key_digest(), files=_place())


def require_vacant(own_files: Iterable[str] = ()) -> None:
    """Each installation deletes the imagery that it does not know, so two never share a bucket."""
    rows = Installation.objects.all() if _is_recorded() else []
    own = {path_of(name) for name in (*own_files, *map(_mark, rows)) if name.startswith(MARKS)}
    if _place() != Installation.DATA_FOLDER and inside(path_of(MARKS)) - own:
        raise EavesError(
            f"{_place()} holds the files of another installation. Set DATABASE_URL to that one's "
            "database, restore its backup here, or give EAVES_S3_URL another folder."
        )


def _adopt_storage(row: Installation) -> None:
    require_vacant()
    if _place() != row.files and any(stored_files.missing()):
        raise EavesError(
            f"This installation's files are in {row.files}, and not in {_place()}. Set "
            "EAVES_S3_URL as it was, or move the files with `eaves backup` and `eaves restore`."
        )
    default_storage.save(_mark(row), ContentFile(b"Eaves knows its storage by this file.\n"))


def _is_recorded() -> bool:
    tables = connection.introspection.table_names()
    return Installation._meta.db_table in tables and Installation.objects.exists()


def _mark(row: Installation) -> str:
    return f"{MARKS}/{row.pk}"


def _place() -> str:
    return os.environ.get("EAVES_S3_URL", "").rstrip("/") or Installation.DATA_FOLDER


def _key_digest() -> str:
    return salted_hmac("eaves.membership", "", algorithm="sha256").hexdigest()
