"""A limit on guessing passwords, kept in the database so that every process shares it.

Attempts are counted by name, never by address alone: behind a proxy all may share one address.
A browser in which the name has signed in has a count of its own, which strangers cannot fill.
"""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from core.locks import take_turn
from core.people.models import Attempt

WINDOW_MINUTES = 15
MAX_ATTEMPTS_FROM_ONE_SOURCE = 5
MAX_ATTEMPTS_BY_STRANGERS = 25
COOKIE = "eaves_known"
COOKIE_LIFE = timedelta(days=365)
THROTTLED = "throttled"


def remember_browser[R: HttpResponseBase](request: HttpRequest, response: R) -> R:
    response.set_signed_cookie(
        COOKIE,
        _hashed(request.user.get_username()),
        max_age=COOKIE_LIFE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


class ThrottledForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        name = _hashed(self.cleaned_data["username"])
        is_known = self.request.get_signed_cookie(COOKIE, None, max_age=COOKIE_LIFE) == name
        source = "" if is_known else _hashed(self.request.META.get("REMOTE_ADDR", ""))
        _count(name, source)
        cleaned = super().clean()
        Attempt.objects.filter(name=name, source=source).delete()
        return cleaned


@transaction.atomic
def _count(name: str, source: str) -> None:
    """Before the password is checked, so that attempts made side by side are all counted."""
    take_turn("sign in")
    Attempt.objects.filter(made__lt=Now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    recent = Attempt.objects.filter(name=name)
    if recent.filter(source=source).count() >= MAX_ATTEMPTS_FROM_ONE_SOURCE or (
        source and recent.exclude(source="").count() >= MAX_ATTEMPTS_BY_STRANGERS
    ):
        message = _(
            "Too many wrong passwords. "
            "Wait %(minutes)s minutes, or ask an administrator for a link."
        )
        raise ValidationError(message, THROTTLED, {"minutes": WINDOW_MINUTES})
    Attempt.objects.create(name=name, source=source)


def _hashed(text: str) -> str:
    return salted_hmac("eaves.throttle", text, algorithm="sha256").hexdigest()
