"""What staff record about a participant: consent, visits, labels and notes."""

from typing import Any

from rest_framework import serializers

from voxtrail.api.base import Collection, operation
from voxtrail.api.bodies import Body, Day, Id, Reason, Row
from voxtrail.api.lists import ByDay, ById, filters
from voxtrail.interviews.models import PersonalLink
from voxtrail.interviews.services.curation import redo_visit
from voxtrail.interviews.services.links import issue_link
from voxtrail.staff.services.reminders import send_now
from voxtrail.studies.models import Consent, Label, Note, Participant, Visit
from voxtrail.studies.roles import Permission
from voxtrail.studies.services import labels, notes, participants, schedule


class OfParticipant(Row):
    participant = Id(Participant.objects.all())


class ConsentSerializer(OfParticipant):
    class Meta:
        model = Consent
        fields = [
            *("id", "participant", "version", "signed_on", "by_proxy"),
            *(*Consent.CHOICES, "recorded_at"),
        ]
        # A choice that is left out would withdraw it, and have recordings deleted.
        extra_kwargs = {choice: {"required": True} for choice in Consent.CHOICES}


class Consents(Collection):
    """Signed forms. A change of mind is a new one, and the one signed last is in force."""

    queryset = Consent.objects.all()
    serializer_class = ConsentSerializer
    filterset_class = filters(Consent, "version", participant=ById())
    needs, changing = Permission.VIEW_PARTICIPANTS, Permission.MANAGE_PARTICIPANTS
    viewed = "consent.viewed"

    @operation(ConsentSerializer)
    def create(self, **fields: Any) -> Consent:
        return participants.record_consent(by=self.by, **fields)


class VisitSerializer(Row):
    class Meta:
        model = Visit
        fields = [
            *("id", "participant", "number", "form"),
            *("opens_on", "due_on", "closes_on", "moved_from"),
        ]


class Move(Reason):
    due_on = Day()
    move_later = serializers.BooleanField(default=False, help_text="The later visits too.")


class LinkFor(Body):
    channel = serializers.ChoiceField(list(map(str, PersonalLink.CHANNELS)))


class Link(Body):
    url = serializers.CharField()


class Visits(Collection):
    """Scheduled windows. Dates are the participant's own, and both ends are included."""

    queryset = Visit.objects.all()
    serializer_class = VisitSerializer
    filterset_class = filters(
        Visit,
        participant=ById(),
        number=ById(),
        since=ByDay("due_on", "gte"),
        until=ByDay("due_on", "lte"),
    )
    needs, changing = Permission.VIEW_PARTICIPANTS, Permission.MANAGE_PARTICIPANTS
    viewed = "visit.viewed"

    @operation(Move)
    def reschedule(self, visit: Visit, **fields: Any) -> None:
        """Moves a visit that has not been held."""
        schedule.reschedule_visit(by=self.by, visit=visit, **fields)

    @operation(Move)
    def redo(self, visit: Visit, **fields: Any) -> None:
        """Voids its session, and plans it again in the reserve form."""
        redo_visit(by=self.by, visit=visit, **fields)

    @operation(LinkFor, returns=Link, status=201)
    def link(self, visit: Visit, channel: str) -> dict[str, str]:
        """A personal link to the page that records this visit. It is not shown again."""
        return {"url": issue_link(by=self.by, visit=visit, channel=channel)}

    @operation(status=204)
    def remind(self, visit: Visit) -> None:
        """Mails a reminder now: once a day, while the window is open."""
        send_now(by=self.by, visit=visit)


class LabelSerializer(OfParticipant):
    moca_total = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="`moca_raw` with the education point."
    )

    class Meta:
        model = Label
        fields = ["id", "participant", *labels.FIELDS, "moca_total"]


class LabelCorrection(Reason, Row):
    class Meta:
        model = Label
        fields = [*labels.FIELDS, "reason"]
        extra_kwargs = {"assessed_on": {"required": False}}


class Labels(Collection):
    """MoCA totals and diagnoses, one a day for a participant."""

    queryset = Label.objects.all()
    serializer_class = LabelSerializer
    filterset_class = filters(
        Label,
        "diagnosis",
        participant=ById(),
        since=ByDay("assessed_on", "gte"),
        until=ByDay("assessed_on", "lte"),
    )
    needs, changing = Permission.VIEW_PARTICIPANTS, Permission.ENTER_LABELS
    viewed = "label.viewed"

    @operation(LabelSerializer)
    def create(self, **fields: Any) -> Label:
        return labels.enter_label(by=self.by, **fields)

    @operation(LabelCorrection)
    def correct(self, label: Label, **fields: Any) -> None:
        """Changes the fields that are given."""
        labels.correct_label(by=self.by, label=label, **fields)

    @operation(Reason, status=204)
    def remove(self, label: Label, reason: str) -> None:
        labels.remove_label(by=self.by, label=label, reason=reason)


class NoteSerializer(OfParticipant):
    author = serializers.EmailField(source="author.email", read_only=True, allow_null=True)

    class Meta:
        model = Note
        fields = ["id", "participant", "kind", "on", "text", "author"]


class Notes(Collection):
    """Contacts, treatments and illnesses. A note may mention a result."""

    queryset = Note.objects.select_related("author")
    serializer_class = NoteSerializer
    filterset_class = filters(Note, "kind", participant=ById())
    needs, changing = Permission.VIEW_RESULTS, Permission.ENTER_LABELS
    viewed = "note.viewed"

    @operation(NoteSerializer)
    def create(self, **fields: Any) -> Note:
        return notes.add_note(by=self.by, **fields)

    @operation()
    def destroy(self, note: Note) -> None:
        """Someone else's note also needs `manage_participants`."""
        notes.remove_note(by=self.by, note=note)
