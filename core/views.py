"""Signing in by link, choosing a password, and the health check."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import PasswordChangeView
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from core.accounts import SignInTokens
from core.models import User

CAME_BY_LINK = "came_by_link"


@login_not_required
@never_cache
@require_GET
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user and SignInTokens().check_token(user, token):
        login(request, user)
        request.session[CAME_BY_LINK] = True
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or has expired.")
    return redirect("/")


class PasswordView(PasswordChangeView):
    """Asks for the old password, except from someone who came by a link."""

    template_name = "password.html"
    success_url = "/"

    def get_form_class(self) -> type[SetPasswordForm]:
        return SetPasswordForm if self.request.session.get(CAME_BY_LINK) else PasswordChangeForm

    def form_valid(self, form: Any) -> HttpResponse:
        self.request.session.pop(CAME_BY_LINK, None)
        return super().form_valid(form)


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        connection.ensure_connection()
    except DatabaseError:
        return HttpResponse("no database\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
