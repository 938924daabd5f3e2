"""Changing the version in use, and never to a worse one unawares."""

from django.db import transaction

from core.errors import EavesError
from core.locks import take_turn
from core.models import User
from core.versions.models import Report, Switch, Version


def warning_about(version: Version) -> str:
    """What an administrator must accept to switch to it. Going back needs no such thing."""
    latest = Switch.objects.filter(task=version.task).first()
    current, previous = (latest.after_id, latest.before_id) if latest else (None, None)
    if version.pk in (current, previous):
        return ""
    report = Report.objects.filter(task=version.task, candidate=version.pk, current=current).first()
    if report is None:
        return "It has not been compared with the model in use, so it may be worse."
    return " ".join(
        f"{trial['title']}, it scores lower than the model in use: {score:.1%} against {other:.1%}."
        for trial in report.comparison["trials"]
        if (score := trial["candidate"]["score"]) < (other := trial["current"]["score"])
    )


@transaction.atomic
def switch(version: Version, user: User, confirmed: bool = False) -> Switch:
    take_turn(f"switch {version.task}")
    current = Version.in_use(version.task)
    if version.pk == current.pk:
        raise EavesError(f"{version} is already in use.".capitalize())
    if (warning := warning_about(version)) and not confirmed:
        raise EavesError(f"{warning} Confirm, to switch all the same.")
    return Switch.objects.create(
        task=version.task, before_id=current.pk, after_id=version.pk, user=user, despite=warning
    )
