"""What a coordinator has to do, and how the study is keeping to its schedule."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from rest_framework import serializers

from voxtrail.api.base import Collection, Single
from voxtrail.api.bodies import Body
from voxtrail.api.lists import RankedPages
from voxtrail.staff.adherence import adherence
from voxtrail.staff.worklist import worklists
from voxtrail.studies import audit
from voxtrail.studies.models import Participant
from voxtrail.studies.roles import Permission


class Worklist(Body):
    key = serializers.CharField()
    title = serializers.CharField()
    advice = serializers.CharField()
    kind = serializers.ChoiceField(["alert", "visit", "participant", "session"])
    count = serializers.IntegerField(source="rows.count")


class Overview(Body):
    lists = Worklist(many=True)


class Worklists(Single):
    """The lists, in the order in which they should be worked."""

    serializer_class = Overview
    needs = Permission.VIEW_RESULTS

    def get_object(self) -> dict[str, Any]:
        return {"lists": worklists(self.study)}


class Task(Body):
    id = serializers.IntegerField(help_text="Of a row of the list's kind.")
    participant = serializers.SerializerMethodField()

    def get_participant(self, row: Any) -> int:
        return getattr(row, "participant_id", row.pk)


class Tasks(Collection):
    """The rows of one list."""

    queryset = Participant.objects.none()
    serializer_class = Task
    pagination_class = RankedPages
    needs = Permission.VIEW_RESULTS

    def get_queryset(self) -> QuerySet[Any]:
        for each in worklists(self.study):
            if each.key == self.kwargs["key"]:
                return each.rows
        raise Http404

    def show(self, rows: Sequence[Any]) -> list[Any]:
        audit.record(self.by, "worklist.viewed", self.study, list=self.kwargs["key"])
        return super().show(rows)


class AdherenceLine(Body):
    name = serializers.CharField()
    held = serializers.IntegerField()
    moved = serializers.IntegerField(help_text="Of those held.")
    missed = serializers.IntegerField()
    percent = serializers.IntegerField(allow_null=True)


class Adherence(Body):
    cohorts = AdherenceLine(many=True)
    visits = AdherenceLine(many=True)
    all = AdherenceLine(many=True)


class Adherences(Single):
    """How many of the visits that were expected took place."""

    serializer_class = Adherence
    needs = Permission.VIEW_STUDY

    def get_object(self) -> dict[str, Any]:
        return adherence(self.study)
