"""Sessions as the table that the models read: a row each, indexed by session id."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load

from voxtrail.results.digests import digest
from voxtrail.results.history import battery_name, current_scorings
from voxtrail.results.labels import labels_by_session
from voxtrail.results.models import Scoring, SessionFeatures
from voxtrail.studies.models import Label, Participant, Study
from voxtrail.studies.models.participant import DAYS_A_YEAR
from voxtrail_analytics.longitudinal.panel import Schema

# Besides the items' scores. Sums such as total learning are left out: they would take credit
# from the items that they are made of.
MEASURES = ("intrusions", "repetitions", "speech_rate", "pause_share", "latency")
SECONDS_A_YEAR = DAYS_A_YEAR * 24 * 3600


def study_frame(study: Study, blocks: Collection[str] = ()) -> tuple[pd.DataFrame, Schema]:
    """Everyone who agreed to model training, with their labels and the named feature sets."""
    people = study.participants.filter(consent__training=True)
    by_id = people.select_related("identity").prefetch_related("labels").in_bulk()
    scorings = current_scorings().filter(session__participant__in=people).defer("items")
    battery = battery_name(study.battery_id)
    rows: dict[int, dict[str, Any]] = {}
    for pk, group in groupby(scorings.iterator(), lambda each: each.session.participant_id):
        own = [each for each in group if battery_name(each.session.battery_id) == battery]
        labels = _labels(by_id[pk], own, study.label_window_days)
        rows |= {
            each.session_id: _row(by_id[pk], each) | labels.get(each.session_id, {}) for each in own
        }
    frame = pd.DataFrame.from_dict(rows, orient="index")
    stored = SessionFeatures.objects.filter(session__participant__in=people)
    frame, columns = _with_blocks(frame, stored.iterator() if blocks else (), blocks)
    features = [
        name
        for name in frame
        if (name.startswith("item_") or name in MEASURES) and frame[name].notna().any()
    ]
    return frame, Schema(features=tuple(features), blocks=columns, cutoff=study.cutoff)


def participant_frame(
    participant: Participant, scorings: Sequence[Scoring], blocks: Collection[str]
) -> pd.DataFrame:
    """One person's history, without labels: an estimate never sees them."""
    rows = {each.session_id: _row(participant, each) for each in scorings}
    stored = SessionFeatures.objects.filter(pk__in=rows) if blocks else ()
    return _with_blocks(pd.DataFrame.from_dict(rows, orient="index"), stored, blocks)[0]


def _row(participant: Participant, scoring: Scoring) -> dict[str, Any]:
    session = scoring.session
    heard_by = f" ({scoring.recogniser})" if scoring.recogniser else ""
    return scoring.measures | {
        "person": participant.export_id,
        "time": session.started_at.timestamp() / SECONDS_A_YEAR,
        "channel": session.channel + heard_by,
        "age": participant.identity.age_on(session.started_at.date()),
        "sex": participant.sex or None,
        "education": participant.education_years,
    }


def _labels(
    participant: Participant, scorings: Sequence[Scoring], window_days: int
) -> dict[int, dict[str, Any]]:
    matched = labels_by_session(participant, (each.session for each in scorings), window_days)
    # The outcome is "MoCA below the cutoff". A diagnosis stands in only where there is no total.
    return {
        session: {"score": label.moca_total}
        if label.moca_total is not None
        else {"label": int(label.diagnosis != Label.Diagnosis.NORMAL)}
        for session, label in matched.items()
    }


def _with_blocks(
    frame: pd.DataFrame, stored: Iterable[SessionFeatures], sets: Collection[str]
) -> tuple[pd.DataFrame, dict[str, tuple[str, ...]]]:
    """Add each feature set as columns that carry its extractor's version in their names.

    A model thus finds nothing, rather than the wrong thing, in another extractor's vectors.
    """
    vectors: dict[str, dict[int, np.ndarray]] = defaultdict(dict)
    for features in stored:
        for key, vector in load(bytes(features.vectors)).items():
            if key.partition("@")[0] in sets and features.pk in frame.index:
                vectors[key][features.pk] = vector
    tables, blocks = [], {}
    # Where a set has several versions, the commonest comes last and is the one to train on.
    for key, rows in sorted(vectors.items(), key=lambda pair: (len(pair[1]), pair[0])):
        name = key.partition("@")[0]
        table = pd.DataFrame(np.stack([*rows.values()]), [*rows])
        tables.append(table.add_prefix(f"{name}_{digest(key)[:6]}_"))
        blocks[name] = tuple(tables[-1].columns)
    return pd.concat([frame, *tables], axis="columns"), dict(sorted(blocks.items()))
