from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from core.admin import ReadOnlyAdmin
from retrieval.models import Entry


@admin.register(Entry)
class EntryAdmin(ReadOnlyAdmin):
    list_display = ["name", "file", "top", "side", "period", "licence", "created"]
    list_filter = ["top", "side"]
    search_fields = ["search_words"]
    exclude = ["in_library", "query", "key", "revision", "search_words"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return Entry.objects.library()
