import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("interviews", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "recording",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="interviews.recording",
                    ),
                ),
                ("versions", models.JSONField(default=dict)),
                ("text", models.TextField(blank=True)),
                ("words", models.JSONField(default=list)),
                ("pauses", models.JSONField(default=list)),
                ("peaks", models.JSONField(default=list)),
                ("measures", models.JSONField(default=dict)),
                ("problems", models.JSONField(default=list)),
                ("missing", models.JSONField(default=dict)),
                ("vectors", models.BinaryField()),
                ("salience", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "analyses",
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "answer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="interviews.answer",
                    ),
                ),
                ("version", models.CharField(max_length=200)),
                ("text_digest", models.CharField(max_length=64)),
                ("vector", models.BinaryField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("active", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("norms", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("training", "Training"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="training",
                        max_length=10,
                    ),
                ),
                ("problem", models.CharField(blank=True, max_length=500)),
                ("passed", models.BooleanField(default=False)),
                ("external", models.BooleanField(default=False)),
                ("feature_sets", models.JSONField(default=list)),
                ("artifact", models.BinaryField()),
                ("evaluation", models.JSONField(default=dict)),
                ("activation", models.JSONField(default=dict)),
                ("local", models.JSONField(null=True)),
                ("card", models.JSONField(default=list)),
                (
                    "participants",
                    models.ManyToManyField(related_name="model_versions", to="studies.participant"),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SessionFeatures",
            fields=[
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="features",
                        serialize=False,
                        to="interviews.session",
                    ),
                ),
                ("vectors", models.BinaryField()),
            ],
            options={
                "verbose_name_plural": "session features",
            },
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("transcript", models.TextField(blank=True, max_length=20000)),
                ("score", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("invalid", models.BooleanField(default=False)),
                ("reason", models.CharField(max_length=500)),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="interviews.answer",
                    ),
                ),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="VoiceVersion",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="voice",
                        serialize=False,
                        to="results.modelversion",
                    ),
                ),
                ("problem", models.CharField(blank=True, max_length=500)),
                ("passed", models.BooleanField(default=False)),
                ("artifact", models.BinaryField()),
                ("evaluation", models.JSONField(default=dict)),
                ("activation", models.JSONField(default=dict)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("active", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("norms", models.JSONField(default=dict)),
                ("group", models.CharField(max_length=200)),
                ("people", models.PositiveIntegerField()),
                ("figures", models.JSONField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Scoring",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("current", models.BooleanField(default=True)),
                ("digest", models.CharField(max_length=64)),
                ("scorer_version", models.CharField(max_length=40)),
                ("recogniser", models.CharField(blank=True, max_length=200)),
                ("items", models.JSONField()),
                ("measures", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scorings",
                        to="interviews.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("current", models.BooleanField(default=True)),
                ("digest", models.CharField(max_length=64)),
                ("code_version", models.CharField(max_length=40)),
                ("composite", models.FloatField(null=True)),
                ("probability", models.FloatField(null=True)),
                ("assessment", models.JSONField()),
                ("estimate", models.JSONField(null=True)),
                ("changes", models.JSONField()),
                ("saliency", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="results.modelversion",
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="results.reference",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="interviews.session",
                    ),
                ),
                (
                    "scoring",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="results.scoring",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="studies.participant",
                    ),
                ),
                ("need", models.FloatField(default=0)),
                ("sessions", models.PositiveSmallIntegerField(default=0)),
                ("last_session_at", models.DateTimeField(null=True)),
                ("sparkline", models.JSONField(default=list)),
                ("change_z", models.FloatField(null=True)),
                ("standing", models.CharField(blank=True, max_length=20)),
                ("leading", models.CharField(blank=True, max_length=30)),
                ("probability", models.FloatField(null=True)),
                ("alerts", models.JSONField(default=list)),
                ("alerted_at", models.DateTimeField(null=True)),
                ("missing_items", models.PositiveSmallIntegerField(default=0)),
                ("below", models.BooleanField(null=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "summaries",
            },
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                fields=("study", "number"), name="modelversion_number_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("active", True)),
                fields=("study",),
                name="one_active_modelversion",
            ),
        ),
        migrations.AddConstraint(
            model_name="reference",
            constraint=models.UniqueConstraint(
                fields=("study", "number"), name="reference_number_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="reference",
            constraint=models.UniqueConstraint(
                condition=models.Q(("active", True)), fields=("study",), name="one_active_reference"
            ),
        ),
        migrations.AddConstraint(
            model_name="scoring",
            constraint=models.UniqueConstraint(
                condition=models.Q(("current", True)),
                fields=("session",),
                name="one_current_scoring",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(
                condition=models.Q(("current", True)),
                fields=("session",),
                name="one_current_result",
            ),
        ),
        migrations.AddIndex(
            model_name="summary",
            index=models.Index(
                fields=["study", "-need", "participant"], name="results_sum_study_i_2bebe6_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="summary",
            index=models.Index(
                fields=["study", "standing", "below"], name="results_sum_study_i_263efe_idx"
            ),
        ),
    ]
