import hashlib
import secrets
from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from core.models import User

KEY_BYTES = 20
# A map asks for dozens of tiles a second, and each would otherwise be a write.
LAST_USE_PRECISION = timedelta(minutes=1)


def digest_of(key: str) -> str:
    """A key is random and long, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(key.encode()).hexdigest()


class Token(models.Model):
    """Lets a program act as its user. Only the digest of its key is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True, help_text="What it is for.")
    read_only = models.BooleanField(default=False, help_text="It can only look and download.")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(db_default=Now())
    last_used = models.DateTimeField(null=True, blank=True, help_text="To within a minute.")

    key: str
    """Known only to a token that has just been issued."""

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str = "", *, read_only: bool = False) -> Self:
        key = secrets.token_hex(KEY_BYTES)
        token = cls.objects.create(user=user, name=name, read_only=read_only, digest=digest_of(key))
        token.key = key
        return token

    @classmethod
    def find(cls, key: str) -> Self | None:
        valid = cls.objects.filter(user__is_active=True).select_related("user")
        return valid.filter(digest=digest_of(key)).first()

    def note_use(self) -> None:
        now = timezone.now()
        if self.last_used is None or now - self.last_used > LAST_USE_PRECISION:
            Token.objects.filter(pk=self.pk).update(last_used=now)


class Attempt(models.Model):
    """A recent try at a password that has not proved right."""

    # Both are hashed, since people type their password as their name.
    name = models.CharField(max_length=64, db_index=True)
    source = models.CharField(max_length=64, help_text="Empty for a browser that knows the name.")
    made = models.DateTimeField(db_default=Now(), db_index=True)

    def __str__(self) -> str:
        return f"Attempt at {self.made}"
