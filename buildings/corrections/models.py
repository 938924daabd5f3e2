from django.db import models

from buildings.models import Building, Change


class Edit(models.Model):
    """What one `Change` did to one building."""

    class Kind(models.TextChoices):
        CORRECTED = "corrected"
        CREATED = "created"
        RESHAPED = "reshaped"
        UPDATED = "updated"
        RETIRED = "retired"
        RESTORED = "restored"
        FLAGGED = "flagged"
        CLEARED = "cleared"

    change = models.ForeignKey(Change, models.PROTECT, related_name="edits")
    building = models.ForeignKey(Building, models.PROTECT, related_name="edits")
    kind = models.TextField(choices=Kind, db_default=Kind.CORRECTED)
    before = models.JSONField(help_text="The columns in `after`, and any that explain them.")
    after = models.JSONField(help_text="The building's columns that were written.")
    undone_by = models.ForeignKey(
        Change, models.PROTECT, null=True, db_index=False, related_name="undone_edits"
    )

    class Meta:
        ordering = ["-id"]
        # With the standing edits in it, a planner without statistics reads them for each building.
        indexes = [
            models.Index(
                fields=["undone_by"],
                condition=models.Q(undone_by__isnull=False),
                name="undone_edits",
            )
        ]

    def __str__(self) -> str:
        return f"{self.building}: {self.after}"
