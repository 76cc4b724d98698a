"""Participants, who they are, and their devices."""

from typing import Any

from rest_framework import serializers

from voxtrail.api.base import Collection, operation
from voxtrail.api.bodies import Body, Day, Id, Row
from voxtrail.api.lists import ById, ByTruth, filters
from voxtrail.exchange.erasure import erase_participant
from voxtrail.interviews.models import DeviceLink
from voxtrail.interviews.services import linking, links
from voxtrail.studies.models import Cohort, Identity, Participant
from voxtrail.studies.roles import Permission
from voxtrail.studies.services import participants


class IdentitySerializer(Row):
    class Meta:
        model = Identity
        fields = ["participant", *participants.IDENTITY]
        read_only_fields = ["participant"]


class ParticipantSerializer(Row):
    cohort = Id(Cohort.objects.all(), required=False, allow_null=True)
    variables = serializers.DictField(
        required=False, help_text="By name. Shown only with `view_results`: an arm would unblind."
    )
    exit_reason = serializers.ChoiceField(Participant.Exit.values, allow_blank=True, read_only=True)
    takes_part = serializers.BooleanField(
        read_only=True, help_text="Whether they have consented and have not left."
    )

    class Meta:
        model = Participant
        read_only_fields = ["consent", "household", "exited_on"]
        fields = ["id", *participants.DETAILS, *read_only_fields, "exit_reason", "takes_part"]

    def to_representation(self, participant: Participant) -> dict[str, Any]:
        shown = super().to_representation(participant)
        if Permission.VIEW_RESULTS not in self.context["view"].held:
            del shown["variables"]
        return shown


class Enrolment(ParticipantSerializer):
    identity = IdentitySerializer(required=False)
    first_due = Day(required=False, help_text="If not on the day of enrolment.")

    class Meta(ParticipantSerializer.Meta):
        fields = [*participants.DETAILS, "identity", "first_due"]


class Remark(Body):
    note = serializers.CharField(max_length=500, default="", help_text="Kept in the audit trail.")


class Exit(Remark):
    reason = serializers.ChoiceField(Participant.Exit.values)
    on = Day()


class Housemate(Body):
    housemate = Id(Participant.objects.all(), allow_null=True)


class LinkCode(Body):
    code = serializers.CharField()
    expires_at = serializers.DateTimeField()


class Erasure(Body):
    code = serializers.CharField(help_text="The participant's code, to confirm who is meant.")


class Participants(Collection):
    """Participants, without their names: those are under identities."""

    queryset = Participant.objects.select_related("consent")
    serializer_class = ParticipantSerializer
    filterset_class = filters(
        Participant, "code", "exit_reason", cohort=ById(), enrolled=ByTruth("exited_on", "isnull")
    )
    needs, changing = Permission.VIEW_PARTICIPANTS, Permission.MANAGE_PARTICIPANTS
    viewed = "participant.viewed"

    @operation(Enrolment)
    def create(self, **fields: Any) -> Participant:
        """Enrols someone and plans their visits. Record their consent next."""
        return participants.enrol(by=self.by, study=self.study, **fields)

    @operation(ParticipantSerializer)
    def partial_update(self, participant: Participant, **fields: Any) -> None:
        """Variables that are not named stay as they are. Null clears one."""
        if "variables" in fields:
            fields["variables"] = participant.variables | fields["variables"]
        participants.update_participant(by=self.by, participant=participant, **fields)

    @operation(Housemate)
    def housemate(self, participant: Participant, housemate: Participant | None) -> None:
        """Says whose home they share, so that the two get different forms."""
        participants.set_housemate(by=self.by, participant=participant, housemate=housemate)

    @operation(Exit)
    def exit(self, participant: Participant, **fields: Any) -> None:
        """Ends their part in the study, and keeps their data."""
        participants.record_exit(by=self.by, participant=participant, **fields)

    @operation(Remark)
    def reinstate(self, participant: Participant, note: str) -> None:
        """Undoes an exit."""
        participants.reinstate(by=self.by, participant=participant, note=note)

    @operation(returns=LinkCode, status=201)
    def link_code(self, participant: Participant) -> linking.IssuedCode:
        """A code to say to an Echo, in place of any earlier one. It is not shown again."""
        return linking.issue_link_code(by=self.by, participant=participant)

    @operation(status=204)
    def unlink(self, participant: Participant) -> None:
        """Unlinks their Echos, and cancels an unused code."""
        linking.unlink_devices(by=self.by, participant=participant)

    @operation(status=204)
    def revoke_links(self, participant: Participant) -> None:
        """Revokes all their personal links."""
        links.revoke_links(by=self.by, participant=participant)

    @operation(Erasure, status=204, needs=[Permission.ERASE])
    def erase(self, participant: Participant, code: str) -> None:
        """For good, with the study's stored exports and any model that holds their rows."""
        if code != participant.code:
            raise serializers.ValidationError({"code": "That is not this participant's code."})
        erase_participant(by=self.by, participant=participant)


class Identities(Collection):
    """Names, birth dates and contact details, by participant id."""

    queryset = Identity.objects.all()
    serializer_class = IdentitySerializer
    needs, changing = Permission.VIEW_IDENTITY, Permission.MANAGE_PARTICIPANTS
    viewed = "identity.viewed"

    @operation(IdentitySerializer)
    def partial_update(self, identity: Identity, **fields: Any) -> None:
        participants.update_participant(
            by=self.by, participant=identity.participant, identity=fields
        )


class DeviceSerializer(Row):
    class Meta:
        model = DeviceLink
        fields = ["id", "participant", "linked_at"]


class Devices(Collection):
    """Linked Echos."""

    queryset = DeviceLink.objects.all()
    serializer_class = DeviceSerializer
    filterset_class = filters(DeviceLink, participant=ById())
    needs = Permission.VIEW_PARTICIPANTS
