"""A clinician's corrections to answers."""

from django.core.exceptions import ValidationError
from django.db import transaction

from voxtrail.accounts.models import User
from voxtrail.interviews.models import Answer, Session
from voxtrail.jobs.services import enqueue
from voxtrail.results.models import Correction
from voxtrail.studies import audit, gate
from voxtrail.studies.models import BatteryVersion
from voxtrail.studies.roles import Permission

# Nobody names more in a minute, so a larger count is a slip of the keyboard.
HIGHEST_COUNT = 100


@transaction.atomic
def correct_answer(
    *,
    by: User,
    session: Session,
    item: int,
    reason: str,
    transcript: str = "",
    score: int | None = None,
    invalid: bool = False,
) -> Correction:
    """Replace any earlier correction. With nothing but a reason, what was heard stands again."""
    gate.require(by, Permission.REVIEW, session.participant.study_id)
    if session.finished_at is None:
        raise ValidationError("This session is still under way.")
    highest = BatteryVersion.load(session.battery_id).item(item).maximum or HIGHEST_COUNT
    if score is not None and not 0 <= score <= highest:
        raise ValidationError({"score": f"This item is scored from 0 to {highest}."})
    if invalid and score is not None:
        raise ValidationError({"score": "An answer that is set aside can have no score."})
    answer, _ = session.answers.get_or_create(
        item=item, defaults={"ending": Answer.Ending.INTERRUPTED}
    )
    correction = Correction(
        answer=answer,
        transcript=transcript.rstrip(),
        score=score,
        invalid=invalid,
        reason=reason.strip(),
        by=by,
    )
    correction.full_clean()
    correction.save()
    audit.record(by, "answer.corrected", session.participant, session=session.pk, item=item)
    enqueue("results.update", session.participant_id)
    return correction
