"""What a run may start from. The API names a detector, an upload or a hub model, never a path."""

import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from tempfile import TemporaryDirectory

from django.core.exceptions import PermissionDenied

from core import uploads
from core.errors import EavesError
from core.models import Upload, User
from imagery import detectors
from imagery.training.models import Run

UPLOAD = re.compile(r"uploads/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
HUB_MODEL = re.compile(r"hub/(\w[\w.-]*/\w[\w.-]*)")
STARTS_FROM = {"fast": ("fast",), "maskrcnn": ("fast", "maskrcnn")}
"""For each method that takes weights, the methods of the detectors that it can go on from."""


def check(weights: str, method: str, user: User) -> Upload | None:
    """Refuse what this user or this method cannot start from. Returns the upload, if it is one."""
    if not weights:
        return None
    if method not in STARTS_FROM:
        raise EavesError(f"The {method} method starts from no weights. Leave them out.")
    upload = UPLOAD.fullmatch(weights)
    if not (upload or HUB_MODEL.fullmatch(weights)):
        if (made_by := detectors.find(weights).card.method) not in STARTS_FROM[method]:
            raise EavesError(f"The {method} method cannot go on from a {made_by} detector.")
        return None
    if not user.is_staff:
        raise PermissionDenied("Only an administrator may start from outside weights.")
    if method != "maskrcnn":
        raise EavesError("Only Mask R-CNN starts from outside weights. Choose a detector instead.")
    stored = uploads.by_id(upload[1]) if upload else None
    if stored and not stored.file:
        raise EavesError("The upload of the weights is not complete. Finish it first.")
    return stored


@contextmanager
def at_hand(run: Run) -> Iterator[str]:
    """The run's weights, as its method takes them."""
    if run.upload:
        yield str(run.upload.gdal_path())
    elif model := HUB_MODEL.fullmatch(run.weights):
        # The method would take a path of the same name first, and an empty folder has none.
        with TemporaryDirectory() as nowhere, chdir(nowhere):
            yield model[1]
    elif run.weights:
        with detectors.find(run.weights).folder() as folder:
            yield str(folder)
    else:
        yield ""
