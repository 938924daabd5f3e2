import django.contrib.gis.db.models.fields
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("imagery", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="detection",
            name="ground",
            field=django.contrib.gis.db.models.fields.GeometryField(
                blank=True,
                help_text="What the imagery shows of the area.",
                null=True,
                spatial_index=False,
                srid=4326,
            ),
        ),
    ]
