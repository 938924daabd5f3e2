from typing import Any

from django.conf import settings
from django.contrib.gis.db import models
from django.contrib.gis.db.models.functions import Intersection
from django.contrib.gis.geos import Polygon
from django.contrib.postgres.fields import ArrayField
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Case, F, Func, Q, Value, When

from buildings import palette
from buildings.attribution import joint_credit
from buildings.labels import (
    CORRECTED,
    NON_RESIDENTIAL,
    PREDICTED,
    RECORDED,
    RESIDENTIAL,
    RESIDENTIAL_FROM,
    TYPES_OF_USE,
    USE_TYPES,
)
from core.models import Upload, User

SURE_FROM, LIKELY_FROM = 0.9, 0.7  # The probability of the predicted use.

USES = [(value, value) for value in palette.USES]
TYPES = [(value, value) for value in USE_TYPES]
SHAPES = [(value, value) for value in palette.SHAPES]


class LayerQuerySet(models.QuerySet["Layer"]):
    def live(self) -> LayerQuerySet:
        return self.filter(deleted=False)

    def extracts_at(self, extent: Polygon) -> LayerQuerySet:
        """The layers with context on this ground, those that cover most of it first."""
        extent.srid = 4326
        shared = Intersection("extent", extent)
        area = Func(shared, function="ST_Area", output_field=models.FloatField())
        extracts = self.live().filter(
            holds=Layer.Holds.BUILDINGS, feature_count__gt=0, extent__intersects=extent
        )
        return extracts.order_by(area.desc(), "-id")


class Layer(models.Model):
    """The buildings of one file or one detection and, from an extract, what is around them."""

    class Holds(models.TextChoices):
        BUILDINGS = "buildings"
        POIS = "pois"
        ROADS = "roads"
        LAND_USE = "land_use"

    name = models.CharField(max_length=200)
    holds = models.TextField(choices=Holds, db_default=Holds.BUILDINGS, default=Holds.BUILDINGS)
    upload = models.ForeignKey(Upload, models.PROTECT, null=True, blank=True, related_name="+")
    format = models.TextField()
    crs = models.TextField(help_text="The source's CRS, as WKT.")
    crs_name = models.TextField()
    schema = models.BinaryField(help_text="The source's columns and types, as an Arrow schema.")
    columns = models.JSONField(help_text="Which of the source's columns mean what.")
    attribution = models.TextField(blank=True)
    flaws = models.JSONField(default=list, help_text="What was repaired or skipped, and why.")
    extent = models.PolygonField(spatial_index=False)
    building_count = models.PositiveIntegerField()
    feature_count = models.PositiveIntegerField(help_text="Roads, POIs, land use and water.")
    min_confidence = models.FloatField(
        null=True, blank=True, help_text="Detected buildings below it count only if asked for."
    )

    context = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The layer whose roads, POIs and land use surround these buildings.",
    )
    surroundings = models.ManyToManyField(
        "self",
        symmetrical=False,
        blank=True,
        related_name="surrounded",
        help_text="The layers of POIs, roads or land use that the last classification drew on.",
    )
    night_light = models.ForeignKey(Upload, models.PROTECT, null=True, blank=True, related_name="+")
    classification = models.ForeignKey(
        "Classification", models.PROTECT, null=True, blank=True, related_name="+"
    )

    revision = models.PositiveIntegerField(default=1, help_text="Rises with every change.")
    deleted = models.BooleanField(default=False, help_text="A deleted layer can be restored.")
    created = models.DateTimeField(auto_now_add=True)

    objects = LayerQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def credits(self) -> str:
        sources = (self, self.context, *self.surroundings.all())
        return joint_credit(*(source.attribution for source in sources if source))

    def lock(self) -> None:
        """Wait for other writers, and read the row afresh. Do so before changing its buildings."""
        self.refresh_from_db(from_queryset=Layer.objects.select_for_update(no_key=True))

    def amend(self, action: Change.Action, user: User | None, **values: Any) -> None:
        """Change fields, and note it in the history. Call it in a transaction."""
        self.lock()
        changed = {name: value for name, value in values.items() if getattr(self, name) != value}
        if changed:
            before = {name: getattr(self, name) for name in changed}
            Layer.objects.filter(pk=self.pk).update(**changed)
            self.note(action, user, before=before, after=changed)
            self.refresh_from_db()

    def note(self, action: Change.Action, user: User | None, **details: Any) -> Change:
        """Add to the history, and raise the revision so that nothing cached is shown again."""
        Layer.objects.filter(pk=self.pk).update(revision=F("revision") + 1)
        return self.changes.create(action=action, user=user, **details)


class Classification(models.Model):
    """One run of the models over a layer. Each prediction points to the run that made it."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="classifications")
    shape_version = models.TextField()
    use_version = models.TextField()
    use_basis = models.TextField(help_text="What the predicted uses rest on, in a sentence.")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.shape_version} and {self.use_version}"


def _derived(expression: models.Expression) -> models.GeneratedField:
    return models.GeneratedField(
        expression=expression, output_field=models.TextField(), db_persist=True
    )


def _text(value: str) -> Value:
    return Value(value, output_field=models.TextField())


def surer_than(probability: float) -> Q:
    return Q(p_residential__gte=probability) | Q(p_residential__lte=round(1 - probability, 6))


# A generated column cannot read another, so these say again what `use` comes to.
def _known_as(use: str) -> Q:
    return Q(corrected_use=use) | Q(corrected_use="", recorded_use=use)


IS_RESIDENTIAL = _known_as(RESIDENTIAL) | Q(
    corrected_use="", recorded_use="", p_residential__gte=RESIDENTIAL_FROM
)
TYPE_IS_RECORDED = Q(_known_as(RESIDENTIAL), recorded_type__in=TYPES_OF_USE[RESIDENTIAL]) | Q(
    _known_as(NON_RESIDENTIAL), recorded_type__in=TYPES_OF_USE[NON_RESIDENTIAL]
)


class Retirement(models.TextChoices):
    """Why a building has left the register."""

    DEMOLISHED = "demolished"
    WRONG_ENTRY = "wrong_entry", "It never stood there"
    DROPPED = "dropped", "A newer edition lacks it"
    WITHDRAWN = "withdrawn", "Its creation was reverted"


# Negated, this tells the query planner that nearly all rows pass, even before it has statistics.
IS_RETIRED = Q(retired__in=Retirement.values)
OWN_ID_PREFIX = "eaves-"
"""Starts the `source_id` of a building that was made here, until it gets an official one."""
IS_MADE_HERE = Q(source_id__startswith=OWN_ID_PREFIX)


class StandingBuildings(models.Manager["Building"]):
    def get_queryset(self) -> models.QuerySet[Building]:
        return super().get_queryset().exclude(IS_RETIRED)


class Building(models.Model):
    """A footprint. What the source records, people correct and models predict is kept apart.

    `objects` and `layer.buildings` leave out the retired ones, which `with_retired` has too.
    """

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="buildings")
    geometry = models.GeometryField(help_text="The working outline: flat, and in WGS 84.")
    area_m2 = models.FloatField()
    courtyards = models.PositiveIntegerField()

    source_id = models.TextField()
    source_geometry = models.BinaryField(help_text="WKB, in the layer's CRS.")
    attributes = models.JSONField(help_text="The source's columns, less those that are empty.")
    name = models.TextField(blank=True)
    address = models.TextField(blank=True)
    floors = models.FloatField(null=True, blank=True)
    height_m = models.FloatField(null=True, blank=True, help_text="Measured in a height model.")
    search_words = models.TextField(blank=True, help_text="The name and address, simplified.")
    detection_confidence = models.FloatField(
        null=True, blank=True, help_text="How sure the detector is that this is a building."
    )

    retired = models.TextField(
        choices=Retirement, blank=True, db_default="", help_text="Why it has left the register."
    )
    flagged = models.BooleanField(db_default=False, help_text="Whether it awaits a survey.")
    proposed_outline = models.GeometryField(
        null=True, blank=True, spatial_index=False, help_text="What the survey should check."
    )

    recorded_use = models.TextField(choices=USES, blank=True)
    corrected_use = models.TextField(choices=USES, blank=True)
    recorded_type = models.TextField(choices=TYPES, blank=True, db_default="")
    corrected_type = models.TextField(
        choices=TYPES, blank=True, db_default="", help_text="Always a type of `corrected_use`."
    )
    corrected_shape = models.TextField(choices=SHAPES, blank=True, db_default="")

    classification = models.ForeignKey(
        Classification, models.PROTECT, null=True, blank=True, db_index=False, related_name="+"
    )
    p_residential = models.FloatField(null=True, blank=True)
    type_if_residential = models.TextField(choices=TYPES, blank=True, db_default="")
    type_if_not = models.TextField(choices=TYPES, blank=True, db_default="")
    reasons = ArrayField(
        models.TextField(),
        blank=True,
        db_default=[],
        help_text="What most led the model to `p_residential`, the weightiest first.",
    )
    predicted_shape = models.TextField(choices=SHAPES, blank=True, db_default="")
    shape_confidence = models.FloatField(null=True, blank=True)
    shape_probabilities = ArrayField(models.FloatField(), null=True, blank=True)

    use = _derived(
        Case(
            When(~Q(corrected_use=""), F("corrected_use")),
            When(~Q(recorded_use=""), F("recorded_use")),
            When(p_residential__gte=RESIDENTIAL_FROM, then=_text(RESIDENTIAL)),
            When(p_residential__lt=RESIDENTIAL_FROM, then=_text(NON_RESIDENTIAL)),
            default=_text(""),
        )
    )
    use_source = _derived(
        Case(
            When(~Q(corrected_use=""), _text(CORRECTED)),
            When(~Q(recorded_use=""), _text(RECORDED)),
            When(p_residential__isnull=False, then=_text(PREDICTED)),
            default=_text(""),
        )
    )
    use_type = _derived(
        Case(
            When(~Q(corrected_type=""), F("corrected_type")),
            When(TYPE_IS_RECORDED, F("recorded_type")),
            When(IS_RESIDENTIAL, F("type_if_residential")),
            default=F("type_if_not"),
        )
    )
    use_type_source = _derived(
        Case(
            When(~Q(corrected_type=""), _text(CORRECTED)),
            When(TYPE_IS_RECORDED, _text(RECORDED)),
            When(~Q(type_if_not=""), _text(PREDICTED)),
            default=_text(""),
        )
    )
    shape = _derived(
        Case(When(~Q(corrected_shape=""), F("corrected_shape")), default=F("predicted_shape"))
    )
    shape_source = _derived(
        Case(
            When(~Q(corrected_shape=""), _text(CORRECTED)),
            When(~Q(predicted_shape=""), _text(PREDICTED)),
            default=_text(""),
        )
    )
    confidence = _derived(
        Case(
            When(~Q(corrected_use="") | ~Q(recorded_use=""), _text("known")),
            When(surer_than(SURE_FROM), _text("high")),
            When(surer_than(LIKELY_FROM), _text("medium")),
            When(p_residential__isnull=False, then=_text("low")),
            default=_text(""),
        )
    )

    objects = StandingBuildings()
    with_retired = models.Manager()

    class Meta:
        indexes = [
            models.Index(fields=["layer"], condition=IS_RETIRED, name="retired_buildings"),
            models.Index(fields=["layer"], condition=Q(flagged=True), name="flagged_buildings"),
        ]

    def __str__(self) -> str:
        return self.name or self.address or self.source_id

    @property
    def made_here(self) -> bool:
        return self.source_id.startswith(OWN_ID_PREFIX)


class Feature(models.Model):
    """A road, point of interest, piece of land or water, described by an OpenStreetMap tag."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="features")
    geometry = models.GeometryField()
    key = models.TextField()
    value = models.TextField()
    name = models.TextField(blank=True)
    role = models.TextField(blank=True, help_text="How the background draws it, if at all.")
    min_zoom = models.PositiveSmallIntegerField(help_text="The first zoom that draws it.")

    def __str__(self) -> str:
        return f"{self.key}={self.value}"


class Change(models.Model):
    """The history: who changed what and when, with the values before and after."""

    class Action(models.TextChoices):
        IMPORTED = "imported"
        DETECTED = "detected"
        CLASSIFIED = "classified"
        EDITED = "edited"
        CORRECTED = "corrected"
        ALTERED = "altered"
        EDITION = "edition"
        UNDONE = "undone"

    layer = models.ForeignKey(Layer, models.PROTECT, related_name="changes")
    building = models.ForeignKey(
        Building, models.PROTECT, null=True, blank=True, related_name="changes"
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True)
    time = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=20, choices=Action)
    before = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    after = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    building_count = models.PositiveIntegerField(
        db_default=0, help_text="How many buildings it edited."
    )
    undone_count = models.PositiveIntegerField(
        db_default=0, help_text="For how many of those it has been undone."
    )
    note = models.TextField(blank=True, db_default="")
    imagery_date = models.DateField(null=True, blank=True, help_text="Of the imagery it rests on.")
    model_version = models.TextField(blank=True, db_default="", help_text="Of what proposed it.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.layer} {self.action}"
