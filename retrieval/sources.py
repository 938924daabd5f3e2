"""The uploads that models come from: reading them, and freeing them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from uuid import UUID

from django.db.models import Q

from core.errors import EavesError
from core.models import Job, Upload
from core.uploads import by_name, discard, lay_side_by_side
from retrieval.digests import digest
from retrieval.meshes.mesh import Model
from retrieval.meshes.read import Skip, read_models
from retrieval.models import Entry
from retrieval.side_files import REFERRING_SUFFIXES, SHEET_SUFFIXES, SIDE_SUFFIXES, SideFiles


@dataclass(frozen=True)
class Found:
    model: Model
    upload: str
    side_files: list[str]

    @property
    def name(self) -> str:
        return f"{self.model.file}, {self.model.part}" if self.model.part else self.model.file

    @property
    def key(self) -> UUID:
        """The same for a file whether it comes loose or in any zip, and however it is read."""
        file = PureWindowsPath(self.model.file).name
        return digest(file.encode(), self.model.part.encode(), self.model.fingerprint)


def uploads_by_id(ids: Sequence[str]) -> list[Upload]:
    found = {str(upload.pk): upload for upload in Upload.objects.filter(pk__in=ids)}
    if found.keys() != set(ids):
        raise EavesError("A file is no longer on the server. Upload it again.")
    return [found[id] for id in dict.fromkeys(ids)]


def uploads_of(entry: Entry) -> list[Upload]:
    """Its own upload, and then its side files."""
    sides = [side.upload for side in entry.side_files.select_related("upload")]
    return [entry.upload, *sides] if entry.upload else []


def read(uploads: Sequence[Upload], skip: Skip, **options: str) -> Iterator[Found]:
    """Yield each model in these uploads, one at a time. The options are those of `read_models`."""
    files, said = by_name(uploads), set()

    def note(name: str, reason: str) -> None:
        if (name, reason) not in said:  # A file with nothing to read repeats its first fault.
            said.add((name, reason))
            skip(name, reason)

    sides = SideFiles(files, lambda name: files[name].path.open("rb"))
    others = (*SIDE_SUFFIXES, *SHEET_SUFFIXES)
    with side_by_side(uploads) as paths:
        models = [path for path in paths if not path.name.lower().endswith(others)]
        for path in models:
            names = sides.of(path.name)
            if len(models) == 1 and path.suffix.lower() in REFERRING_SUFFIXES:
                names = [name for name in files if name.lower().endswith(SIDE_SUFFIXES)]
            beside = [str(files[name].pk) for name in names]
            try:
                for model in read_models(path, skip=note, **options):
                    yield Found(model, str(files[path.name].pk), beside)
            except EavesError as error:
                if len(models) == 1:
                    raise
                name, _, reason = str(error).partition(": ")
                note(*(name, reason) if reason else (path.name, name))


@contextmanager
def side_by_side(uploads: Sequence[Upload]) -> Iterator[list[Path]]:
    with TemporaryDirectory() as folder:
        yield lay_side_by_side(uploads, Path(folder))


def release(uploads: Sequence[Upload]) -> None:
    """Delete those of these uploads that no entry, query or running job needs."""
    needing = Job.objects.filter(Q(state__in=Job.ACTIVE) | Q(query__isnull=False))
    lists = needing.filter(arguments__has_key="uploads").values_list("arguments__uploads")
    needed = {id for (ids,) in lists for id in ids}
    discard(upload for upload in uploads if str(upload.pk) not in needed)
