"""Models and references. Nothing here names or lists a participant."""

from io import BytesIO
from types import ModuleType

from django.core.files import File
from django.http import FileResponse
from rest_framework import serializers

from voxtrail.accounts.limits import MAX_MODEL_BYTES, MEGABYTE
from voxtrail.api.base import Collection, operation
from voxtrail.api.bodies import Body, Id, Row
from voxtrail.api.lists import ByTruth, filters
from voxtrail.results.models import ModelVersion, Reference
from voxtrail.results.selectors import stable_group
from voxtrail.studies.models import Cohort
from voxtrail.studies.roles import Permission
from voxtrail_analytics.speech.analysis import FeatureSet

# Timing and lexical measures are among the scores, which every model reads.
LEARNABLE = [
    str(each) for each in FeatureSet if each not in (FeatureSet.TIMING, FeatureSet.LEXICAL)
]


def _services() -> ModuleType:
    """Imported on first use: they bring in pandas and scikit-learn, which are slow to load."""
    from voxtrail.results.services import versions

    return versions


class ModelVersionSerializer(Row):
    feature_sets = serializers.ListField(child=serializers.CharField())
    evaluation = serializers.DictField()
    activation = serializers.DictField(help_text="The activation test's checks.")
    local = serializers.DictField(
        allow_null=True, help_text="An external model's evaluation on this study's labels."
    )
    card = serializers.ListField(help_text="Pairs of a heading and its paragraphs.")

    class Meta:
        model = ModelVersion
        exclude = ["study", "artifact", "norms", "participants"]


class Training(Body):
    feature_sets = serializers.MultipleChoiceField(
        choices=LEARNABLE, required=False, help_text="What to learn from besides the scores."
    )


class ModelFile(Body):
    file = serializers.FileField()


class Models(Collection):
    """Versions of the study's model. At most one is active."""

    queryset = ModelVersion.objects.defer("artifact", "norms")
    serializer_class = ModelVersionSerializer
    filterset_class = filters(ModelVersion, "status", active=ByTruth())
    needs = Permission.MANAGE_MODELS

    @operation(Training, costly=True)
    def create(self, **fields: list[str]) -> ModelVersion:
        """A worker trains it. Read it again until its status is `ready` or `failed`."""
        return _services().start_training(by=self.by, study=self.study, **fields)

    @operation(
        ModelFile, detail=False, status=201, files_mb=MAX_MODEL_BYTES // MEGABYTE, costly=True
    )
    def upload(self, file: File) -> ModelVersion:
        """Brings in a model that was downloaded from a study with the same battery."""
        return _services().import_model(by=self.by, study=self.study, data=file.read())

    @operation(method="get", returns="file")
    def download(self, version: ModelVersion) -> FileResponse:
        """The model and its card, with no participant's data."""
        return FileResponse(BytesIO(_services().export_model(by=self.by, version=version)))

    @operation(costly=True)
    def activate(self, version: ModelVersion) -> None:
        """Only one that passed the activation test. Everyone's results are recomputed."""
        _services().activate_model(by=self.by, study=self.study, version=version)

    @operation(detail=False, status=204, costly=True)
    def deactivate(self) -> None:
        """Goes back to no model."""
        _services().activate_model(by=self.by, study=self.study, version=None)


class ReferenceSerializer(Row):
    figures = serializers.DictField(read_only=True)
    cohort = Id(
        Cohort.objects.all(),
        write_only=True,
        allow_null=True,
        help_text="The stable group. Null stands for everyone whose labels are all normal.",
    )

    class Meta:
        model = Reference
        read_only_fields = ["number", "active", "created_at", "people"]
        fields = ["id", "group", "cohort", *read_only_fields, "figures"]


class References(Collection):
    """Healthy ranges and retest figures, frozen from a stable group."""

    queryset = Reference.objects.defer("norms")
    serializer_class = ReferenceSerializer
    needs = Permission.MANAGE_MODELS

    @operation(ReferenceSerializer, costly=True)
    def create(self, group: str, cohort: Cohort | None) -> Reference:
        """Freezes one and activates it. Everyone's results are recomputed."""
        return _services().freeze_reference(
            by=self.by, study=self.study, group=group, participants=stable_group(self.study, cohort)
        )

    @operation(costly=True)
    def activate(self, reference: Reference) -> None:
        _services().activate_reference(by=self.by, study=self.study, reference=reference)

    @operation(detail=False, status=204, costly=True)
    def deactivate(self) -> None:
        """Goes back to the borrowed figures."""
        _services().activate_reference(by=self.by, study=self.study, reference=None)
