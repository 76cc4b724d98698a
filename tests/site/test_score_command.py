import csv
import io
from datetime import datetime

import pytest
from click.testing import CliRunner

from benchmarks.scoring_speed import simulated_answers
from voxtrail_analytics.battery.definition import battery_text, default_battery
from voxtrail_analytics.battery.scoring import Answer, Context, Turn, score_answer
from voxtrail_analytics.tables import write_csv
from voxtrail_site.cli import main

HEADER = "item,transcript,form,part,answered_at,timezone\n"


def run(text, *options):
    return CliRunner().invoke(main, ["score", "-", *options], input=text)


def scores(text, *options):
    result = run(text, *options)
    assert result.exit_code == 0, result.output
    return [(row["score"], row["status"]) for row in csv.DictReader(io.StringIO(result.stdout))]


def test_the_table_is_printed_with_score_and_status_added(tmp_path):
    (path := tmp_path / "answers.csv").write_text(
        "ID;Item;Transcript\n007;7;93, 86, 79.\n008;10;\n"
    )
    assert CliRunner().invoke(main, ["score", str(path)]).stdout == (
        'ID,Item,Transcript,score,status\n007,7,"93, 86, 79.",3,scored\n008,10,,,no_input\n'
    )


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("5,716853,a,2,,", ("1", "scored")),
        ("5,716853,A,1,,", ("0", "scored")),
        ("2,noodle,,,,", ("", "invalid")),
        ("2,noodle,Form A,,,", ("1", "scored")),
        ("10,N/A,,,,", ("", "no_input")),
        ("14,none,A,,,", ("0", "dont_know")),
        ("1,march third,,,2027-03-04T02:00Z,america/new york", ("2", "scored")),
        ("12,I don't know,,,,", ("0", "dont_know")),
        ("1,march third,,,2027-03-04T02:00Z,America/New_York", ("2", "scored")),
        ("1,march third,,,2027-03-03T21:00-05:00,", ("2", "scored")),
        ("1,march third,,,2027-03-04,America/New_York", ("1", "scored")),
        ("1,march third,,,2027-03-04T02:00Z,", ("", "invalid")),
    ],
)
def test_optional_columns(row, expected):
    assert scores(HEADER + row) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,said\n7,93", "no column 'transcript'"),
        (HEADER + "7,93,,,,\n19,x,,,,", "row 3, column 'item'"),
        (HEADER + "2,x,Z,,,", "'Z' is not one of A, B"),
        (HEADER + "5,x,A,4,,", "item 5 has no part 4"),
        (HEADER + "1,x,,,yesterday,", "'yesterday' is not a date"),
        (HEADER + "1,x,,,,America", "'America' is not a time zone"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(text, message):
    result = run(text)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_a_studys_own_battery_and_the_reasons(tmp_path):
    (path := tmp_path / "own.toml").write_text(battery_text(substitutes=True))
    printed = run("item,transcript\n10,um deep", "--battery", str(path), "--explain").stdout
    assert printed.endswith("1,scored,1,,,um [0: filler] deep [1: a listed answer]\n")


def test_the_command_and_the_library_agree():
    rows = list(simulated_answers(180))
    write_csv(
        stream := io.StringIO(), [("item", "transcript", "form", "answered_at", "timezone"), *rows]
    )
    library = [
        score_answer(
            default_battery(),
            Answer(item, (Turn(text),)),
            Context(form, datetime.fromisoformat(at), zone),
        )
        for item, text, form, at, zone in rows
    ]
    assert scores(stream.getvalue()) == [
        ("" if s.value is None else str(s.value), s.status) for s in library
    ]
