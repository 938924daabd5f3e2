from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest

from core.models import Job, User


@admin.register(User)
class PersonAdmin(UserAdmin):
    """Roles are changed on the People page, which guards the last administrator."""

    readonly_fields = ["is_active", "is_staff", "is_superuser", "last_login", "date_joined"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(admin.ModelAdmin):
    """For records that only the app may change, since it keeps their history."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["title", "state", "owner", "created", "finished"]
    list_filter = ["state"]
    exclude = ["result", "output", "whole", "number", "finish", "private"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return Job.objects.public()
