import io
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from tests.support import needs
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.tables import AmbiguousDatesError, read_table, safe_cell, write_csv

CLEAN = "id,name,dob,weight\n007,José Müller,1948-03-28,71.5\n012,Zoë,1951-11-02,1064\n"
MEANING = [("007", "José Müller", date(1948, 3, 28), 71.5), ("012", "Zoë", date(1951, 11, 2), 1064)]
EUROPEAN = "ID;Name;DOB;Weight\r\n007;José Müller;28.03.1948;71,5\r\n012;Zoë;2.11.51;1.064\r\n"


def meaning(data, **options):
    table = read_table(data, **options)
    columns = (
        table.texts("id"),
        table.texts("name"),
        table.dates("dob", past=True),
        table.numbers("weight"),
    )
    return list(zip(*columns, strict=True))


def column(*cells, separator="\t"):
    return read_table(
        "\n".join(f"{cell}{separator}y" for cell in ("x", *cells)).encode(), expect=["x"]
    )


@pytest.mark.parametrize("expect", [(), {"id": ["record_id"], "dob": []}])
@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").replace(",", " , ").encode(),
        EUROPEAN.encode("cp1252"),
        f"sep=;\r\nRoster, spring;;;\r\n;;;\r\n{EUROPEAN};;;\r\nTotal;;;1135,5\r\n".encode(
            "cp1252"
        ),
        CLEAN.replace("\n012", "\n\nid,name,dob,weight\n012").encode(),
        CLEAN.replace("007", '="007"').replace("\n", ",,\n").encode(),
    ],
)
def test_files_as_people_save_them(data, expect):
    assert meaning(data, expect=expect) == MEANING


def workbook(*sheets):
    book = Workbook()
    book.active.append(["Read me first"])
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = "000"
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_workbook_gives_what_excel_shows():
    rows = [
        ["Roster"],
        [],
        ["ID", "Name", "DOB", "Weight"],
        *([int(code), *rest] for code, *rest in MEANING),
    ]
    assert meaning(workbook(rows)) == MEANING
    assert read_table(workbook(rows)).row_numbers == (4, 5)
    with pytest.raises(InputError, match="each of the sheets"):
        read_table(workbook(rows, rows), expect=["id"])
    assert meaning(workbook(rows, rows), sheet="Sheet2") == MEANING


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0", "not a CSV"),
        (b"\xd0\xcf\x11\xe0....", "Save it as .xlsx"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b'a,b\n1,"open\n2,3\n', "row 2.*quotation mark"),
        (b"a,b\n1,2\n3,4,5\n", "row 3: 3 cells"),
    ],
)
def test_an_unreadable_file_names_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data)


@pytest.mark.parametrize(
    "cell",
    [
        "1948-03-28",
        "1948/3/28",
        "19480328",
        "3/28/48",
        "28-Mar-48",
        "March 28th, 1948",
        "28 march 1948",
        "17620",
        "3/28/1948 2:05 PM",
    ],
)
def test_date_spellings(cell):
    assert column(cell).dates("x", past=True) == [date(1948, 3, 28)]


def test_times_keep_their_offset():
    assert column("2027-03-03 9:30 pm -05:00").datetimes("x") == [
        datetime.fromisoformat("2027-03-04T02:30Z")
    ]


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousDatesError, match=r"row 3.*03/04/1950"):
        column("1/1/1950", "03/04/1950").dates("x", problems=[])
    assert column("03/04/1950").dates("x", day_first=True) == [date(1950, 4, 3)]
    assert column("03/04/1950", "03/24/1950").dates("x")[0] == date(1950, 3, 4)
    with pytest.raises(InputError, match="other order"):
        column("24/03/1950", "03/24/1950").dates("x")


def test_the_column_settles_what_a_comma_means():
    assert column("1,234", "2,5", "NA").numbers("x") == [1.234, 2.5, None]
    assert column("1,234", "2.5").numbers("x") == [1234, 2.5]
    assert column("1.234").numbers("x") == [1.234]
    for table in (column("1,234"), column("1.234", separator=";")):
        with pytest.raises(InputError, match="one reading"):
            table.numbers("x")


def test_every_bad_cell_can_be_listed():
    problems = []
    assert column("1", "one", "inf").numbers("X", problems=problems) == [1, None, None]
    assert [(problem.row, problem.column) for problem in problems] == [(3, "x"), (4, "x")]


def test_two_columns_of_one_name_are_refused_when_asked_for():
    table = read_table(b"id,note,note\n1,2,3\n")
    assert table.texts("ID") == ["1"]
    with pytest.raises(InputError, match="2 columns"):
        table.texts("note")


def test_formulas_stay_text():
    assert list(map(safe_cell, ["=1+1", "@x", "-2+3", -2.5, None])) == [
        "'=1+1",
        "'@x",
        "'-2+3",
        "-2.5",
        "",
    ]


@given(st.lists(st.text('ab1 ,;"=+\n', min_size=1).map(str.strip), min_size=1, max_size=5))
def test_what_is_written_is_read_back(cells):
    write_csv(stream := io.StringIO(), [("id", "text"), *enumerate(cells)])
    assert read_table(stream.getvalue().encode(), expect=["id"]).texts("text") == cells


@given(st.binary() | st.text('ab1,;"\n\r\t ').map(str.encode))
def test_any_bytes_are_read_or_refused(data):
    try:
        table = read_table(data)
    except InputError:
        return
    assert all(len(row) == len(table.columns) for row in table.rows)


def test_redcap_exports():
    tables = {
        path.parent.name: read_table(path)
        for path in needs.dataset("redcap-redcapr").glob("*/data.csv")
    }
    assert all(table.columns[0].endswith("_id") for table in tables.values())
    assert tables["decimal-comma"].numbers("weight") == [52.3, 92.3, 123.4, 45.9]
