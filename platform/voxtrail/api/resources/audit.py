"""The audit trail."""

from typing import Any

from django.db.models import QuerySet
from django_filters import CharFilter, ChoiceFilter
from rest_framework import serializers

from voxtrail.api.base import Collection
from voxtrail.api.bodies import Row
from voxtrail.api.lists import ByDay, ById, filters
from voxtrail.staff import trail
from voxtrail.studies.models import AuditEvent
from voxtrail.studies.roles import Permission


class EventSerializer(Row):
    participant = serializers.IntegerField(source="participant_id", allow_null=True)
    detail = serializers.SerializerMethodField(
        help_text="Empty for an event about a participant, unless the token has `view_results`."
    )

    class Meta:
        model = AuditEvent
        fields = ["id", "at", "actor", "action", "participant", "detail"]

    def get_detail(self, event: AuditEvent) -> dict[str, Any]:
        return trail.detail_of(event, self.context["view"].held)


def _of_kind(events: QuerySet[AuditEvent], _: str, kind: str) -> QuerySet[AuditEvent]:
    return events.filter(trail.of_kind(kind))


class Events(Collection):
    """Who viewed, heard, changed or exported what, oldest first."""

    queryset = AuditEvent.objects.all()
    serializer_class = EventSerializer
    filterset_class = filters(
        AuditEvent,
        "action",
        actor=CharFilter(lookup_expr="iexact"),
        participant=ById("participant_id"),
        kind=ChoiceFilter(choices=[(k, k) for k in (*trail.KINDS, "changed")], method=_of_kind),
        since=ByDay("at", "date__gte"),
        until=ByDay("at", "date__lte"),
        after=ById("id", "gt", help_text="The last id that you have."),
    )
    needs = Permission.VIEW_AUDIT
