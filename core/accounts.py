"""The first administrator, and links that sign a user in without a password."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from core.models import User


class SignInTokens(PasswordResetTokenGenerator):
    """A token depends on the user's last sign-in, so using it spends it."""

    key_salt = "eaves.sign-in"


def first_administrator() -> User:
    if user := User.objects.filter(is_staff=True, is_active=True).order_by("pk").first():
        return user
    rights = {"is_superuser": True, "is_staff": True, "is_active": True}
    rights_and_no_password = {**rights, "password": make_password(None)}
    return User.objects.update_or_create(username="admin", defaults=rights_and_no_password)[0]


def sign_in_path(user: User) -> str:
    return reverse("sign-in-link", args=[user.pk, SignInTokens().make_token(user)])


def invitation_path(user: User) -> str:
    """Opening this one does not spend it, as mail scanners and chat previews would."""
    id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("invitation", args=[id, default_token_generator.make_token(user)])
