import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import voxtrail.studies.dates
import voxtrail.studies.models.participant
import voxtrail.studies.models.study


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="BatteryVersion",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=200)),
                ("version", models.CharField(max_length=40)),
                ("source", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Cohort",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
            ],
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.CharField(max_length=40)),
                (
                    "signed_on",
                    models.DateField(validators=[voxtrail.studies.dates.validate_past_day]),
                ),
                ("by_proxy", models.BooleanField(default=False)),
                ("transcripts", models.BooleanField(default=False)),
                ("audio", models.BooleanField(default=False)),
                ("training", models.BooleanField(default=False)),
                ("sharing", models.BooleanField(default=False)),
                ("recorded_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64)),
                (
                    "export_id",
                    models.CharField(
                        default=voxtrail.studies.models.participant.new_export_id,
                        editable=False,
                        max_length=16,
                        unique=True,
                    ),
                ),
                (
                    "enrolled_on",
                    models.DateField(validators=[voxtrail.studies.dates.validate_past_day]),
                ),
                (
                    "sex",
                    models.CharField(
                        blank=True,
                        choices=[("female", "Female"), ("male", "Male"), ("other", "Other")],
                        max_length=10,
                    ),
                ),
                (
                    "education_years",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(40),
                            voxtrail.studies.models.participant.validate_number,
                        ],
                    ),
                ),
                ("variables", models.JSONField(blank=True, default=dict)),
                (
                    "timezone",
                    models.CharField(
                        blank=True,
                        max_length=64,
                        validators=[voxtrail.studies.models.participant.validate_time_zone],
                    ),
                ),
                (
                    "pace",
                    models.CharField(
                        choices=[("measured", "Measured"), ("slow", "Slow")],
                        default="measured",
                        max_length=10,
                    ),
                ),
                (
                    "hearing",
                    models.CharField(
                        choices=[
                            ("unknown", "Not known"),
                            ("normal", "No known hearing loss"),
                            ("aided", "Hearing loss, with hearing aids"),
                            ("unaided", "Hearing loss, without hearing aids"),
                        ],
                        default="unknown",
                        max_length=10,
                    ),
                ),
                (
                    "remind",
                    models.CharField(
                        choices=[
                            ("participant", "The participant"),
                            ("partner", "The study partner"),
                            ("both", "Both"),
                            ("nobody", "Nobody"),
                        ],
                        default="participant",
                        max_length=12,
                    ),
                ),
                (
                    "household",
                    models.UUIDField(blank=True, db_index=True, editable=False, null=True),
                ),
                ("form_start", models.PositiveSmallIntegerField(editable=False)),
                ("form_step", models.PositiveSmallIntegerField(editable=False)),
                (
                    "exit_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("withdrew", "Withdrew"),
                            ("died", "Died"),
                            ("lost", "Lost to follow-up"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "exited_on",
                    models.DateField(
                        blank=True, null=True, validators=[voxtrail.studies.dates.validate_past_day]
                    ),
                ),
                (
                    "cohort",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="studies.cohort",
                    ),
                ),
                (
                    "consent",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.consent",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor", models.CharField(max_length=254)),
                ("action", models.CharField(max_length=60)),
                ("study_id", models.BigIntegerField(null=True)),
                ("participant_id", models.BigIntegerField(db_index=True, null=True)),
                (
                    "detail",
                    models.JSONField(
                        default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["study_id", "-at"], name="studies_aud_study_i_83924a_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="Identity",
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
                ("given_name", models.CharField(blank=True, max_length=100)),
                ("family_name", models.CharField(blank=True, max_length=100)),
                (
                    "birth_date",
                    models.DateField(
                        blank=True, null=True, validators=[voxtrail.studies.dates.validate_past_day]
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("phone", models.CharField(blank=True, max_length=40)),
                ("partner_name", models.CharField(blank=True, max_length=200)),
                ("partner_email", models.EmailField(blank=True, max_length=254)),
            ],
            options={
                "verbose_name_plural": "identities",
            },
        ),
        migrations.AddField(
            model_name="consent",
            name="participant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="consents",
                to="studies.participant",
            ),
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("contact", "Contact"),
                            ("treatment", "Treatment"),
                            ("illness", "Illness"),
                        ],
                        max_length=10,
                    ),
                ),
                ("on", models.DateField(validators=[voxtrail.studies.dates.validate_past_day])),
                ("text", models.TextField(max_length=2000)),
                (
                    "author",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="studies.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["on", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.SlugField(max_length=40, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("simulated", models.BooleanField(default=False, editable=False)),
                ("channels", models.JSONField(default=voxtrail.studies.models.study.all_channels)),
                (
                    "visit_count",
                    models.PositiveSmallIntegerField(
                        default=7,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "interval_days",
                    models.PositiveSmallIntegerField(
                        default=91,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1830),
                        ],
                    ),
                ),
                ("window_days", models.PositiveSmallIntegerField(default=14)),
                (
                    "cutoff",
                    models.PositiveSmallIntegerField(
                        default=26,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(30),
                        ],
                    ),
                ),
                ("label_window_days", models.PositiveSmallIntegerField(default=45)),
                ("emergency_number", models.CharField(default="911", max_length=30)),
                ("crisis_line", models.CharField(blank=True, default="988", max_length=30)),
                ("responder_email", models.EmailField(blank=True, max_length=254)),
                ("contact", models.CharField(blank=True, max_length=200)),
                ("skill_url", models.URLField(blank=True, max_length=500)),
                ("send_reminders", models.BooleanField(default=True)),
                ("consent_version", models.CharField(default="1", max_length=40)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "battery",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.batteryversion",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
            },
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participants",
                to="studies.study",
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("manager", "Study manager"),
                            ("coordinator", "Coordinator"),
                            ("clinician", "Clinician"),
                            ("assessor", "Blinded assessor"),
                            ("researcher", "Researcher"),
                            ("custodian", "Data custodian"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                ("email", models.EmailField(max_length=254)),
                ("roles", models.JSONField()),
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
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="cohort",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cohorts",
                to="studies.study",
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                ("name", models.CharField(max_length=100)),
                ("permissions", models.JSONField()),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="studies.study",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Variable",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[a-z][a-z0-9_]*\\Z",
                                "Use lower-case letters, digits and _, from a letter.",
                            )
                        ],
                    ),
                ),
                ("label", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("choice", "One of a list"),
                            ("number", "Number"),
                            ("text", "Free text"),
                        ],
                        default="choice",
                        max_length=10,
                    ),
                ),
                ("choices", models.JSONField(blank=True, default=list)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="variables",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("form", models.CharField(max_length=10)),
                ("opens_on", models.DateField()),
                ("due_on", models.DateField(db_index=True)),
                ("closes_on", models.DateField()),
                ("moved_from", models.DateField(blank=True, null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="visits",
                        to="studies.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "assessed_on",
                    models.DateField(validators=[voxtrail.studies.dates.validate_past_day]),
                ),
                (
                    "moca_raw",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(30)],
                    ),
                ),
                ("education_point", models.BooleanField(default=False)),
                ("moca_version", models.CharField(blank=True, max_length=20)),
                (
                    "diagnosis",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("normal", "Normal cognition"),
                            ("mci", "MCI"),
                            ("dementia", "Dementia"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="studies.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["assessed_on"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("participant", "assessed_on"),
                        name="label_once_a_day",
                        violation_error_message="This date has a label already. Correct that one instead.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("moca_raw__isnull", False),
                            models.Q(("diagnosis", ""), _negated=True),
                            _connector="OR",
                        ),
                        name="label_says_something",
                        violation_error_message="Give a MoCA total, a diagnosis or both.",
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                fields=("study", "code"),
                name="code_once",
                violation_error_message="Another participant in this study has this code.",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("user", "study", "role"), name="role_once"),
        ),
        migrations.AddConstraint(
            model_name="cohort",
            constraint=models.UniqueConstraint(
                fields=("study", "name"),
                name="cohort_name_once",
                violation_error_message="There is already a cohort of this name.",
            ),
        ),
        migrations.AddConstraint(
            model_name="variable",
            constraint=models.UniqueConstraint(
                fields=("study", "name"),
                name="variable_once",
                violation_error_message="There is already a variable of this name.",
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(fields=("participant", "number"), name="visit_once"),
        ),
    ]
