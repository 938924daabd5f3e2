"""A process with another release, key or storage than the installation's does no harm."""

from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Q

from core.errors import EavesError
from core.jobs import outcomes, supervisor
from core.models import Installation, Job, Upload
from eaves import membership


@pytest.fixture(autouse=True)
def installation(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "server"
    membership.lead()
    membership.require()


def test_another_release_is_refused_and_claims_nothing():
    job = Job.objects.create()
    Installation.objects.update(release="9.0.0")
    with pytest.raises(EavesError, match=r"installation runs 9\.0\.0"):
        membership.require()
    assert supervisor._claim(Q()) is None
    membership.lead()
    assert supervisor._claim(Q()) == job


def test_an_upgrade_takes_back_what_the_old_release_is_doing():
    run = Job.objects.create(state="running", claim=uuid4())
    split = Job.objects.create(state="running", finish="later")
    membership.dismiss_other_releases()
    assert run.while_claimed().exists()

    Installation.objects.update(release="0.1.0")
    membership.dismiss_other_releases()
    assert not outcomes.succeed(run, {})
    assert dict(Job.objects.values_list("pk", "state")) == {run.pk: "queued", split.pk: "running"}


def test_an_older_release_cannot_take_over(monkeypatch):
    monkeypatch.setattr("eaves.schema.applied", lambda: {("core", "9999_later")})
    with pytest.raises(EavesError, match="newer Eaves"):
        membership.dismiss_other_releases()


def test_another_key_other_files_or_an_unused_database_is_refused(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "worker"
    with pytest.raises(EavesError, match="does not see the server's files"):
        membership.require()
    settings.SECRET_KEY = "another"
    with pytest.raises(EavesError, match="Set EAVES_SECRET_KEY"):
        membership.require()
    Installation.objects.all().delete()
    with pytest.raises(EavesError, match="Start `eaves up`"):
        membership.require()


def test_storage_changes_only_with_its_files_and_never_to_that_of_another_installation(
    settings, monkeypatch, tmp_path
):
    Upload.objects.create(name="a", size=1, file=ContentFile(b"a", "a"))
    settings.MEDIA_ROOT = tmp_path / "bucket"
    monkeypatch.setenv("EAVES_S3_URL", "s3://bucket")
    with pytest.raises(EavesError, match="in the data folder, and not in s3://bucket"):
        membership.lead()

    other = default_storage.save(f"installation/{uuid4()}", ContentFile(b""))
    with pytest.raises(EavesError, match="another installation"):
        membership.lead()
    membership.require_vacant([other])  # As when its backup is restored.

    settings.MEDIA_ROOT = (tmp_path / "server").copy(tmp_path / "copy")
    membership.lead()
    assert Installation.objects.get().files == "s3://bucket"
