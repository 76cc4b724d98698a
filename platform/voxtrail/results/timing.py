"""How a session was spoken, from whichever of its answers were recorded."""

from statistics import median

from voxtrail.interviews.models import Session
from voxtrail.results.answers import analyses
from voxtrail_analytics.saliency.acoustics import CONNECTED_SPEECH, LEAST_SECONDS, acoustic_measures


def timing_measures(session: Session) -> dict[str, float | None]:
    """Empty for a text-only session. It reads only what `with_answers` has fetched."""
    timed = [
        (answer.item, analysis.measures["timing"] | analysis.measures.get("egemaps", {}))
        for answer in session.answers.all()
        for analysis in analyses(answer)
        if "timing" in analysis.measures
    ]
    if not timed:
        return {}
    measures: dict[str, float | None] = {"latency": median(each["latency"] for _, each in timed)}
    connected = [features for item, features in timed if item == CONNECTED_SPEECH]
    longest = max(connected, key=lambda features: features["speech_seconds"], default=None)
    if longest and longest["speech_seconds"] >= LEAST_SECONDS:
        measures |= {name: longest[name] for name in ("speech_rate", "pause_share")}
        measures |= acoustic_measures(longest)
    return measures
