"""Jobs that are split into chunks, in real child processes and with real workers."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.db.models import Q
from django.utils import timezone
from django_q.models import OrmQ

from core.errors import EavesError
from core.jobs import child, outcomes, queue, supervisor, upkeep
from core.models import Job
from core.progress import silent
from eaves.paths import ROOT
from eaves.processes import Cluster
from tests.core.tasks import count_to, work
from tests.installed import eventually

pytestmark = pytest.mark.django_db(transaction=True)


def start(last, **arguments):
    return queue.start(count_to, "Count", None, last=last, **arguments)


def fresh(job):
    return Job.objects.get(pk=job.pk)


def counted():
    return sorted(int(name.split()[-1]) for name in Group.objects.values_list("name", flat=True))


def step():
    """Do what a worker would do next, in this process."""
    run = supervisor._claim(Q())
    child.execute(run, silent)
    return run


def age(jobs):
    jobs.update(heartbeat=timezone.now() - 2 * upkeep.SILENCE)


@pytest.fixture
def troubled(tmp_path):
    def troubled(trouble, times=1):
        for number in range(times):
            (tmp_path / str(number)).touch()
        return start(4, trouble_at=3, trouble=trouble, marks=str(tmp_path))

    return troubled


def test_chunks_share_one_process_and_show_as_one_job(api, monkeypatch):
    announced, seen = [], []
    monkeypatch.setattr(supervisor, "announce", lambda job: announced.append(job.pk))
    monkeypatch.setattr(supervisor, "ANNOUNCE_CHUNKS_EVERY_SECONDS", 600)
    job = start(40)

    def watch(*report):
        seen.append((*report, api.get("/api/jobs/").data["count"]))

    result = supervisor.run_here(job, watch)
    assert result["number"] == counted() == list(range(1, 41))
    assert len(set(result["process"])) == 1
    assert seen == [(pytest.approx(0.98 / 40), "Counted 1", 1), (1, "Added up", 1)]
    assert announced == [job.pk] * 4  # It started, split, made its first step and ended.
    assert Job.objects.count() == 1


def test_a_job_with_no_chunks_still_finishes():
    job = start(0)
    step(), step()
    assert fresh(job).result == {"number": [], "process": []}


def test_a_crash_costs_one_chunk(troubled):
    result = supervisor.run_here(troubled("crash"), silent)
    assert result["number"] == counted() == [1, 2, 3, 4]
    before, _, after, last = result["process"]
    assert before != after == last


def test_a_chunk_that_keeps_crashing_fails_the_job(troubled):
    with pytest.raises(EavesError, match="stopped abruptly"):
        supervisor.run_here(troubled("crash", outcomes.MAX_ATTEMPTS), silent)
    assert counted() == [1, 2]


def test_a_failed_chunk_stops_the_rest_and_a_retry_does_only_those(troubled, api):
    job = troubled("refuse")
    for _ in range(4):
        step()
    assert (fresh(job).state, fresh(job).error) == ("failed", "3 is unlucky.")
    assert (counted(), Job.objects.active().count()) == ([1, 2], 0)

    retried = api.post(f"/api/jobs/{job.pk}/retry/").data
    assert (retried["state"], retried["error"]) == ("running", "")
    assert retried["progress"] == pytest.approx(0.49)
    assert [step().number for _ in range(3)] == [3, 4, 0]
    assert fresh(job).result["number"] == counted() == [1, 2, 3, 4]


def test_cancel_stops_the_chunk_that_is_running(troubled, tmp_path):
    job = troubled("hang")

    def cancel_when_it_hangs():
        eventually(lambda: not any(tmp_path.iterdir()))
        queue.cancel(job)
        connection.close()

    with ThreadPoolExecutor(1) as beside:
        beside.submit(cancel_when_it_hangs)
        with pytest.raises(EavesError, match="cancelled"):
            supervisor.run_here(job, silent)
    assert (counted(), Job.objects.active().count()) == ([1, 2], 0)


def test_a_chunk_that_runs_twice_counts_once():
    job = start(1)
    step()
    slow = supervisor._claim(Q())
    age(Job.objects.all())
    upkeep.reap()
    assert (fresh(job).state, fresh(slow).state) == ("running", "queued")
    child.execute(slow, silent)
    assert counted() == []
    step(), step()
    assert fresh(job).result["number"] == counted() == [1]


def test_short_jobs_and_small_split_ones_go_before_a_flight():
    flight = start(3000)
    for _ in range(4):
        step()
    assert OrmQ.objects.count() <= 2
    small, short = start(2), queue.start(work, "Preview", None)
    order = [step() for _ in range(6)]
    assert [run.whole or run for run in order] == [small, short, small, small, small, flight]
    assert fresh(small).state == fresh(short).state == "succeeded"


def test_chunks_leave_the_gpu_queue_only_if_nobody_serves_it():
    job = start(3, to_queue=Job.GPU)
    step()
    age(job.chunks)
    child.execute(supervisor._claim(Q(queue=Job.GPU)), silent)
    upkeep.reap()
    assert not job.chunks.filter(queue=Job.CPU).exists()

    age(job.chunks)
    OrmQ.objects.all().delete()
    upkeep.reap()
    assert job.chunks.filter(queue=Job.CPU).count() == 2
    assert OrmQ.objects.get().key == Job.CPU


def test_two_workers_share_the_chunks_and_make_way_for_a_short_job(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    job = start(10_000, seconds=0.1)
    done = job.chunks.filter(state="succeeded")
    with Cluster(Job.CPU):
        eventually(lambda: len({chunk.result["process"] for chunk in done.all()}) == 2)
        short = queue.start(work, "Preview", None)
        eventually(lambda: fresh(short).state == "succeeded")
    assert not job.chunks.filter(state="running").exists()  # They were handed back.
    Group.objects.filter(name__startswith="made").delete()
    assert counted() == sorted(done.values_list("number", flat=True))
