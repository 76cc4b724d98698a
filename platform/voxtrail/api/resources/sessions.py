"""Sessions, their answers and their recordings."""

from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db.models import Prefetch
from django.http import FileResponse, Http404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from voxtrail.accounts.limits import MAX_UPLOAD_BYTES, MEGABYTE
from voxtrail.api.base import Collection, operation
from voxtrail.api.bodies import Body, Id, Moment, Reason, Row
from voxtrail.api.lists import ByDay, ById, ByTruth, filters
from voxtrail.interviews.models import Answer, Recording, Session
from voxtrail.interviews.services import additions, curation, files, recordings, uploads
from voxtrail.results.models import Analysis, Scoring
from voxtrail.studies import audit
from voxtrail.studies.models import BatteryVersion, Participant
from voxtrail.studies.roles import Permission
from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.battery.scoring import Status
from voxtrail_analytics.speech.folders import answer_file

# Enough by itself, so that a recording device can hold a token that reads nothing.
UPLOADING = [Permission.ADD_SESSIONS]
MOST_ANSWERS = 200  # parts of answers, in one session


class SessionSerializer(Row):
    conditions = serializers.DictField(help_text="What may explain a poor session.")

    class Meta:
        model = Session
        exclude = ["state"]


class Held(Body):
    participant = Id(Participant.objects.all())
    started_at = Moment(help_text="With its offset from UTC.")
    form = serializers.CharField(
        max_length=10, default="", allow_blank=True, help_text="A to G, or R, if it is known."
    )


class Place(Body):
    item = serializers.IntegerField()
    part = serializers.IntegerField(
        default=None, allow_null=True, help_text="From 1. Leave it out for the whole answer."
    )


class Transcript(Place):
    text = serializers.CharField(allow_blank=True)


class Transcripts(Held):
    answers = serializers.ListField(child=Transcript(), max_length=MOST_ANSWERS)


class SessionFiles(Held):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        min_length=1,
        max_length=MOST_ANSWERS,
        help_text="Each named by its item, as in `07.wav`, or `05-2.wav` for a part.",
    )


class Reassignment(Reason):
    to = Id(Participant.objects.all())


class Sessions(Collection):
    """Sittings of the battery. One counts once it is finished, unless voided or for practice."""

    queryset = Session.objects.defer("state")
    serializer_class = SessionSerializer
    filterset_class = filters(
        Session,
        "channel",
        "status",
        participant=ById(),
        visit=ById(),
        practice=ByTruth(),
        standing=ByTruth("voided_at", "isnull", help_text="False for those that were voided."),
        since=ByDay("started_at", "date__gte"),
        until=ByDay("started_at", "date__lte"),
    )
    needs, changing = Permission.VIEW_RESULTS, Permission.MANAGE_PARTICIPANTS
    viewed = "session.viewed"

    @operation(Transcripts, needs=UPLOADING)
    def create(self, answers: list[dict[str, Any]], **held: Any) -> Session:
        """Adds a session from its transcripts. The same request again gives the same session."""
        files.require_uploads(self.by, held["participant"])
        given = [uploads.Given(**answer) for answer in answers]
        return uploads.add_session(by=self.by, upload=uploads.Upload(answers=given, **held))

    @operation(
        SessionFiles,
        detail=False,
        status=201,
        needs=UPLOADING,
        files_mb=MAX_UPLOAD_BYTES // MEGABYTE,
    )
    def upload(
        self, participant: Participant, started_at: datetime, form: str, **sent: Any
    ) -> Session:
        """Adds a session from its recordings, all or none. The same again gives the same one."""
        battery = BatteryVersion.load(self.study.battery_id)
        local = started_at.astimezone(ZoneInfo(participant.timezone or "UTC"))
        return files.add_files(
            by=self.by,
            participant=participant,
            files=[_placed(file, battery) for file in sent["files"]],
            day=local.date(),
            at=local.time(),
            form=form,
        )[0]

    @operation(Reason)
    def void(self, session: Session, reason: str) -> None:
        """It leaves the history and frees its visit. What was said is kept."""
        curation.void_session(by=self.by, session=session, reason=reason)

    @operation(Reason)
    def restore(self, session: Session, reason: str) -> None:
        """Undoes a voiding."""
        curation.restore_session(by=self.by, session=session, reason=reason)

    @operation(Reassignment)
    def reassign(self, session: Session, **fields: Any) -> None:
        """Gives it to whoever really spoke."""
        curation.reassign_session(by=self.by, session=session, **fields)


def _placed(file: TemporaryUploadedFile, battery: Battery) -> files.File:
    name = file.name or ""
    place = answer_file(Path(name), battery)
    return files.File(Path(file.temporary_file_path()), name, place.item.number, place.part)


class Score(Body):
    text = serializers.CharField(help_text="The words that were scored, a line for each part.")
    value = serializers.FloatField(allow_null=True)
    maximum = serializers.FloatField(allow_null=True)
    status = serializers.ChoiceField(list(map(str, Status)))
    words = serializers.ListField(child=serializers.DictField(), help_text="Each word's credit.")
    measures = serializers.DictField(child=serializers.FloatField(allow_null=True))
    flags = serializers.ListField(child=serializers.CharField())
    review = serializers.CharField(help_text="What a person must decide, or why it is invalid.")
    corrected = serializers.BooleanField()


class AnswerSerializer(Row):
    score = serializers.SerializerMethodField()

    class Meta:
        model = Answer
        fields = [
            *("id", "session", "item", "ending", "replayed", "asked_at", "ended_at"),
            *("recordings", "score"),
        ]

    @extend_schema_field(Score(allow_null=True))
    def get_score(self, answer: Any) -> Any:
        scorings = answer.session.current_scorings
        return Score(scorings[0].items[str(answer.item)]).data if scorings else None


class Answers(Collection):
    """How each item went. `score` is null until the session is scored, or if it does not count."""

    queryset = Answer.objects.prefetch_related(
        "recordings",
        Prefetch("session", Session.objects.only("pk")),
        Prefetch("session__scorings", Scoring.objects.filter(current=True), "current_scorings"),
    )
    serializer_class = AnswerSerializer
    filterset_class = filters(
        Answer, participant=ById("session__participant"), session=ById(), item=ById()
    )
    needs, viewed = Permission.VIEW_RESULTS, "answer.viewed"


class Word(Body):
    word = serializers.CharField()
    start = serializers.FloatField()
    end = serializers.FloatField()


class AnalysisSerializer(Row):
    words = Word(many=True)
    pauses = serializers.ListField(child=serializers.ListField(child=serializers.FloatField()))
    features = serializers.DictField(
        source="measures",
        child=serializers.DictField(child=serializers.FloatField(allow_null=True)),
        help_text="Timing, lexical and eGeMAPS measures by name. The rest are under `vectors/`.",
    )
    versions = serializers.DictField(child=serializers.CharField())
    problems = serializers.ListField(child=serializers.CharField())
    missing = serializers.DictField(
        child=serializers.CharField(), help_text="Why a feature set is absent."
    )

    class Meta:
        model = Analysis
        fields = ["text", "words", "pauses", "features", "versions", "problems", "missing"]


class Receipt(Row):
    session = serializers.IntegerField(source="answer.session_id")
    item = serializers.IntegerField(source="answer.item")

    class Meta:
        model = Recording
        fields = [
            *("id", "session", "answer", "item", "part"),
            *("content_type", "sha256", "seconds", "created_at"),
        ]


class RecordingSerializer(Receipt):
    analysis = AnalysisSerializer(allow_null=True)

    class Meta(Receipt.Meta):
        fields = [*Receipt.Meta.fields, "analysis"]


class AnswerFile(Place):
    session = Id(Session.objects.all())
    file = serializers.FileField(
        allow_empty_file=True, help_text="WAV, FLAC, MP3, M4A, OGG or WebM, up to 30 minutes."
    )


class Recordings(Collection):
    """The sound of answers. `analysis` is null until a worker has transcribed it."""

    queryset = Recording.objects.select_related("answer", "analysis").defer(
        "analysis__vectors", "analysis__peaks", "analysis__salience"
    )
    serializer_class = RecordingSerializer
    filterset_class = filters(
        Recording,
        participant=ById("answer__session__participant"),
        session=ById("answer__session"),
        item=ById("answer__item"),
        pending=ByTruth("analysis", "isnull"),
    )
    needs, viewed = Permission.VIEW_RESULTS, "transcript.viewed"

    @operation(
        AnswerFile, returns=Receipt, needs=UPLOADING, files_mb=recordings.MAX_BYTES // MEGABYTE
    )
    def create(self, file: TemporaryUploadedFile, **place: Any) -> Recording:
        """Adds a recording to an answer. The same file again gives the same recording."""
        return additions.add_to_session(by=self.by, data=file.read(), name=file.name or "", **place)

    @operation(method="get", returns="file")
    def audio(self, recording: Recording) -> FileResponse:
        """The file as it was sent, unless retention or a change of consent has taken it."""
        self._release(recording, "recording.heard")
        try:
            return FileResponse(recording.file.open("rb"), content_type=recording.content_type)
        except FileNotFoundError:
            raise Http404 from None

    @operation(method="get", returns="file")
    def vectors(self, recording: Recording) -> FileResponse:
        """A safetensors file: eGeMAPS, ComParE and the speech embedding, by feature set."""
        if not (hasattr(recording, "analysis") and recording.analysis.vectors):
            raise Http404
        self._release(recording, "vectors.downloaded")
        return FileResponse(BytesIO(recording.analysis.vectors))

    def _release(self, recording: Recording, action: str) -> None:
        answer, participant = recording.answer, recording.answer.session.participant
        if not (recording.file and participant.allows("audio")):
            raise Http404
        audit.record(self.by, action, participant, session=answer.session_id, item=answer.item)
