from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0004_training_jobs")]

    # Those who have an account keep the right to edit, which newcomers lack.
    operations = [
        migrations.AddField("user", "is_editor", models.BooleanField(default=True)),
        migrations.AlterField("user", "is_editor", models.BooleanField(default=False)),
    ]
