"""Check the installation, and say how to mend what is broken. Eaves may be running or not.

Run it as the user, and with the variables, that `up` has. It exits with 1 if it finds a fault.
"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack
from importlib.metadata import version
from textwrap import indent

from core.errors import EavesError
from eaves import installation, processes
from eaves.checkup import CautionError, database, machine, service

MARGIN = " " * 24


class Report:
    def __init__(self) -> None:
        self.faults: list[str] = []

    def check(self, subject: str, check: Callable[[], str]) -> bool:
        """Print a check's line. Returns whether it found nothing to remark on."""
        try:
            verdict, found = "ok", check()
        except CautionError as caution:
            verdict, found = "note", str(caution)
        except Exception as error:  # Whatever is broken, the other checks go on.
            verdict, found = "FAULT", str(error)
            self.faults.append(subject.lower())
        print(f"{verdict:<7}{subject:<17}{indent(found, MARGIN).lstrip()}", flush=True)
        return verdict == "ok"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--public-url",
        default=os.environ.get("EAVES_PUBLIC_URL", ""),
        help="the address that users type, to try it from here",
    )


def run(args: Namespace) -> None:
    report = Report()
    has_folder = report.check("Data folder", machine.data_folder)
    report.check("Disk", machine.disk)
    report.check("Front end", machine.front_end)
    report.check("Extras", machine.extras)
    with ExitStack() as stack:
        is_running = has_folder and _check_installation(report, stack)
    report.check("Public URL", lambda: service.public_url(args.public_url, is_running))
    if report.faults:
        raise EavesError(f"Mend these, and check again: {', '.join(report.faults)}.")


def _check_installation(report: Report, stack: ExitStack) -> bool:
    """Go as far as each step allows. Returns whether a web server is using the database."""
    if not (report.check("Installation", _made) and report.check("Settings", database.settings)):
        return False
    has_storage = report.check("Storage", service.storage)
    if not report.check("Database", lambda: database.server(stack)):
        return False
    report.check("Extensions", database.extensions)
    if report.check("Migrations", database.migrations):
        if has_storage:
            report.check("Stored files", service.files)
            report.check("Machines", service.shared)
        report.check("Server folders", service.server_folders)
        report.check("Workers", service.workers)
    return processes.WEB_SERVER in processes.connected()


def _made() -> str:
    if not installation.exists():
        raise CautionError("There is none yet. `eaves up` makes one. Or check EAVES_DATA_DIR.")
    return f"Eaves {version('eaves')}"
