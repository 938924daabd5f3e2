"""`import --update`: bringing a layer up to date with a newer edition."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from buildings.editions.terms import Covers, Fate, Ours
from buildings.formats.archives import as_one_file
from core.errors import EavesError
from eaves import installation, options
from eaves.terminal import say, show_progress

if TYPE_CHECKING:
    from buildings.editions.models import Edition

OWN_FLAGS = ("preview", "match", "covers")
READING_FLAGS = ("layer", "crs", "encoding", "residential", "unknown")
COLUMN_FLAGS = ("id_column", "name_column", "address_column", "floors_column", "use_column")


def add_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a newer edition of a layer")
    group.add_argument("--update", metavar="LAYER", help="the id or name of the layer to update")
    group.add_argument("--preview", action="store_true", help="only say what would change")
    group.add_argument(
        "--match", choices=["id", "outline"], help="default: by id, as far as the ids hold"
    )
    group.add_argument(
        "--covers",
        choices=[each.value for each in Covers],
        help="retire all that the file lacks, only what it lacks among its own buildings, or "
        "nothing (default: as the file shows)",
    )


def is_asked_for(args: Namespace) -> bool:
    """Refuses the flags that would do nothing, since `--preview` above all must not be ignored."""
    given = {name for name, value in vars(args).items() if value}
    if args.update is None:
        if given.intersection(OWN_FLAGS):
            raise EavesError("--preview, --match and --covers go with --update LAYER.")
        return False
    if idle := given - {"files", "update", *OWN_FLAGS, *READING_FLAGS, *COLUMN_FLAGS}:
        raise EavesError(f"--{min(idle).replace('_', '-')} does not go with --update.")
    if len(args.files) != 1:
        raise EavesError("--update takes one file of buildings.")
    return True


def update(args: Namespace) -> None:
    with installation.opened():
        from buildings.editions import tasks
        from buildings.editions.models import Edition
        from core.jobs.supervisor import run_here
        from core.models import Upload
        from eaves.layers import layer_called

        layer = layer_called(args.update)
        with as_one_file(args.files[0]) as whole:
            job = tasks.start_preview(layer, Upload.of(whole, owner=None), None, **_order(args))
        edition = Edition.objects.get(pk=run_here(job, show_progress)["edition"])
        _report(edition)
        counts = edition.summary["counts"]
        if args.preview:
            say("Nothing has been changed. Leave out --preview to apply it.")
        else:
            counts = run_here(tasks.start_update(edition, None), show_progress)["counts"]
    for name in (*Fate, *Ours):
        print(f"{name}\t{counts[name]}")


def _order(args: Namespace) -> dict[str, Any]:
    columns = {name: value for name, value in asdict(options.columns(args)).items() if value}
    if not args.unknown:
        del columns["unknown"]  # The layer's own list stays.
    reading = asdict(options.read_options(args))
    return {"options": reading, "columns": columns, "match": args.match, "covers": args.covers}


def _report(edition: Edition) -> None:
    for note in edition.summary["notes"]:
        say(note)
    groups = {each.capitalize(): {"fate": str(each)} for each in Fate if each != Fate.UNTOUCHED}
    groups |= {f"Changed here, and {each}": {"ours": str(each)} for each in Ours}
    for heading, lookup in groups.items():
        if ids := list(edition.differences.filter(**lookup).values_list("source_id", flat=True)):
            say(f"{heading}: {options.first_of(ids)}")
    added, removed = (edition.summary[f"features_{verb}"] for verb in ("added", "removed"))
    if added or removed:
        say(f"Roads, POIs, land use and water: {added:,} added, {removed:,} removed")
