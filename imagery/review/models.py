from typing import Any, Self

import numpy as np
from django.conf import settings
from django.contrib.gis.db import models
from django.db.models import Exists, F, OuterRef

from buildings.models import Building, Change, Layer
from core.arrays import Floats
from core.models import Job
from imagery.models import Collection, Detection


class Comparison(models.Model):
    """A layer of detected roofs, set against a register or an earlier detection."""

    class State(models.TextChoices):
        DETECTING = "detecting"
        COMPARING = "comparing"
        READY = "ready"
        FAILED = "failed"

    name = models.CharField(max_length=200)
    register = models.ForeignKey(Layer, models.PROTECT, related_name="comparisons")
    detections = models.ForeignKey(Layer, models.PROTECT, related_name="+")
    collection = models.ForeignKey(
        Collection, models.SET_NULL, null=True, blank=True, related_name="comparisons"
    )
    date = models.DateField(null=True, blank=True, help_text="When the imagery was taken.")
    model_version = models.TextField(blank=True, help_text="The detector's.")
    options = models.JSONField(help_text="The tolerances, leave-outs and height models.")
    job = models.ForeignKey(
        Job, models.PROTECT, related_name="+", help_text="The detection's, until that has ended."
    )

    findings = models.JSONField(null=True, blank=True, help_text="Set once it is ready.")
    offsets = models.JSONField(default=list, help_text="A sample of them, for a map.")
    last_change = models.PositiveBigIntegerField(
        default=0, help_text="The id of the last change to the register that it knew of."
    )

    revision = models.PositiveIntegerField(default=1, help_text="Rises with every decision.")
    deleted = models.BooleanField(default=False, help_text="A deleted one can be restored.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> Comparison.State:
        if self.findings:
            return self.State.READY
        if self.job.state not in Job.ACTIVE:
            return self.State.FAILED
        is_own_job = "comparison" in self.job.arguments
        return self.State.COMPARING if is_own_job else self.State.DETECTING


def detection_of(layer: Layer) -> Detection | None:
    """How a layer came from imagery. None if it was imported."""
    return Detection.objects.select_related("job").filter(layer=layer).first()


def note_decisions(register: int) -> None:
    """See that no cached tile of a layer's cases is shown again."""
    Comparison.objects.filter(register=register).update(revision=F("revision") + 1)


def priority_of[Number: (float, Floats)](confidence: Number, size_m2: Number) -> Number:
    """A sure change comes before a doubtful one, unless that is very much larger."""
    return confidence * np.log1p(size_m2)


def _outline(help_text: str) -> Any:
    return models.GeometryField(null=True, blank=True, spatial_index=False, help_text=help_text)


class Case(models.Model):
    """A place where the imagery and the register disagree. Where they agree, nothing is stored."""

    class Kind(models.TextChoices):
        NEW = "new"
        DEMOLISHED = "demolished"
        MODIFIED = "modified"
        AMBIGUOUS = "ambiguous"

    class State(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        VISIT = "visit"

    class Origin(models.TextChoices):
        FOUND = "found"
        DRAWN = "drawn"
        CARRIED = "carried"

    comparison = models.ForeignKey(Comparison, models.PROTECT, db_index=False, related_name="cases")
    change = models.TextField(choices=Kind)
    origin = models.TextField(
        choices=Origin,
        db_default=Origin.FOUND,
        help_text="`drawn` by a reviewer, or `carried` over for a site visit that is still due.",
    )
    building = models.ForeignKey(
        Building, models.PROTECT, null=True, blank=True, related_name="cases"
    )
    point = models.PointField(help_text="A point inside it.")
    footprint = _outline("The building's outline when it was compared.")
    roof = _outline("The roofs as they lie in the imagery.")
    proposed = _outline("The walls under those roofs, where the register would have them.")

    confidence = models.FloatField(help_text="That the change is real, from 0 to 1.")
    reason = models.TextField(blank=True)
    gained_m2 = models.FloatField()
    lost_m2 = models.FloatField()
    size_m2 = models.FloatField(help_text="What is gained and lost, or else the building's area.")
    priority = models.FloatField(help_text="The confidence times the logarithm of the size.")
    east_m = models.FloatField(help_text="From a footprint here to its roof.")
    north_m = models.FloatField()
    height_m = models.FloatField(null=True, blank=True)

    state = models.TextField(choices=State, db_default=State.OPEN)
    decision = models.ForeignKey(
        "Decision",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="cases",
        help_text="The one that stands. It may have been taken in another comparison.",
    )
    holder = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        db_index=False,
        related_name="+",
        help_text="To whom it was last offered.",
    )
    held_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index("comparison", "state", F("priority").desc(), name="case_queue")]

    def __str__(self) -> str:
        return f"Case {self.pk}"


class DecisionQuerySet(models.QuerySet["Decision"]):
    def standing(self) -> Self:
        """Those that are neither undone nor replaced."""
        later = Decision.objects.filter(replaces=OuterRef("pk"), undone=None)
        return self.filter(~Exists(later), undone=None)


class Decision(models.Model):
    """What a reviewer made of a case. It also holds for the same case in later comparisons."""

    class Verdict(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        VISIT = "visit"

    class Effect(models.TextChoices):
        CREATE = "create"
        RESHAPE = "reshape"
        DEMOLISH = "demolish"
        WRONG_ENTRY = "wrong_entry"
        SURVEY = "survey"
        NOTHING = "nothing"

    case = models.ForeignKey(
        Case, models.PROTECT, related_name="decisions", help_text="As the reviewer saw it."
    )
    batch = models.UUIDField(db_index=True, help_text="Shared by those taken at once.")
    verdict = models.TextField(choices=Verdict)
    effect = models.TextField(choices=Effect, blank=True, help_text="What accepting did.")
    outline = _outline("As the reviewer drew it, where the register would have it.")
    note = models.TextField(blank=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    time = models.DateTimeField(auto_now_add=True)
    replaces = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="replacements"
    )

    change = models.ForeignKey(
        Change, models.PROTECT, null=True, blank=True, related_name="decisions"
    )
    building = models.ForeignKey(
        Building,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="decisions",
        help_text="The one that accepting made or altered, or that already showed the change.",
    )
    roof_seen_in = models.ForeignKey(
        Comparison,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="For a rejected demolition, a later comparison that did find the roof.",
    )
    undone = models.DateTimeField(null=True, blank=True)
    undone_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )

    objects = DecisionQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.case}: {self.verdict}"
