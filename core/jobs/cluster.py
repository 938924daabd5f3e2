"""A django-q2 cluster for the queue that `Q_CLUSTER_NAME` names, as a process of its own."""

import os
import signal
import uuid
from multiprocessing import Event, Process, set_start_method

import django

from core.startup import travel_light


def main() -> None:
    # As django-q2 starts its workers. Otherwise its locks would outlive us, in /dev/shm.
    set_start_method("fork")
    travel_light()
    django.setup()
    from django_q.cluster import Sentinel
    from django_q.conf import Conf
    from django_q.signals import post_spawn

    from core.jobs.gpus import report_for_duty
    from core.jobs.supervisor import get_ready
    from core.models import Job

    class AllOrNothing(Sentinel):
        def reincarnate(self, process: Process) -> None:
            """End the whole cluster, which is then started afresh.

            A worker that dies idle takes its queue's lock with it, so a successor would hang.
            """
            os.killpg(0, signal.SIGKILL)

    # People wait for this queue's previews and downloads, so its workers stand ready.
    if Conf.CLUSTER_NAME == Job.CPU:
        post_spawn.connect(lambda **_: get_ready(), weak=False)
    else:
        post_spawn.connect(lambda **_: report_for_duty(), weak=False)
    AllOrNothing(Event(), Event(), uuid.uuid4())


if __name__ == "__main__":
    main()
