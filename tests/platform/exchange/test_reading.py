"""What `voxtrail import --dry-run` makes of files, with no database."""

import os
import subprocess
import sys
from datetime import date

import pytest
from openpyxl import Workbook

from tests.support import needs
from tests.support.exchange import dry_run, put, refusal, run

CLEAN = """code,given_name,family_name,birth_date,sex,education_years
007,Zoë,Müller,1948-03-28,female,12.5
012,José,O'Neil,1951-11-02,male,16
"""
EXPECTED = [
    dict(zip(CLEAN.split()[0].split(","), line.split(","), strict=True))
    for line in CLEAN.split()[1:]
]
SAVED = {
    "german": "ID;First name;Surname;DOB;Gender;Education\r\n007;Zoë;Müller;28.03.1948;w;12,5\r\n"
    "012;José;O'Neil;02.11.1951;m;16\r\n".encode("cp1252"),
    "titled": "Study,,,,\n,,,,\nrecord_id,Name,Date of birth (m/d/y),Sex,Years of education\n"
    '007,Zoë Müller,3/28/48,F,12.5\n,,,,\n012,"O\'Neil, José",11/2/51,M,16\n'.encode("utf-8-sig"),
    "unicode text": "Subject ID\tforename\tlast_name\tborn\tsex\teduc\n007\tZoë\tMüller\t"
    "28 March 1948\tWoman\t12.5\n012\tJosé\tO'Neil\t2-Nov-1951\tMale\t16\n".encode("utf-16"),
}


@pytest.mark.parametrize("content", [CLEAN, *SAVED.values()], ids=["clean", *SAVED])
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, content):
    assert dry_run("participants", put(tmp_path, "roster.csv", content)) == EXPECTED


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    sheet = (book := Workbook()).active
    sheet.append(["Roster"])
    sheet.append(["ID", "First name", "Last name", "DOB", "Gender", "Education"])
    sheet.append([7, "Zoë", "Müller", date(1948, 3, 28), "F", 12.5])
    sheet.append(["012", "José", "O'Neil", date(1951, 11, 2), "M", 16])
    sheet["A3"].number_format = "000"
    book.save(tmp_path / "roster.xlsx")
    assert dry_run("participants", tmp_path / "roster.xlsx") == EXPECTED


def test_dates_that_could_be_either_way_round_are_asked_about(tmp_path):
    path = put(tmp_path, "roster.csv", "id,dob\n1,03/04/1950\n")
    assert "'03/04/1950' could be day-first or month-first" in refusal("participants", path)
    assert dry_run("participants", path, "--day-first")[0]["birth_date"] == "1950-04-03"
    assert dry_run("participants", path, "--month-first")[0]["birth_date"] == "1950-03-04"


def test_a_numeric_sex_is_asked_about(tmp_path):
    path = put(tmp_path, "roster.csv", "id,sex\na,1\nb,2\nc,\n")
    assert "--value 'sex:1=MEANING'" in refusal("participants", path)
    read = dry_run("participants", path, "--value", "sex:1=male", "--value", "sex:2=female")
    assert [row["sex"] for row in read] == ["male", "female", ""]


def test_other_headers_can_be_mapped(tmp_path):
    path = put(tmp_path, "roster.csv", "Kennung,Schuljahre,sex\nA1,9,often\n")
    assert "No column holds the participant code" in refusal("participants", path)
    mapped = ["--column=code=Kennung", "--column=education_years=Schuljahre", "--column=sex="]
    (row,) = dry_run("participants", path, *mapped)
    assert (row["code"], row["education_years"], row["sex"]) == ("A1", "9", "")


def test_every_error_is_given_by_row_and_column(tmp_path):
    table = "ID,DOB,Education,Email\nA,1950-02-30,12,\nB,2150-01-01,99,no\n,1950-01-01,,\nA,,13,\n"
    said = refusal("participants", put(tmp_path, "r.csv", table))
    for place in (
        "2, column 'DOB'",
        "3, column 'DOB'",
        "3, column 'Education'",
        "3, column 'Email'",
    ):
        assert f"r.csv, row {place}" in said
    assert "row 4, column 'ID': The participant's code is missing" in said
    assert "row 5, column 'Education': '13' disagrees with '12'" in said


def test_a_formula_is_printed_as_text(tmp_path):
    (row,) = dry_run("participants", put(tmp_path, "r.csv", "id,first name,surname\n1,=1+1,Null\n"))
    assert (row["given_name"], row["family_name"]) == ("'=1+1", "Null")


@pytest.mark.parametrize(
    ("project", "people"),
    [
        ("arm-single-longitudinal", 3),
        ("checkboxes-1", 4),
        ("decimal-comma", 4),
        ("longitudinal", 3),
        ("repeating-instruments-sparse", 5),
        ("survey", 2),
        ("vignette-repeating", 2),
    ],
)
def test_redcap_projects_give_each_person_once(project, people):
    folder = needs.dataset("redcap-redcapr") / project
    read = dry_run("participants", folder / "data.csv")
    assert len(read) == len({row["code"] for row in read}) == people
    assert dry_run("participants", folder) == read


def test_redcap_codes_come_from_the_projects_own_dictionary(tmp_path):
    data = put(tmp_path, "data.csv", "nr,redcap_event_name,sex\n1,a_arm_1,1\n1,b_arm_1,\n")
    assert "sex:1" in refusal("participants", data)
    head = 'Variable / Field Name,Field Type,"Choices, Calculations, OR Slider Labels"\n'
    put(tmp_path, "dictionary.csv", head + 'other,text,\nsex,radio,"1, Male | 2, Female"\n')
    assert "sex:1" in refusal("participants", data)  # that is another project's
    put(tmp_path, "dictionary.csv", head + 'nr,text,\nsex,radio,"1, Female | 2, Male"\n')
    assert [(row["code"], row["sex"]) for row in dry_run("participants", data)] == [("1", "female")]


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("MoCA", "25", ("25", "no", "25")),
        ("MoCA;Education point", "25,0;yes", ("24", "yes", "25")),
        ("moca_raw;moca_total", "24;25", ("24", "yes", "25")),
        ("moca_raw;education_point", "30;1", ("30", "yes", "30")),
    ],
)
def test_the_education_point_is_counted_once(tmp_path, columns, cells, expected):
    path = put(tmp_path, "labels.csv", f"ID;Date;{columns}\n007;28.03.2024;{cells}\n")
    (row,) = dry_run("labels", path)
    assert (row["moca_raw"], row["education_point"], row["moca_total"]) == expected
    assert (row["code"], row["assessed_on"]) == ("007", "2024-03-28")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,date,moca\n1,2024-01-01,31\n", "31 is not from 0 to 30"),
        ("id,date,moca\n1,2024-01-01,25.5\n", "25.5 is not a whole number"),
        ("id,date,moca\n1,,25\n", "The date is missing"),
        ("id,date,moca\n1,2124-01-01,25\n", "in the future"),
        ("id,date,mmse\n1,2024-01-01,25\n", "No column holds a MoCA"),
        ("id,date,moca_raw,moca\n1,2024-01-01,22,25\n", "25 is not 22 plus"),
        ("id,date,moca\n1,2024-01-01,25\n1,2024-01-01,26\n", "disagrees"),
        ("id,date,moca\n", "no labels under the header"),
    ],
)
def test_bad_labels_name_the_cause(tmp_path, table, cause):
    assert cause in refusal("labels", put(tmp_path, "labels.csv", table))


def test_a_folder_of_chat_files_gives_a_row_each():
    read = dry_run("chat", needs.dataset("chat-testchat"))
    assert len(read) == 341
    assert sum(int(row["words"]) for row in read) > 1000


def test_a_dry_run_makes_no_installation(tmp_path):
    environment = os.environ | {"VOXTRAIL_HOME": str(tmp_path / "home")}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    roster = put(tmp_path, "r.csv", "id,email\n1,a@example.org\n")
    program = [sys.executable, "-c", "from voxtrail_site.cli import main; main()"]
    subprocess.run(
        [*program, "import", "participants", roster, "--dry-run"], env=environment, check=True
    )
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("name", ["José", "Muñoz", "Zoë", "Sánchez", "Søren", "O’Neil", "Hélène"])
def test_a_name_saved_by_excel_for_mac_is_right_or_refused(tmp_path, name):
    path = put(tmp_path, "r.csv", f"id,surname\n1,{name}\n2,Lee\n".encode("mac-roman"))
    result = run("import", "participants", path, "--dry-run")
    assert name in result.stdout or "Save the file as CSV UTF-8" in result.stderr


@pytest.mark.parametrize(
    "name", ["Šimek", "Ó hÉigeartaigh", "Kamaka‘ala", "Smith–Jones", "GUIMARÃES", "Bœuf"]
)
def test_an_unusual_name_in_a_windows_file_is_not_taken_for_garbled(tmp_path, name):
    path = put(tmp_path, "r.csv", f"id,surname\n1,{name}\n".encode("cp1252"))
    assert dry_run("participants", path)[0]["family_name"] == name
