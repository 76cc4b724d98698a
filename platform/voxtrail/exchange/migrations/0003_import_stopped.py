from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("exchange", "0002_import_begun"),
    ]

    operations = [
        migrations.AlterField(
            model_name="import",
            name="status",
            field=models.CharField(
                choices=[
                    ("checking", "Checking"),
                    ("blocked", "Needs attention"),
                    ("ready", "Ready to import"),
                    ("running", "Importing"),
                    ("done", "Imported"),
                    ("stopped", "Stopped by an erasure"),
                ],
                default="checking",
                max_length=10,
            ),
        ),
    ]
