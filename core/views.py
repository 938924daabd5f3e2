"""Signing in, choosing a password, and the health check."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView, PasswordChangeView, PasswordResetConfirmView
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from core.accounts import SignInTokens
from core.models import User
from core.people.throttle import THROTTLED, ThrottledForm, remember_browser

CAME_BY_LINK = "came_by_link"


class SignInView(LoginView):
    template_name = "sign_in.html"
    form_class = ThrottledForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        name = settings.OIDC["name"] or _("your organisation's account")
        return super().get_context_data(provider=settings.OIDC["url"] and name, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        return remember_browser(self.request, super().form_valid(form))

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, THROTTLED):
            response.status_code = HTTPStatus.TOO_MANY_REQUESTS
        return response


class InvitationView(PasswordResetConfirmView):
    template_name = "welcome.html"
    success_url = "/"
    post_reset_login = True

    def form_valid(self, form: Any) -> HttpResponse:
        return remember_browser(self.request, super().form_valid(form))


@login_not_required
@never_cache
@require_GET
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user and SignInTokens().check_token(user, token):
        login(request, user)
        request.session[CAME_BY_LINK] = True
    elif not request.user.is_authenticated:
        messages.error(request, _("That link has been used or has expired."))
    return redirect("/")


class PasswordView(PasswordChangeView):
    """Asks for the old password, except from someone who came by a link."""

    template_name = "password.html"
    success_url = "/"

    def get_form_class(self) -> type[Any]:
        return SetPasswordForm if self.request.session.get(CAME_BY_LINK) else PasswordChangeForm

    def form_valid(self, form: Any) -> HttpResponse:
        self.request.session.pop(CAME_BY_LINK, None)
        return remember_browser(self.request, super().form_valid(form))


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        connection.ensure_connection()
    except DatabaseError:
        return HttpResponse("no database\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
