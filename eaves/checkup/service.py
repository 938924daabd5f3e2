"""The checks of what Eaves stores and runs."""

from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from core import stored_files
from core.errors import EavesError
from eaves import processes
from eaves.checkup import CautionError
from eaves.commands.up import PUBLIC_URL

ANSWER_SECONDS = 10


def storage() -> str:
    try:
        name = default_storage.save(f"doctor-{uuid4()}", ContentFile(b"Eaves"))
        with default_storage.open(name) as file:
            file.read()
        default_storage.delete(name)
    except Exception as error:
        raise EavesError(
            f"A trial file could not be written, read and deleted: {error}\nCheck the data "
            "folder's owner and space or, with S3, the bucket's address and keys."
        ) from error
    return "can be written and read"


def files() -> str:
    if complaint := stored_files.complaint():
        raise EavesError(f"{complaint} Unzip them from a backup, which has each under `files/`.")
    return "all there"


def server_folders() -> str:
    from imagery.models import Collection
    from imagery.sheets import is_mounted

    folders = Collection.objects.exclude(folder="").values_list("name", "folder")
    lost = [f"{name!r} in {folder}" for name, folder in folders if not is_mounted(folder)]
    if lost:
        raise EavesError(
            f"This user finds no sheets of {', nor of '.join(lost)}. Mount or copy them there."
        )
    return f"{len(folders)} in use"


def shared() -> str:
    from eaves import membership

    if not processes.connected():
        return "Eaves runs on no machine now"
    membership.require()
    return "the same release, secret key and files as the running server"


def workers() -> str:
    from core.models import Job

    names = [name for name in processes.connected() if name != processes.WEB_SERVER]
    if idle := [each for each in processes.QUEUES if not any(n.startswith(each) for n in names)]:
        waiting = Job.objects.active().filter(whole=None, queue__in=idle).count()
        serves = f"No worker serves the {' or the '.join(idle)} queue"
        if waiting:
            raise EavesError(f"{serves}, and jobs are waiting ({waiting:,}). Run `eaves up`.")
        raise CautionError(f"{serves}. `eaves up` starts them.")
    return "; ".join(names)


def public_url(url: str, is_running: bool) -> str:
    if not url:
        return "none is set"
    if not PUBLIC_URL.fullmatch(url):
        raise EavesError(f"{url} must look like https://eaves.example.org, with no path.")
    if not is_running:
        raise CautionError(f"{url} was not tried, since Eaves is not running.")
    health = f"{url.rstrip('/')}/healthz"
    try:
        with build_opener(ProxyHandler({})).open(health, timeout=ANSWER_SECONDS) as response:
            if response.read(100) != b"ok\n":
                raise OSError("something else answers")
    except (OSError, HTTPException) as error:
        raise EavesError(
            f"{health} does not reach Eaves from here: {error}. Check the name, the certificate, "
            "that the proxy passes requests on, and that `up` was given this address."
        ) from error
    if url.lower().startswith("http:"):
        raise CautionError(f"{url} answers, but passwords travel unencrypted. Add a TLS proxy.")
    return f"{url} answers"
