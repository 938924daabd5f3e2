"""Changing people's accounts, so that someone is always left to administer Eaves."""

from typing import Any

from django.db import transaction

from core.errors import ConflictError
from core.locks import take_turn
from core.models import User


@transaction.atomic
def amend(id: int, **changes: Any) -> User:
    take_turn("people")  # Or two administrators could demote each other at once.
    person = User.objects.select_for_update().get(pk=id)
    for name, value in changes.items():
        setattr(person, name, value)
    if not person.is_active:
        # Sessions and links are signed with the password, so none returns with the account.
        person.set_unusable_password()
        person.tokens.all().delete()
    person.save()
    if not User.objects.filter(is_staff=True, is_active=True).exists():
        raise ConflictError(f"{person} is the last administrator. Appoint another one first.")
    return person
