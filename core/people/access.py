"""What each role may do. A request that could change something needs an editor, unless listed."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

# Searches and downloads, whose question is too long for an address or starts a job.
QUESTIONS = {
    "POST api/layers/<int:pk>/export/",
    "POST api/layers/<int:id>/handover/",
    "POST api/lookalikes/",
    "POST api/training-sets/<int:pk>/export/",
}
# These touch only what is the asker's own, and their views see to that.
OWN_AFFAIRS = {
    "POST api/jobs/<int:pk>/cancel/",
    "POST api/queries/",
    "DELETE api/queries/<uuid:pk>/",
    "POST api/tokens/",
    "DELETE api/tokens/<int:pk>/",
    "POST api/uploads/",
    "PUT api/uploads/<uuid:pk>/content/",
    "POST password/",
    "POST sign-out/",
}
VIEWERS_REFUSAL = "A viewer cannot change anything. Ask an administrator to make you an editor."


def _route(request: HttpRequest) -> str:
    return f"{request.method} {request.resolver_match and request.resolver_match.route}"


def _only_reads(request: HttpRequest) -> bool:
    return request.method in SAFE_METHODS or _route(request) in QUESTIONS


def _role_allows(request: Any) -> bool:
    return request.user.can_edit or _only_reads(request) or _route(request) in OWN_AFFAIRS


def is_read_only(request: Request) -> bool:
    """Whether it came with a read-only token."""
    return getattr(request.auth, "read_only", False)


class ByRole(BasePermission):
    """The API's rule. A view that asks for more extends it."""

    message = VIEWERS_REFUSAL

    def has_permission(self, request: Request, view: Any) -> bool:
        if is_read_only(request):
            self.message = "This token is read-only."
            return _only_reads(request)
        return request.user.is_authenticated and _role_allows(request)


class Administrators(ByRole):
    message = "Only an administrator may do that."

    def has_permission(self, request: Request, view: Any) -> bool:
        is_allowed = super().has_permission(request, view)
        return is_allowed and request.user.is_staff and not is_read_only(request)


class RoleMiddleware(LoginRequiredMiddleware):
    """The same rule for the views outside the API."""

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        is_guarded = getattr(view_func, "login_required", True)
        if is_guarded and request.user.is_authenticated and not _role_allows(request):
            raise PermissionDenied(VIEWERS_REFUSAL)
        return super().process_view(request, view_func, view_args, view_kwargs)
