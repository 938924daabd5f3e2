from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from core.models import User
from core.people.models import Token


class Command(BaseCommand):
    """Django REST framework's command of this name, for tokens that are stored hashed."""

    help = "Make an API token for a user, and print it. It is never shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="", help="what it is for")
        parser.add_argument("--read-only", action="store_true", help="it can only look")
        parser.add_argument(
            "-r", "--reset", action="store_true", help="revoke the user's tokens of that name"
        )

    def handle(self, username: str, name: str, read_only: bool, reset: bool, **_: Any) -> None:
        if not (user := User.objects.filter(username=username, is_active=True).first()):
            raise CommandError(f"No active user is called {username!r}.")
        if reset:
            user.tokens.filter(name=name).delete()
        token = Token.issue(user, name, read_only=read_only)
        self.stdout.write(f"Generated token {token.key} for user {username}")
