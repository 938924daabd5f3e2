from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        from django_q.conf import Conf
        from django_q.signals import post_spawn

        from core.jobs.supervisor import keep_spare

        # People wait for this queue's previews and downloads, so its workers stand ready.
        if Conf.CLUSTER_NAME == "cpu":
            post_spawn.connect(lambda **_: keep_spare(), weak=False)
