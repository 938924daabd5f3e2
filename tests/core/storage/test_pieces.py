"""Uploads in pieces, on a disk and in S3, with requests that die at the worst moments."""

import random
from io import BytesIO

import pytest
from django.db import transaction

from core import uploads
from core.errors import EavesError
from core.models import Upload
from core.storage.pieces import PART_BYTES, pieces_of

CONTENT = random.Random(0).randbytes(2 * PART_BYTES + 1000)


@pytest.fixture(params=["disk", pytest.param("s3", marks=pytest.mark.slow)])
def upload(request, db, use_storage):
    use_storage(request.param)
    return Upload.objects.create(name="flight 1.tif.gz", size=len(CONTENT))


def send(upload, start, end=None):
    return uploads.receive(upload, start, BytesIO(CONTENT[start:end]))


@pytest.mark.parametrize("cuts", [[], [PART_BYTES], [5, 5, 900, PART_BYTES + 7, 2 * PART_BYTES]])
def test_pieces_of_any_size_may_each_be_sent_twice(upload, cuts):
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        with transaction.atomic():
            send(upload, start, end)
            transaction.set_rollback(True)  # The server died before its commit.
        whole = send(upload, start, end)
    assert (whole.received, whole.path.read_bytes() == CONTENT) == (len(CONTENT), True)
    assert not pieces_of(upload).reach(5)


def test_an_upload_whose_pieces_are_lost_starts_again(upload):
    send(upload, 0, PART_BYTES + 5)
    pieces_of(upload).discard()
    with pytest.raises(EavesError, match="continues at byte 0"):
        send(upload, PART_BYTES + 5)
    assert send(upload, 0).path.read_bytes() == CONTENT


def test_an_abandoned_upload_leaves_nothing(upload):
    pieces = pieces_of(send(upload, 0, PART_BYTES + 5))
    assert pieces.reach(PART_BYTES)
    uploads.discard([upload])
    assert not pieces.reach(PART_BYTES)
