"""Results, alerts and a clinician's corrections."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from voxtrail.api.base import Collection, operation
from voxtrail.api.bodies import Body, Id, Row
from voxtrail.api.lists import ById, ByTruth, RankedPages, filters
from voxtrail.interviews.models import Alert, Comment, Session
from voxtrail.results.models import Correction, Result, Summary
from voxtrail.results.services import review
from voxtrail.results.services.corrections import correct_answer
from voxtrail.studies.roles import Permission


class ResultSerializer(Row):
    participant = serializers.IntegerField(source="owner")
    scorer_version = serializers.CharField(source="scoring.scorer_version")
    recogniser = serializers.CharField(source="scoring.recogniser")
    measures = serializers.DictField(
        source="scoring.measures",
        child=serializers.FloatField(allow_null=True),
        help_text="`item_01` to `item_18`, learning, retention and so on. Null is missing.",
    )
    assessment = serializers.DictField(help_text="Domains, and reliable change from baseline.")
    estimate = serializers.DictField(allow_null=True, help_text="Null with no active model.")
    changes = serializers.ListField(
        child=serializers.DictField(), help_text="From each earlier session to this one."
    )
    saliency = serializers.DictField(help_text="The maps, of 16 axes each.")

    class Meta:
        model = Result
        fields = [
            *("id", "participant", "session", "current", "created_at"),
            *("code_version", "scorer_version", "recogniser", "reference", "model"),
            *("composite", "probability", "measures"),
            *("assessment", "estimate", "changes", "saliency"),
        ]


class Results(Collection):
    """What each session says, given those before it. `current=false` lists superseded results."""

    queryset = Result.objects.select_related("scoring").defer("scoring__items")
    serializer_class = ResultSerializer
    filterset_class = filters(
        Result, participant=ById("session__participant"), session=ById(), current=ByTruth()
    )
    needs, viewed = Permission.VIEW_RESULTS, "result.viewed"

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        rows = super().filter_queryset(queryset)
        return rows if self.request.query_params.get("current") else rows.filter(current=True)


class SummarySerializer(Row):
    code = serializers.CharField(source="participant.code")
    sparkline = serializers.ListField(child=serializers.FloatField(allow_null=True))
    alerts = serializers.ListField(child=serializers.ChoiceField(Alert.Kind.values))

    class Meta:
        model = Summary
        exclude = ["study"]


class Summaries(Collection):
    """A line for each participant, by participant id, with those who most need review first."""

    queryset = Summary.objects.select_related("participant").order_by("-need", "pk")
    serializer_class = SummarySerializer
    filterset_class = filters(Summary, "standing", cohort=ById("participant__cohort"))
    pagination_class = RankedPages
    needs, viewed = Permission.VIEW_RESULTS, "result.viewed"

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(study=self.study)  # by which an index has the order


class CommentSerializer(Row):
    author = serializers.EmailField(source="author.email", read_only=True)

    class Meta:
        model = Comment
        fields = ["author", "at", "text"]


class AlertSerializer(Row):
    values = serializers.DictField(help_text="The figures behind it.")
    closed_by = serializers.EmailField(source="closed_by.email", allow_null=True)
    comments = CommentSerializer(many=True)

    class Meta:
        model = Alert
        fields = [
            *("id", "participant", "session", "item", "kind", "message", "values", "raised_at"),
            *("status", "closed_at", "closed_by", "comments"),
        ]


class Closing(Body):
    text = serializers.CharField(max_length=2000, default="", allow_blank=True)


class Alerts(Collection):
    """What staff must look at.

    Acting on one also needs `review`. For distress, withdrawal and poor audio,
    `manage_participants` will do.
    """

    queryset = Alert.objects.select_related("closed_by").prefetch_related("comments__author")
    serializer_class = AlertSerializer
    filterset_class = filters(Alert, "kind", "status", participant=ById(), session=ById())
    needs, viewed = Permission.VIEW_RESULTS, "alert.viewed"

    @operation()
    def acknowledge(self, alert: Alert) -> None:
        review.acknowledge(by=self.by, alert=alert)

    @operation(CommentSerializer)
    def comment(self, alert: Alert, text: str) -> None:
        review.comment(by=self.by, alert=alert, text=text)

    @operation(Closing)
    def close(self, alert: Alert, text: str) -> None:
        review.close(by=self.by, alert=alert, text=text)


class CorrectionSerializer(Row):
    session = Id(Session.objects.all(), source="answer.session")
    item = serializers.IntegerField(source="answer.item")
    by = serializers.EmailField(source="by.email", read_only=True)

    class Meta:
        model = Correction
        fields = ["id", "session", "item", "transcript", "score", "invalid", "reason", "by", "at"]


class Corrections(Collection):
    """A clinician's transcript or score for an answer. The latest one stands."""

    queryset = Correction.objects.select_related("answer", "by")
    serializer_class = CorrectionSerializer
    filterset_class = filters(
        Correction,
        participant=ById("answer__session__participant"),
        session=ById("answer__session"),
    )
    needs, changing = Permission.VIEW_RESULTS, Permission.REVIEW
    viewed = "correction.viewed"

    @operation(CorrectionSerializer)
    def create(self, answer: dict[str, Any], **fields: Any) -> Correction:
        """With nothing but a reason, what was heard stands again."""
        return correct_answer(by=self.by, **answer, **fields)
