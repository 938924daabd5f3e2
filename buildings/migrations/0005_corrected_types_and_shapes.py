from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("buildings", "0004_what_a_layer_holds"),
    ]

    operations = [
        migrations.AddField(
            model_name="layer",
            name="surroundings",
            field=models.ManyToManyField(
                blank=True,
                help_text="The layers of POIs, roads or land use that the last classification drew on.",
                related_name="surrounded",
                to="buildings.layer",
            ),
        ),
        migrations.RenameField(
            model_name="building",
            old_name="shape",
            new_name="predicted_shape",
        ),
        migrations.RemoveField(
            model_name="building",
            name="use_type",
        ),
        migrations.RemoveField(
            model_name="building",
            name="use_type_source",
        ),
        migrations.AddField(
            model_name="building",
            name="corrected_type",
            field=models.TextField(
                blank=True,
                choices=[
                    ("house", "house"),
                    ("apartments", "apartments"),
                    ("commercial", "commercial"),
                    ("industrial", "industrial"),
                    ("civic", "civic"),
                    ("ancillary", "ancillary"),
                ],
                db_default="",
                help_text="Always a type of `corrected_use`.",
            ),
        ),
        migrations.AddField(
            model_name="building",
            name="corrected_shape",
            field=models.TextField(
                blank=True,
                choices=[
                    ("O", "O"),
                    ("I", "I"),
                    ("L", "L"),
                    ("T", "T"),
                    ("U", "U"),
                    ("Z", "Z"),
                    ("H", "H"),
                    ("E", "E"),
                    ("F", "F"),
                    ("Y", "Y"),
                    ("other", "other"),
                ],
                db_default="",
            ),
        ),
        migrations.AddField(
            model_name="building",
            name="use_type",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(
                        models.Q(("corrected_type", ""), _negated=True), models.F("corrected_type")
                    ),
                    models.When(
                        models.Q(
                            models.Q(
                                models.Q(
                                    ("corrected_use", "residential"),
                                    models.Q(
                                        ("corrected_use", ""), ("recorded_use", "residential")
                                    ),
                                    _connector="OR",
                                ),
                                ("recorded_type__in", ("house", "apartments")),
                            ),
                            models.Q(
                                models.Q(
                                    ("corrected_use", "non_residential"),
                                    models.Q(
                                        ("corrected_use", ""), ("recorded_use", "non_residential")
                                    ),
                                    _connector="OR",
                                ),
                                (
                                    "recorded_type__in",
                                    ("commercial", "industrial", "civic", "ancillary"),
                                ),
                            ),
                            _connector="OR",
                        ),
                        models.F("recorded_type"),
                    ),
                    models.When(
                        models.Q(
                            ("corrected_use", "residential"),
                            models.Q(("corrected_use", ""), ("recorded_use", "residential")),
                            models.Q(
                                ("corrected_use", ""),
                                ("p_residential__gte", 0.5),
                                ("recorded_use", ""),
                            ),
                            _connector="OR",
                        ),
                        models.F("type_if_residential"),
                    ),
                    default=models.F("type_if_not"),
                ),
                output_field=models.TextField(),
            ),
        ),
        migrations.AddField(
            model_name="building",
            name="use_type_source",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(
                        models.Q(("corrected_type", ""), _negated=True),
                        models.Value("corrected", output_field=models.TextField()),
                    ),
                    models.When(
                        models.Q(
                            models.Q(
                                models.Q(
                                    ("corrected_use", "residential"),
                                    models.Q(
                                        ("corrected_use", ""), ("recorded_use", "residential")
                                    ),
                                    _connector="OR",
                                ),
                                ("recorded_type__in", ("house", "apartments")),
                            ),
                            models.Q(
                                models.Q(
                                    ("corrected_use", "non_residential"),
                                    models.Q(
                                        ("corrected_use", ""), ("recorded_use", "non_residential")
                                    ),
                                    _connector="OR",
                                ),
                                (
                                    "recorded_type__in",
                                    ("commercial", "industrial", "civic", "ancillary"),
                                ),
                            ),
                            _connector="OR",
                        ),
                        models.Value("recorded", output_field=models.TextField()),
                    ),
                    models.When(
                        models.Q(("type_if_not", ""), _negated=True),
                        models.Value("predicted", output_field=models.TextField()),
                    ),
                    default=models.Value("", output_field=models.TextField()),
                ),
                output_field=models.TextField(),
            ),
        ),
        migrations.AddField(
            model_name="building",
            name="shape",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(
                        models.Q(("corrected_shape", ""), _negated=True),
                        models.F("corrected_shape"),
                    ),
                    default=models.F("predicted_shape"),
                ),
                output_field=models.TextField(),
            ),
        ),
        migrations.AddField(
            model_name="building",
            name="shape_source",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Case(
                    models.When(
                        models.Q(("corrected_shape", ""), _negated=True),
                        models.Value("corrected", output_field=models.TextField()),
                    ),
                    models.When(
                        models.Q(("predicted_shape", ""), _negated=True),
                        models.Value("predicted", output_field=models.TextField()),
                    ),
                    default=models.Value("", output_field=models.TextField()),
                ),
                output_field=models.TextField(),
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="building_count",
            field=models.PositiveIntegerField(
                db_default=0, help_text="How many buildings it edited."
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="undone_count",
            field=models.PositiveIntegerField(
                db_default=0, help_text="For how many of those it has been undone."
            ),
        ),
        migrations.AlterField(
            model_name="change",
            name="action",
            field=models.CharField(
                choices=[
                    ("imported", "Imported"),
                    ("detected", "Detected"),
                    ("classified", "Classified"),
                    ("edited", "Edited"),
                    ("corrected", "Corrected"),
                    ("undone", "Undone"),
                ],
                max_length=20,
            ),
        ),
    ]
