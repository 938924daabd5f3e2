"""Run every check and the tests. With arguments, run only pytest, with those arguments."""

import os
import shutil
import subprocess
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import EavesError
from eaves.paths import IS_CHECKOUT, ROOT
from eaves.terminal import say

APPS = (
    "core",
    "people",
    "versions",
    "buildings",
    "corrections",
    "districts",
    "editions",
    "lookalikes",
    "imagery",
    "review",
    "training",
    "retrieval",
)
# A file's tests share servers and browsers, so each file stays in one process.
IN_PARALLEL = (
    "--numprocesses=auto",
    "--maxprocesses=4",
    "--dist=loadfile",
    "--no-loadscope-reorder",
)
INSTALL_CHROMIUM = ["playwright", "install", "chromium", "--only-shell"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--slow", action="store_true", help="run the slow tests, and only those")
    parser.add_argument("arguments", nargs=REMAINDER, help="for pytest, starting with a path")


def run(args: Namespace) -> None:
    if not IS_CHECKOUT:
        raise EavesError("The tests are in the source repository. Run ./run test in a clone.")
    with TemporaryDirectory(prefix="eaves-") as scratch:
        os.environ.pop("DATABASE_URL", None)
        os.environ["EAVES_DATA_DIR"] = scratch
        checks = {} if args.arguments or args.slow else _checks(Path(scratch, "schema.yaml"))
        steps = {} if _has_chromium() else {"Chromium": INSTALL_CHROMIUM}
        chosen = "slow" if args.slow else "not slow"
        steps["tests"] = ["pytest", "-m", chosen, *(args.arguments or IN_PARALLEL)]
        # The checks run beside the tests, in their order, and are shown afterwards.
        with ThreadPoolExecutor(1) as beside:
            outcomes = beside.map(_quietly, checks.values())
            failed = [name for name, command in steps.items() if not _passes(name, command)]
        for name, outcome in zip(checks, outcomes, strict=True):
            say(f"\n== {name}\n{outcome.stdout}".rstrip())
            failed += [name] * bool(outcome.returncode)
    if failed:
        raise EavesError(f"Failed: {', '.join(failed)}.")


def _checks(schema: Path) -> dict[str, list[str]]:
    eaves, npm = [sys.executable, "-m", "eaves"], ["npm", "--prefix=frontend", "run", "--silent"]
    return {
        "ruff": ["ruff", "check"],
        "ruff's format": ["ruff", "format", "--check"],
        "import-linter": ["lint-imports"],
        "mypy": ["mypy"],
        "migrations": [*eaves, "makemigrations", "--check", "--dry-run", *APPS],
        "API schema": [*eaves, "spectacular", "--validate", "--fail-on-warn", f"--file={schema}"],
        "API types": [*npm, "api-types", "--", str(schema)],
        "Biome": [*npm, "lint"],
        "TypeScript": [*npm, "types"],
    }


def _has_chromium() -> bool:
    """Whether there is one on PATH, if need be after installing Debian's."""
    if not shutil.which("chromium") and os.geteuid() == 0 and shutil.which("apt-get"):
        _passes("Chromium", ["sh", "-c", "apt-get update -qq && apt-get install -qq chromium"])
    return bool(shutil.which("chromium"))


def _passes(name: str, command: list[str]) -> bool:
    say(f"\n== {name}")
    return subprocess.run(command, cwd=ROOT).returncode == 0


def _quietly(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
