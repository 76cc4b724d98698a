"""Every kind of work that writes in bulk, one after another, in a study of its own."""

import time
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.exchange import new_study, write_roster
from benchmarks.rig.traffic import NOW
from tests.support.exchange import bring, put
from voxtrail.exchange import erasure, retention
from voxtrail.exchange.exports.services import describe_export, write_export
from voxtrail.results.services.versions import recompute
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.studies import update_study
from voxtrail_analytics.simulation import simulate_cohort

VISITS = 4
LEAVERS = 10


def do_everything(people: int, sessions: int) -> float:
    """Gives the seconds that it took."""
    began = time.monotonic()
    study, codes = new_study(), [f"{n:05}" for n in range(people)]
    with TemporaryDirectory() as name:
        folder = Path(name)

        def imported(kind: str, header: str, rows: list[str], action: str) -> None:
            counts = bring(study, kind, put(folder, f"{kind}.csv", "\n".join([header, *rows])))
            assert isinstance(counts, dict), counts
            assert counts[action], counts

        assert bring(study, "participants", write_roster(folder, people))["add"] == people
        imported("participants", "id,phone", [f"{c},555 0100" for c in codes[::10]], "change")
        imported("labels", "id,date,moca", [f"{c},2024-01-15,26" for c in codes], "add")
        imported("sessions", "code,date,form,item,transcript", _rows(codes, sessions), "add")
        update_study(by=OPERATOR, study=study, interval_days=120, visit_count=20)
        recompute(by=OPERATOR, study=study)
        export = describe_export(by=OPERATOR, study=study, format="csv")
        write_export(by=OPERATOR, export=export, out=folder / "export")
    erasure.erase_participant(by=OPERATOR, participant=study.participants.get(code=codes[0]))
    study.participants.filter(code__in=codes[1 : 1 + LEAVERS]).update(
        exit_reason="withdrew", exited_on=date(2025, 6, 1)
    )
    retention.set_retention(by=OPERATOR, study=study, participant_days=30, confirmed=True)
    retention.enforce()
    assert study.participants.count() == people - 1 - LEAVERS
    return time.monotonic() - began


def _rows(codes: list[str], sessions: int) -> list[str]:
    person, day = simulate_cohort(1)[0], date(2024, 1, 15)
    answers = {item: " ".join(person.speak(1, item, 1, "A", NOW)) for item in range(1, 19)}
    return [
        f'{codes[n // VISITS]},{day + timedelta(90 * (n % VISITS))},A,{item},"{words}"'
        for n in range(sessions)
        for item, words in answers.items()
    ]
