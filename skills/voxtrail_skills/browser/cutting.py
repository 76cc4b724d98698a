"""Cuts what a recorder heard beside an Echo into answers, in the speech worker."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import numpy as np
from django.db import transaction

from voxtrail.interviews.models import Session
from voxtrail.interviews.services import pieces, recordings
from voxtrail.interviews.services.staged import staging
from voxtrail.jobs.services import enqueue
from voxtrail.results.speech import analyzer
from voxtrail.studies.models import BatteryVersion, Channel, Participant
from voxtrail_analytics.battery.interview import Reply
from voxtrail_analytics.speech.analysis import Clip
from voxtrail_analytics.speech.audio import RATE, Samples, to_wav
from voxtrail_skills.browser.speakers import Exchange, Stretch, find_answer
from voxtrail_skills.browser.takes import takes

# Stands for Alexa's "Go on" between two turns of one answer.
GAP = np.zeros(RATE // 2, np.float32)

Place = tuple[int, int | None]  # an item and its part
Cut = tuple[recordings.Sound, list[Stretch]]


@dataclass(eq=False)
class Question:
    """From one of Alexa's replies until the turn that answered it."""

    place: Place
    reply: Reply
    said: str
    start: datetime
    end: datetime
    answer: Clip | None = None  # stays None if its sound was lost


def cut_session(session_id: int) -> None:
    session = Session.objects.filter(pk=session_id, finished_at__isnull=False).first()
    if session is None:
        return
    if pieces.uncut(session).exists():
        questions = list(_questions(session))
        if recordings.may_keep_sound(session.participant):
            _hear(session, questions)
        by_place = defaultdict(list)
        for question in questions:
            by_place[question.place].append(question.answer)
        with staging():
            _store(session, {place: _joined(clips) for place, clips in by_place.items()})
    pieces.discard_pieces(session_id)


def _questions(session: Session) -> Iterator[Question]:
    """Commands, the opening checks and talk during a break are left out."""
    for asked, turn in pairwise(session.turns.all()):
        reply = Reply.model_validate(asked.reply)
        timed = any(segment.kind == "quiet" for segment in reply.segments)
        if reply.item and (turn.item or timed):
            yield Question((reply.item, reply.part), reply, turn.text, asked.at, turn.at)


def _hear(session: Session, questions: Sequence[Question]) -> None:
    for take in takes(session.pieces.all()):
        covered = [q for q in questions if q.answer is None and take.covers(q.start, q.end)]
        clips = [Clip(take.between(question.start, question.end)) for question in covered]
        # Only to tell the voices apart. The answer is transcribed afresh without Alexa's, so
        # that her words cannot lead the recogniser to the right ones.
        heard = analyzer().analyze(clips, features=()) if clips else []
        for question, clip, found in zip(covered, clips, heard, strict=True):
            exchange = Exchange(found.words, found.speech, found.seconds)
            if span := find_answer(exchange, question.reply, question.said):
                audio = clip.audio[round(span.start * RATE) : round(span.end * RATE)].copy()
                exclude = tuple((a - span.start, b - span.start) for a, b in span.exclude)
                question.answer = Clip(audio, exclude=exclude)


def _joined(clips: Sequence[Clip | None]) -> Cut | None:
    """One answer's turns as one sound, silent wherever it is not the participant's."""
    blocks: list[Samples] = []
    exclude: list[Stretch] = []
    for clip in clips:
        if clip is None:
            return None
        offset = sum(map(len, blocks)) / RATE
        exclude += [(offset + a, offset + b) for a, b in clip.exclude]
        end = offset + len(clip.audio) / RATE
        exclude.append((end, end + len(GAP) / RATE))
        blocks += [clip.audio, GAP]
    audio = np.concatenate(blocks)
    for start, end in exclude:
        audio[round(start * RATE) : round(end * RATE)] = 0
    return recordings.stage(to_wav(audio)), [(round(a, 3), round(b, 3)) for a, b in exclude]


@transaction.atomic
def _store(session: Session, cuts: dict[Place, Cut | None]) -> None:
    owner = Participant.objects.select_for_update(no_key=True, of=["self"]).filter(sessions=session)
    participant = owner.first()
    if participant is None or not pieces.uncut(session).delete()[0]:
        return
    if not recordings.may_keep_sound(participant):
        cuts = dict.fromkeys(cuts)
    if cuts and not any(cuts.values()) and Channel.ALEXA in participant.study.channels:
        # Alexa's own text still makes a session, but for the timed items, which she never heard.
        conditions = session.conditions | {"recorder": "failed"}
        Session.objects.filter(pk=session.pk).update(channel=Channel.ALEXA, conditions=conditions)
        battery = BatteryVersion.load(session.battery_id)
        cuts = {place: None for place in cuts if battery.item(place[0]).time_limit}
    for (item, part), cut in cuts.items():
        if cut:
            answer, _ = session.answers.get_or_create(item=item)
            recordings.attach(answer, cut[0], part, exclude=cut[1])
        else:
            session.missing_sounds.create(item=item, part=part, awaited=False)
    enqueue("results.update", participant.pk)
