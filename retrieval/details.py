"""Filling in names, tags, periods, licences and locations from CSV files."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath

from django.db.models import QuerySet

from core.archives import ZIP_ERRORS
from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result
from core.locks import take_turn
from core.models import Job, Upload, User
from core.progress import Progress
from retrieval import entries, locations, sheets, sources
from retrieval.locations import MAX_HEIGHT_M, MIN_HEIGHT_M
from retrieval.meshes.files import File, on_disk, unzipped
from retrieval.meshes.mesh import Placement
from retrieval.models import MAX_TAGS, MAX_TEXT_LENGTH, Entry, Location
from retrieval.reports import Report
from retrieval.sheets import Row
from retrieval.side_files import SHEET_SUFFIXES

TEXTS = ("name", "period", "licence")
ROWS_A_REPORT = 50


class Catalogue:
    """Finds the entries that a row means."""

    def __init__(self, among: QuerySet[Entry], unread: Iterable[str]) -> None:
        """A row for an `unread` file finds nothing, though another file has the same name."""
        self._ids: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        self._ids.update({("path", _endings(file)[0]): set() for file in unread})
        rows = among.values_list("id", "file", "upload__name", "part", "name")
        for id, file, upload, part, name in rows:
            keys = [("part", _folded(part)), ("name", _folded(name))]
            if upload and upload != file:
                keys.append(("path", _folded(upload)))
            for path in (file, file.rpartition(".")[0]):
                whole, *shorter = _endings(path)
                keys += [("path", whole), *(("ending", each) for each in shorter)]
            for kind, text in keys:
                if text:
                    self._ids[kind, text].add(id)

    def find(self, row: Row) -> set[int]:
        """Go by the file and the part. The name decides where they are missing, or fit several."""
        narrowing = [self._ids["part", _folded(row["part"])]] if "part" in row else []
        if "file" in row:
            # One of the two paths must be an ending of the other.
            whole, *shorter = _endings(row["file"])
            keys = [("path", whole), ("ending", whole), *(("path", each) for each in shorter)]
            narrowing.append(next((self._ids[key] for key in keys if key in self._ids), set()))
        named = self._ids["name", _folded(row["name"])] if "name" in row else set()
        found = set.intersection(*narrowing) if narrowing else named
        if not found:
            raise EavesError("No model has this file or name.")
        if len(found) > 1:
            found = found & named or found
        renames = "name" in row and not found <= named
        if len(found) > 1 and (renames or "longitude" in row):
            raise EavesError(f"It fits {len(found):,} models. Give its folder, or its `part`.")
        return found


def start(upload: Upload, owner: User | None) -> Job:
    if not upload.name.lower().endswith(SHEET_SUFFIXES):
        raise EavesError(f"{upload.name} is not a CSV file. Save the sheet as CSV UTF-8.")
    title = f"Fill in details from {upload.name}"
    return queue.start(fill_details, title, owner, uploads=[str(upload.pk)])


def fill_details(job: Job, progress: Progress, uploads: list[str]) -> Result:
    report = Report()
    fill(sources.uploads_by_id(uploads), Entry.objects.library(), report, progress)
    if report.skipped:
        raise report.failure()
    progress(1, report.summary())
    return report.as_result()


def fill(
    uploads: Sequence[Upload], among: QuerySet[Entry], report: Report, progress: Progress
) -> None:
    """Apply each CSV file, loose or in a zip. A blank cell changes nothing."""
    catalogue, changed = Catalogue(among, (each["name"] for each in report.skipped)), set()
    for file in _sheets_in(uploads):
        take_turn("details")  # Two sheets could each wait for a row that the other has.
        try:
            rows = sheets.read(file)
        except EavesError as error:
            report.skip(file.name, str(error))
            continue
        for done, (line, row) in enumerate(rows):
            if done % ROWS_A_REPORT == 0:
                progress(done / len(rows), f"Filling in details from {file.name}")
            try:
                if row is None:
                    raise EavesError("It has more cells than there are headings.")
                for id in sorted(catalogue.find(row)):
                    _describe(id, row)
                    changed.add(id)
                    _locate(id, row)
            except EavesError as error:
                key = next((row[key] for key in sheets.KEYS if row and key in row), "")
                report.pass_over(f"{file.name}, line {line}: {key}".rstrip(": "), str(error))
    report.detailed = len(changed)


def _describe(id: int, row: Row) -> None:
    details: dict[str, object] = {key: row[key] for key in TEXTS if key in row}
    if not row.keys() & {"file", "part"}:
        del details["name"]  # It only said which model is meant.
    if tags := entries.distinct_tags(re.split("[,;|]", row.get("tags", ""))):
        details["tags"] = tags
    texts = (*tags, *(row.get(key, "") for key in TEXTS))
    if len(tags) > MAX_TAGS or max(map(len, texts)) > MAX_TEXT_LENGTH:
        raise EavesError(f"The limits are {MAX_TAGS} tags, and {MAX_TEXT_LENGTH} letters a text.")
    entries.edit(id, **details)


def _locate(id: int, row: Row) -> None:
    given = {
        "longitude": sheets.number(row, "longitude", -180, 180),
        "latitude": sheets.number(row, "latitude", -90, 90),
        "heading": sheets.number(row, "heading", -360, 360),
        "height_m": sheets.number(row, "height_m", MIN_HEIGHT_M, MAX_HEIGHT_M),
    }
    if ("longitude" in row) != ("latitude" in row):
        raise EavesError("It has only one of a longitude and a latitude.")
    before = Location.objects.filter(entry=id).values(*given).first() or {}
    after = before | {key: value for key, value in given.items() if value is not None}
    if after != before and "longitude" in after:
        height_m = after.pop("height_m", None)
        locations.place(entries.current(id), Placement(**after), height_m)


def _sheets_in(uploads: Iterable[Upload]) -> Iterator[File]:
    for upload in uploads:
        file = replace(on_disk(upload.path), name=upload.name)
        if file.suffix in SHEET_SUFFIXES:
            yield file
        elif file.suffix == ".zip":
            # Reading its models has reported a zip that does not open.
            with suppress(EavesError, *ZIP_ERRORS), unzipped(file) as members:
                yield from (member for member in members if member.suffix in SHEET_SUFFIXES)


def _endings(file: str) -> list[str]:
    """A file's whole path, and each shorter ending of it."""
    parts = PureWindowsPath(_folded(file)).parts  # It knows both kinds of slash.
    return ["/".join(parts[start:]) for start in range(len(parts) or 1)]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.casefold().split()))
