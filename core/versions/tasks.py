"""The jobs on versions: loading one from a zip, and comparing one with the model in use."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.exceptions import ValidationError
from django.utils.text import slugify

from core import uploads
from core.cards import CARD_NAME, Card
from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result
from core.locks import take_turn
from core.models import Job, Upload, User
from core.progress import Progress, between
from core.versions import archives
from core.versions.comparison import Comparison
from core.versions.kinds import kind_of
from core.versions.models import Report, Version


def keep(folder: Path, owner: User | None, source: str = "") -> tuple[Version, bool]:
    """Store a model, unless it is here already. Returns its version, and whether that is new."""
    version = Version.of(Card.read(folder))
    take_turn(f"keep {version.task}")
    for known in (Version.find(version.task, None), *Version.objects.filter(task=version.task)):
        if known.name == version.name:
            return known, False
    version.owner, version.source = owner, source
    try:
        version.clean_fields(exclude=["archive"])
    except ValidationError as error:
        field, [fault, *_] = error.message_dict.popitem()
        raise EavesError(f"Mend the model's {field} in its {CARD_NAME}. {fault}") from error
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"{slugify(version.name) or version.task}.zip")
        archives.pack(folder, path)
        uploads.store(version.archive, path.name, path)
    version.save()
    return version, True


def record(comparison: Comparison, candidate: Version, current: Version) -> Report:
    return Report.objects.create(
        task=current.task,
        candidate_id=candidate.pk,
        current_id=current.pk,
        comparison=asdict(comparison),
    )


def start_loading(upload: Upload, owner: User) -> Job:
    return queue.start(load_version, f"Load {upload.name}", owner, upload=str(upload.pk))


def load_version(job: Job, progress: Progress, upload: str) -> Result:
    stored = uploads.by_id(upload)
    progress(0, f"Checking {stored.name}")
    with TemporaryDirectory() as scratch, stored.file.open("rb") as file:
        folder = Path(scratch)
        archives.unpack(file, folder)
        _check(folder, stored.name)
        version, is_new = keep(folder, job.owner, stored.name)
    if not is_new:
        raise EavesError(f"This model is already here, as {version}.")
    with suppress(EavesError):  # With nothing to score it on, the page says that it is untried.
        _compare(version, between(progress, 0.1, 1))
    progress(1, f"Loaded it as {version}")
    return {"task": version.task, "version": version.pk}


def start_comparison(version: Version, owner: User) -> Job:
    title = f"Compare {version} with the {version.task} model in use"
    return queue.start(compare_version, title, owner, of=version.task, version=version.pk)


def compare_version(job: Job, progress: Progress, of: str, version: int | None) -> Result:
    _compare(Version.find(of, version), progress)
    progress(1, "The scores are under Models")
    return {"task": of, "version": version}


def _check(folder: Path, name: str) -> None:
    try:
        kind_of(Card.read(folder).task).try_out(folder)
    except EavesError as error:  # The user knows the zip, and not where it was unpacked.
        raise EavesError(str(error).replace(str(folder), name)) from error
    except Exception as error:  # A stranger's weights can fail in any way.
        raise EavesError(
            f"The model in {name} does not run ({error!r:.200}). Train it again with this Eaves."
        ) from error


def _compare(candidate: Version, progress: Progress) -> None:
    compare, current = kind_of(candidate.task).compare, Version.in_use(candidate.task)
    if compare is None:
        raise EavesError(f"Eaves holds no known answers to score a {candidate.task} model on.")
    if candidate.pk == current.pk:
        raise EavesError("That is the model in use. Choose another to compare with it.")
    with candidate.folder() as one, current.folder() as other:
        record(compare(one, other, progress), candidate, current)
