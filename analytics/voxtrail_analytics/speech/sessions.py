"""A folder's recordings as scored answers, in the form that `voxtrail analyze` prints."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.battery.scoring import (
    Answer,
    Context,
    Ending,
    Score,
    Status,
    Turn,
    score_session,
)
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.analysis import Analysis, Expect
from voxtrail_analytics.speech.files import FileAnalyzer
from voxtrail_analytics.speech.folders import AnswerFile

_Found = tuple[AnswerFile, Analysis | InputError]


def parse_context(
    battery: Battery, form: str | None, answered_at: str | None, timezone: str | None
) -> Context:
    """What is not given stays unknown, and the items that need it are missing."""
    try:
        at = datetime.fromisoformat(answered_at) if answered_at else None
    except ValueError:
        raise InputError(f"{answered_at} is not a time such as 2027-03-03T10:30.") from None
    if at and answered_at and len(answered_at) <= len("2027-03-03"):
        at = at.replace(hour=12)  # at midnight, yesterday's date would be right too
    try:
        zone = ZoneInfo(timezone).key if timezone else None
    except (KeyError, ValueError, OSError):
        raise InputError(f"{timezone} is not a time zone such as America/New_York.") from None
    return Context(battery.form(form.upper()).name if form else None, at, zone)


def analyze_session(
    files: Sequence[AnswerFile], battery: Battery, context: Context, analyzer: FileAnalyzer
) -> dict[str, Any]:
    analyses = analyzer((file.path, Expect(file.item.expect)) for file in files)
    by_item: dict[int, list[_Found]] = defaultdict(list)
    for file, analysis in zip(files, analyses, strict=True):
        by_item[file.item.number].append((file, analysis))
    scored = score_session(battery, [_answer(*each) for each in by_item.items()], context)
    return {
        "answers": [_describe(item, found, scored.scores[item]) for item, found in by_item.items()],
        "measures": scored.measures,
    }


def _answer(item: int, found: Sequence[_Found]) -> Answer:
    turns = tuple(
        Turn(a.text, file.part) for file, a in found if isinstance(a, Analysis) and a.text
    )
    if any(isinstance(analysis, InputError) for _, analysis in found):
        return Answer(item, turns, Ending.INTERRUPTED)
    return Answer(item, turns, Ending.ANSWERED if turns else Ending.NO_INPUT)


def _describe(item: int, found: Sequence[_Found], score: Score) -> dict[str, Any]:
    read = [(file, analysis) for file, analysis in found if isinstance(analysis, Analysis)]
    answer = {
        "item": item,
        "text": " ".join(analysis.text for _, analysis in read if analysis.text),
        "score": score.value,
        "status": score.status if read else Status.INVALID,
        "review": score.review,
        "problems": [*dict.fromkeys(problem for _, each in read for problem in each.problems)],
        "errors": [str(error) for _, error in found if isinstance(error, InputError)],
    }
    if len(found) == len(read) == 1:
        return answer | _recording(*read[0])
    return answer | {"features": {}, "parts": [_recording(*each) for each in read]}


def _recording(file: AnswerFile, analysis: Analysis) -> dict[str, Any]:
    sets = analysis.features.items()
    return {
        "file": file.path.name,
        "text": analysis.text,
        "words": [word.model_dump() for word in analysis.words],
        "features": {name: each.as_dict() if each.names else each.values for name, each in sets},
        "missing": analysis.missing,
        "versions": {"recogniser": analysis.recogniser} | {n: each.version for n, each in sets},
    }
