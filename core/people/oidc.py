"""Single sign-on. django-allauth speaks OpenID Connect, and this says whose account it opens."""

import logging
from typing import Any, NoReturn

from allauth.account.adapter import get_adapter as get_account_adapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from requests import RequestException

from core.errors import EavesError
from core.locks import take_turn
from core.models import User

PROVIDER = "oidc"

logger = logging.getLogger(__name__)


@login_not_required
@never_cache
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    """Reached by a link, since the content security policy lets no form lead to another host."""
    if not settings.OIDC["url"]:
        raise Http404
    provider = get_adapter().get_provider(request, PROVIDER)
    target = request.GET.get("next", "")
    is_ours = get_account_adapter().is_safe_url(target)
    try:
        return provider.redirect(request, "login", target if is_ours else None)
    except RequestException as error:
        _fail(request, error)


@login_not_required
@never_cache
@require_GET
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    return views.callback(request, provider_id)


class Adapter(DefaultSocialAccountAdapter):
    """Ends each flow itself, since allauth's own pages for signing up are not served."""

    def new_user(self, request: HttpRequest, sociallogin: SocialLogin) -> User:
        # Another provider could give the same subject id to someone else.
        sociallogin.account.provider = settings.OIDC["url"]
        return super().new_user(request, sociallogin)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        try:
            user = _account_of(sociallogin)
        except EavesError as error:
            _turn_away(request, str(error))
        login(request, user)
        raise ImmediateHttpResponse(HttpResponseRedirect(sociallogin.state.get("next", "/")))

    def on_authentication_error(self, request: HttpRequest, provider: Any, **why: Any) -> NoReturn:
        _fail(request, why.get("exception") or request.GET.get("error", "the attempt has expired"))


@transaction.atomic
def _account_of(claims: SocialLogin) -> User:
    if claims.is_existing:
        user = claims.user
    else:
        take_turn("people")
        user = claims.account.user = _first_account_of(claims)
        claims.account.save()
    if not user.is_active:
        raise EavesError(_("Your account in Eaves is deactivated. Ask an administrator."))
    return user


def _first_account_of(claims: SocialLogin) -> User:
    """A name proves nothing, nor does an address that the provider has not verified."""
    email = next((each.email for each in claims.email_addresses if each.verified), "")
    holders = User.objects.exclude(email="").filter(email__iexact=email)
    is_taken = holders.filter(socialaccount__provider=claims.account.provider).exists()
    if len(holders) == 1 and not is_taken:
        return holders[0]
    if not settings.OIDC["admits_newcomers"]:
        raise EavesError(_("You have no account in Eaves. Ask an administrator to add you."))
    given = claims.user
    names = [given.username, given.email, given.get_full_name(), "user"]
    return User.objects.create_user(
        get_account_adapter().generate_unique_username(names),
        "" if holders else email,
        first_name=given.first_name,
        last_name=given.last_name,
    )


def _fail(request: HttpRequest, cause: object) -> NoReturn:
    logger.warning("Single sign-on failed: %r", cause)
    _turn_away(request, _("Single sign-on did not succeed. Try again, or tell an administrator."))


def _turn_away(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("login"))
