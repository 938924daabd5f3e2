from django.contrib import admin

from buildings.models import Change
from core.admin import ReadOnlyAdmin


@admin.register(Change)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = ["time", "user", "layer", "action", "before", "after"]
    list_filter = ["action", "layer"]
    list_select_related = ["user", "layer"]
