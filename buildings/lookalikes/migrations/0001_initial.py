import django.db.models.deletion
import pgvector.django.halfvec
from django.db import migrations, models

from core.extensions import add_pgvector


class Migration(migrations.Migration):
    initial = True

    dependencies = [("buildings", "0004_what_a_layer_holds")]

    operations = [
        migrations.RunPython(add_pgvector, migrations.RunPython.noop),
        migrations.CreateModel(
            name="Check",
            fields=[
                (
                    "layer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="buildings.layer",
                    ),
                ),
                ("revision", models.PositiveIntegerField(help_text="The layer's.")),
                ("version", models.TextField(help_text="The vectors'.")),
            ],
        ),
        migrations.CreateModel(
            name="Signature",
            fields=[
                (
                    "building",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="signature",
                        serialize=False,
                        to="buildings.building",
                    ),
                ),
                (
                    "stamp",
                    models.UUIDField(
                        help_text="A digest of the outline, and of the vector's version."
                    ),
                ),
                ("area_m2", models.FloatField()),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
                (
                    "layer",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="signatures",
                        to="buildings.layer",
                    ),
                ),
            ],
        ),
    ]
