import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=60)),
                ("subject", models.BigIntegerField(default=0)),
                (
                    "queue",
                    models.CharField(
                        choices=[("quick", "Quick"), ("bulk", "Bulk"), ("speech", "Speech")],
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("failed", models.BooleanField(default=False)),
                ("error", models.CharField(blank=True, max_length=200)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["queue", "failed", "due_at"], name="jobs_job_queue_b2e516_idx"
                    ),
                    models.Index(fields=["kind", "subject"], name="jobs_job_kind_a2dc10_idx"),
                ],
            },
        ),
    ]
