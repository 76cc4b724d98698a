import json
from datetime import date, timedelta

import pytest
from click.testing import CliRunner

from benchmarks.frames import cohort
from tests.support import factories, needs
from tests.support.results import enrolled, label, sit
from voxtrail_analytics.simulation import simulate_cohort
from voxtrail_site import bootstrap
from voxtrail_site.cli import main

FRAME = cohort(24, 3, blocks={"w2v": 4, "bert": 4})[0].round(3)
FRAME = FRAME.rename(columns={"person": "ID", "score": "MoCA"}).assign(time=FRAME.index % 3)
COLUMNS = ["--id", "ID", "--time", "time", "--features", "item_*", "--folds", "3", "--repeats", "1"]
SCORE = ["--score", "MoCA"]


def voxtrail(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def run(tmp_path):
    def run(frame, *arguments, **to_csv):
        frame.to_csv(tmp_path / "table.csv", index=False, **to_csv)
        return voxtrail(tmp_path / "table.csv", *COLUMNS, *arguments)

    return run


def figures(result):
    assert result.exit_code == 0, result.stderr
    return {(r["task"], r["method"]): r["balanced_accuracy"] for r in json.loads(result.stdout)}


def test_paquid_gives_detection_and_change_beside_the_baselines():
    table = needs.dataset("paquid") / "paquid.csv"
    options = "--id ID --time age --score MMSE --features BVRT,IST,age --repeats 1 --json"
    found = figures(voxtrail(table, *options.split()))
    for task in ("state", "change"):
        others = [found[task, name] for name in ("majority", "demographics", "last_label")]
        assert found[task, "default"] > max(others) + 0.03


def test_a_table_gives_the_same_figures_however_it_was_saved(run):
    clean = figures(run(FRAME, *SCORE, "--json"))
    dates = [date(2025, 1, 15) + timedelta(90 * visit) for visit in FRAME.time]
    saved = FRAME.assign(time=[f"{day:%d.%m.%Y}" for day in dates]).rename(columns=str.upper)[::-1]
    options = {"sep": ";", "decimal": ",", "encoding": "utf-16", "na_rep": "NA"}
    assert figures(run(saved, *SCORE, "--json", **options)) == pytest.approx(clean)


def test_a_feature_may_be_called_score(run):
    renamed = FRAME.rename(columns={"item_01": "score"})
    assert figures(run(renamed, *SCORE, "--json", "--features", "score,item_*")) == figures(
        run(FRAME, *SCORE, "--json")
    )


def test_labels_may_be_words(run):
    def with_labels(impaired, healthy, *arguments):
        frame = FRAME.assign(dx=[impaired if total < 26 else healthy for total in FRAME.MoCA])
        return figures(run(frame, "--label", "dx", "--json", *arguments))

    assert with_labels("MCI", "HC") == with_labels(1, 0) == with_labels(2, 1, "--impaired", "2")
    assert with_labels(1, 0)["state", "default"] > 0.6


def test_the_papers_four_tables_are_printed_and_leaky_ones_say_so(run):
    groups = ["--group", "acoustic=w2v_*", "--group", "linguistic=bert_*", "--classifiers", "dt"]
    honest = run(FRAME, *SCORE, *groups).stdout
    for table in ("III", "V", "VI", "VIII"):
        assert f"Table {table}: " in honest
    for row in ("acoustic: DT", "linguistic: average", "fused: DT"):
        assert honest.count(row) == 2
    assert "by record" not in honest
    assert run(FRAME, *SCORE, *groups, "--leakage").stdout.count("leakage diagnostic") == 4


@pytest.mark.parametrize(
    ("frame", "arguments", "message"),
    [
        (FRAME, [], "needs --id, --time, --score or --label"),
        (FRAME, ["--score", "MMSE"], "no column 'MMSE'"),
        (FRAME, [*SCORE, "--features", "moca"], "cannot be a feature"),
        (FRAME, [*SCORE, "--features", "x*"], "matches 'x*'"),
        (FRAME, [*SCORE, "--features", "sex"], "row 2, column 'sex'"),
        (FRAME, [*SCORE, "--cutoff", "5"], "0 were ever below"),
        (FRAME, [*SCORE, "--cutoff", "nan"], "must be a number"),
        (FRAME, [*SCORE, "--group", "w2v_*"], "NAME=A,B"),
        (FRAME, [*SCORE, "--classifiers", "LDA"], "any of DT"),
        (FRAME, [*SCORE, "--report", "absent/report.html"], "Cannot write"),
        (FRAME, [*SCORE, "--study", "s1"], "either a TABLE"),
        (FRAME, ["--label", "MoCA"], "--impaired"),
        (FRAME.assign(time=0), SCORE, "row 3, column 'time': this person already"),
        (FRAME.assign(time="01/02/2025"), SCORE, "day-first or month-first"),
        (FRAME.assign(ID=FRAME.ID.mask(FRAME.index == 4)), SCORE, "row 6, column 'ID'"),
    ],
)
def test_bad_input_gets_one_line(run, frame, arguments, message):
    result = run(frame, *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


@pytest.mark.browser
def test_the_report_draws_its_plots_offline_and_keeps_a_tables_text_as_text(run, page, tmp_path):
    report, requests = tmp_path / "report.html", []
    run(FRAME.assign(sex="</script><b id=bold>x"), *SCORE, "--report", report)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert page.locator("[data-plot] .plot-container").count() == 9
    assert page.get_by_role("rowheader", name="sex: </script><b id=bold>x").count() == 1
    assert page.locator("#bold").count() == 0
    assert requests == [report.as_uri()]


def test_a_study_is_evaluated_from_its_sessions_and_labels(db, monkeypatch):
    monkeypatch.setattr(bootstrap, "open_installation", lambda: None)  # the test database is open
    study = factories.study(simulated=True)
    for number, person in enumerate(simulate_cohort(8, 1, 0)):
        label(sit(enrolled(study), 1, person), 22 + number)
    factories.run_jobs()

    output = voxtrail("--study", study.code, "--repeats", "1").stdout
    assert "8 people, 8 labelled sessions" in output
    assert "Simulated data" in output
    assert "Activation test: not passed" in output
    assert "no study" in voxtrail("--study", "absent").stderr
    assert (
        "feature set 'egemaps'" in voxtrail("--study", study.code, "--features", "egemaps").stderr
    )
