"""Jobs, each in a real child process."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.core.files.base import ContentFile
from django.db import connections, transaction
from django.utils import timezone
from django_q.models import OrmQ

from core.errors import ChoiceError, EavesError
from core.jobs import child, gpus, queue, supervisor, upkeep
from core.models import Job
from core.progress import silent
from tests.core.tasks import look_around, work
from tests.installed import eventually

pytestmark = pytest.mark.django_db(transaction=True)


def start(**arguments):
    return queue.start(work, "Work", None, **arguments)


def fresh(job):
    return Job.objects.get(pk=job.pk)


def silence(job, **fields):
    Job.objects.filter(pk=job.pk).update(heartbeat=timezone.now() - 2 * upkeep.SILENCE, **fields)


def test_a_job_reports_its_progress_and_keeps_its_result(tmp_path):
    gate = tmp_path / "go on"
    job, seen = start(until=str(gate)), []

    def watch(*report):
        seen.append((*report, fresh(job).progress))
        gate.touch()

    assert supervisor.run_here(job, watch) == {"answer": 42}
    assert seen == [(0.5, "Half way", 0.5)]
    assert "Half way" in fresh(job).log
    assert (fresh(job).state, fresh(job).progress) == ("succeeded", 1)
    assert fresh(job).message == "Half way"


def test_a_job_that_is_offered_twice_runs_once():
    job = start()
    supervisor.run_here(job, silent)
    supervisor.serve(job.queue)
    assert (fresh(job).attempts, Group.objects.count()) == (1, 1)


@pytest.mark.parametrize(
    ("then", "message"),
    [
        ("refuse", "upside down"),
        ("crash", "stopped abruptly"),
        ("divide", "fault of its own"),
        ("fill the disk", "disk is full"),
    ],
)
def test_a_failure_is_told_plainly_and_leaves_nothing(then, message):
    job = start(then=then)
    with pytest.raises(EavesError, match=message):
        supervisor.run_here(job, silent)
    assert fresh(job).state == "failed"
    assert not Group.objects.exists()
    assert ("ZeroDivisionError" in fresh(job).log) == (then == "divide")


def test_a_training_is_resumed_after_a_crash_and_never_takes_a_cpu_worker():
    job = start(trains=True, then="crash")
    silence(job, attempts=upkeep.MAX_ATTEMPTS - 2)
    upkeep.reap()
    with pytest.raises(EavesError, match="stopped abruptly"):
        supervisor.run_here(job, silent)
    assert (fresh(job).queue, fresh(job).attempts) == ("gpu", upkeep.MAX_ATTEMPTS)


def test_a_training_gets_the_libraries_and_cores_that_its_worker_does_without(monkeypatch):
    monkeypatch.setenv("MKL_NUM_THREADS", "1")
    job = queue.start(look_around, "Look", None, trains=True)
    assert supervisor.run_here(job, silent) == {"library": "sklearn", "threads": None}


def test_the_gpu_queue_is_left_to_a_worker_that_has_one(monkeypatch):
    job = start(trains=True)
    with ThreadPoolExecutor(1) as other_worker:
        with monkeypatch.context() as patch:
            patch.setattr(gpus, "HAS_GPU", True)
            assert other_worker.submit(gpus.report_for_duty).result()
        supervisor.serve(Job.GPU)
        other_worker.submit(connections.close_all)
    assert fresh(job).state == "queued"
    assert eventually(gpus.report_for_duty)


def test_a_question_comes_with_its_choices():
    with pytest.raises(ChoiceError) as raised:
        supervisor.run_here(start(then="ask"), silent)
    assert (raised.value.option, raised.value.choices) == ("layer", ["a", "b"])


def test_cancel_stops_a_running_job_and_retry_runs_it_again(tmp_path, api, settings):
    gate = tmp_path / "go on"
    job = start(until=str(gate))
    with pytest.raises(EavesError, match="cancelled"):
        supervisor.run_here(job, lambda *_: api.post(f"/api/jobs/{job.pk}/cancel/"))
    assert not Group.objects.exists()
    assert not list(settings.FILE_UPLOAD_TEMP_DIR.glob("job-*"))
    assert api.post(f"/api/jobs/{job.pk}/cancel/").status_code == 400

    gate.touch()
    assert api.post(f"/api/jobs/{job.pk}/retry/").data["state"] == "queued"
    assert supervisor.run_here(job, silent) == {"answer": 42}
    assert api.post(f"/api/jobs/{job.pk}/retry/").status_code == 400


def test_a_run_that_lost_its_claim_cannot_commit():
    job = start()
    Job.objects.update(state="running", claim="00000000-0000-0000-0000-000000000001")
    stale = fresh(job)
    Job.objects.update(claim="00000000-0000-0000-0000-000000000002")
    child.execute(stale, silent)
    assert (fresh(job).state, Group.objects.count()) == ("running", 0)


def test_a_job_is_not_offered_if_its_transaction_fails():
    with transaction.atomic():
        start()
        transaction.set_rollback(True)
    assert not OrmQ.objects.exists()


def test_a_silent_job_is_queued_again_until_its_attempts_run_out():
    alive, dead, hopeless = start(), start(), start()
    Job.objects.update(state="running", attempts=1)
    silence(dead)
    silence(hopeless, attempts=upkeep.MAX_ATTEMPTS)
    upkeep.reap()
    assert [fresh(job).state for job in (alive, dead, hopeless)] == ["running", "queued", "failed"]


def test_a_lost_offer_is_made_again_once():
    job = start()
    OrmQ.objects.all().delete()
    for _ in range(2):
        silence(job)
        upkeep.reap()
    assert OrmQ.objects.count() == 1


def test_stopping_a_worker_costs_its_job_no_attempt():
    job = start()
    Job.objects.update(state="running", attempts=1, worker="here")
    upkeep.hand_back("here")
    assert (fresh(job).state, fresh(job).attempts) == ("queued", 0)


def test_a_dead_workers_job_is_queued_again_at_once_and_that_was_an_attempt():
    ours, theirs = start(), start()
    for job, worker in ((ours, "here"), (theirs, "there")):
        Job.objects.filter(pk=job.pk).update(state="running", attempts=1, worker=worker)
    upkeep.take_back("here")
    assert (fresh(ours).state, fresh(ours).attempts, fresh(theirs).state) == (
        "queued",
        1,
        "running",
    )


def test_a_command_does_not_wait_for_ever_on_a_worker_that_is_gone():
    job = start()
    silence(job, state="running")
    assert supervisor.run_here(job, silent) == {"answer": 42}


def test_a_job_that_loses_the_database_runs_again_and_leaves_one_result():
    job = start(then="disconnect once")
    assert supervisor.run_here(job, silent) == {"answer": 42}
    assert [*Group.objects.values_list("name", flat=True)] == ["made by attempt 2"]


def test_a_job_outlives_the_process_that_it_was_forked_from():
    job = start(then="kill the fork server")
    assert supervisor.run_here(job, silent) == {"answer": 42}
    assert (fresh(job).attempts, Group.objects.count()) == (1, 1)


def test_a_download_is_kept_for_a_week(api):
    old, new = start(), start()
    for job, days in ((old, 8), (new, 6)):
        job.finished = timezone.now() - timedelta(days=days)
        job.output.save("out.csv", ContentFile(b"a"))
    upkeep.tidy()
    assert api.get(f"/api/jobs/{old.pk}/download/").status_code == 404
    assert api.get(f"/api/jobs/{new.pk}/download/").status_code == 200
    assert not old.output.storage.exists(old.output.name)
