"""The token's study, and its set-up."""

from typing import Any

from rest_framework import serializers

from voxtrail.api.base import Collection, Single, operation
from voxtrail.api.bodies import Body, Row
from voxtrail.exchange import retention
from voxtrail.exchange.models import Retention
from voxtrail.studies.models import BatteryVersion, Channel, Cohort, Study, Variable
from voxtrail.studies.roles import Permission
from voxtrail.studies.services import studies


class StudySerializer(Row):
    channels = serializers.ListField(
        child=serializers.ChoiceField(Channel.values), max_length=len(Channel)
    )
    permissions = serializers.SerializerMethodField(help_text="What this token may do.")

    class Meta:
        model = Study
        fields = ["code", *sorted(studies.SETTINGS), "permissions"]
        read_only_fields = ["code"]

    def get_permissions(self, study: Study) -> list[str]:
        return sorted(self.context["view"].held)


class Studies(Single):
    """The study that the token is for."""

    serializer_class = StudySerializer
    needs, changing = Permission.VIEW_STUDY, Permission.MANAGE_STUDY

    @operation(StudySerializer)
    def partial_update(self, study: Study, **fields: Any) -> None:
        """A new schedule replans the visits to come. A new cutoff deactivates the model."""
        studies.update_study(by=self.by, study=study, **fields)

    @operation(status=204, needs=[Permission.MANAGE_MODELS], costly=True)
    def recompute(self, study: Study) -> None:
        """Has a worker look at everyone's results again."""
        from voxtrail.results.services import versions

        versions.recompute(by=self.by, study=study)


class BatterySerializer(Row):
    class Meta:
        model = BatteryVersion
        fields = ["digest", "name", "version", "source"]
        read_only_fields = ["digest", "name", "version"]
        extra_kwargs = {"source": {"trim_whitespace": False, "help_text": "The battery file."}}


class Batteries(Single):
    """The battery in which new sessions are held."""

    serializer_class = BatterySerializer
    needs = Permission.MANAGE_STUDY

    def get_object(self) -> BatteryVersion:
        return self.study.battery

    @operation(BatterySerializer)
    def partial_update(self, battery: BatteryVersion, **fields: str) -> None:
        """Earlier sessions keep the battery in which they were held."""
        studies.change_battery(by=self.by, study=self.study, **{"source": battery.source} | fields)


class RetentionSerializer(Row):
    confirmed = serializers.BooleanField(
        write_only=True, required=False, help_text="Needed if this deletes anything at once."
    )

    class Meta:
        model = Retention
        fields = [*retention.SETTINGS, "confirmed"]


class Retentions(Single):
    """How many days recordings, former participants and exports are kept. Null is for good."""

    serializer_class = RetentionSerializer
    needs = Permission.MANAGE_STUDY

    def get_object(self) -> Retention:
        return Retention.of(self.study.pk)

    @operation(RetentionSerializer)
    def partial_update(self, _: Retention, **fields: Any) -> None:
        retention.set_retention(by=self.by, study=self.study, **fields)


class CohortSerializer(Row):
    class Meta:
        model = Cohort
        fields = ["id", "name"]


class Cohorts(Collection):
    """The study's groups of participants."""

    queryset = Cohort.objects.all()
    serializer_class = CohortSerializer
    needs, changing = Permission.VIEW_STUDY, Permission.MANAGE_STUDY

    @operation(CohortSerializer)
    def create(self, name: str) -> Cohort:
        return studies.add_cohort(by=self.by, study=self.study, name=name)

    @operation(CohortSerializer)
    def partial_update(self, cohort: Cohort, name: str = "") -> None:
        studies.rename_cohort(by=self.by, cohort=cohort, name=name or cohort.name)

    @operation()
    def destroy(self, cohort: Cohort) -> None:
        """Only an empty one."""
        studies.remove_cohort(by=self.by, cohort=cohort)


class VariableChange(Body):
    label = serializers.CharField(max_length=100)  # type: ignore[assignment]
    choices = serializers.ListField(
        child=serializers.CharField(max_length=200), max_length=500, required=False
    )


class VariableSerializer(VariableChange, Row):
    class Meta:
        model = Variable
        fields = ["id", "name", "label", "kind", "choices"]


class Variables(Collection):
    """What this study records about each participant, such as arm or APOE."""

    queryset = Variable.objects.all()
    serializer_class = VariableSerializer
    needs, changing = Permission.VIEW_STUDY, Permission.MANAGE_STUDY

    @operation(VariableSerializer)
    def create(self, **fields: Any) -> Variable:
        return studies.add_variable(by=self.by, study=self.study, **fields)

    @operation(VariableChange)
    def partial_update(self, variable: Variable, **fields: Any) -> None:
        studies.update_variable(by=self.by, variable=variable, **fields)

    @operation()
    def destroy(self, variable: Variable) -> None:
        """Only one for which nobody has a value."""
        studies.remove_variable(by=self.by, variable=variable)
