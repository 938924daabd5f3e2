"""Recognising the failures that are the machine's, so that no file is blamed for them."""

import errno
import os
import shutil
from traceback import format_exception

from django.conf import settings
from django.db import Error
from psycopg import InterfaceError, OperationalError

DISK_FULL = "The server's disk is full. Free some space and try again."
NO_DATABASE = (
    "The database does not answer. Try again in a minute. If it lasts, have an administrator run "
    "`eaves doctor`."
)
FULL_BELOW_BYTES = 1024**2
# GDAL, Arrow and PostgreSQL pass on the system's words, and not its numbers.
NO_ROOM = [os.strerror(number) for number in (errno.ENOSPC, errno.EDQUOT)]


def is_disk_full(error: BaseException) -> bool:
    told = "".join(format_exception(error))
    return any(words in told for words in NO_ROOM) or (
        shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free < FULL_BELOW_BYTES
    )


def is_database_gone(error: BaseException) -> bool:
    """Whether the connection failed, as opposed to a statement."""
    cause = error.__cause__ if isinstance(error, Error) else error  # Django does not wrap COPY.
    # The client's own errors have no SQLSTATE. Class 08 is the connection's, and 57P a shutdown.
    return isinstance(cause, OperationalError | InterfaceError) and (
        cause.sqlstate is None or cause.sqlstate.startswith(("08", "57P"))
    )
