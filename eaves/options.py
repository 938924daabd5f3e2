"""The flags that say how to read a file of footprints, shared by the commands that do."""

import csv
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Sequence

from buildings.footprints import Flaw, ReadOptions
from buildings.records import UNKNOWN_USES, Columns
from eaves.terminal import say

MAX_IDS_SHOWN = 20


def comma_separated(text: str) -> list[str]:
    """Split a list of values. One that holds a comma goes in double quotes."""
    return [value.strip() for value in next(csv.reader([text], skipinitialspace=True), [])]


def add_reading_flags(parser: ArgumentParser) -> None:
    file = parser.add_argument_group("reading the file")
    file.add_argument("--layer", default="", help="the layer, in a file that has several")
    file.add_argument("--crs", default="", help="the file's CRS, if it states none or a wrong one")
    file.add_argument("--encoding", default="", help="the text encoding, such as cp1250")

    columns = parser.add_argument_group("what its columns mean")
    for flag, meaning in (
        ("id", "the official id, which becomes source_id"),
        ("name", "the building's name"),
        ("floors", "the number of floors"),
        ("use", "the recorded use"),
    ):
        columns.add_argument(f"--{flag}-column", default="", metavar="C", help=meaning)
    for flag, metavar, meaning in (
        ("address-column", "C,...", "the address, or its parts in order"),
        ("residential", "V,...", "the uses that are residential"),
        ("unknown", "V,...", "more uses that record nothing, besides yes, unknown and the like"),
    ):
        columns.add_argument(
            f"--{flag}", type=comma_separated, default=(), metavar=metavar, help=meaning
        )


def read_options(args: Namespace) -> ReadOptions:
    return ReadOptions(layer=args.layer, crs=args.crs, encoding=args.encoding)


def columns(args: Namespace) -> Columns:
    return Columns(
        id=args.id_column,
        name=args.name_column,
        address=args.address_column,
        floors=args.floors_column,
        use=args.use_column,
        residential=args.residential,
        unknown=[*UNKNOWN_USES, *args.unknown],
    )


def report_flaws(flaws: Sequence[Flaw]) -> None:
    """List the features that were skipped or repaired, a line for each reason."""
    groups = defaultdict(list)
    for flaw in flaws:
        groups["Skipped" if flaw.skipped else "Repaired", flaw.reason].append(flaw.id)
    for (verb, reason), ids in groups.items():
        say(f"{verb} {len(ids):,} because {reason}: {first_of(ids)}")


def first_of(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - MAX_IDS_SHOWN:,} more" if len(ids) > MAX_IDS_SHOWN else ""
    return ", ".join(ids[:MAX_IDS_SHOWN]) + more
