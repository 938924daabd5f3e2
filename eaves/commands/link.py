"""Print a link that signs a user in once, within a day: for a new user or a lost password."""

import os
from argparse import ArgumentParser, Namespace

from core.errors import EavesError
from eaves import installation


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("username", nargs="?", help="default: the first administrator")
    parser.add_argument(
        "--public-url",
        default=os.environ.get("EAVES_PUBLIC_URL") or "http://127.0.0.1:8000",
        help="where Eaves runs (default: %(default)s)",
    )


def run(args: Namespace) -> None:
    with installation.opened():
        from core.accounts import first_administrator, sign_in_path
        from core.models import User

        named = User.objects.filter(username=args.username, is_active=True)
        user = named.first() if args.username else first_administrator()
        if user is None:
            raise EavesError(f"No active user is called {args.username!r}. Add one under People.")
        print(args.public_url.rstrip("/") + sign_in_path(user))
