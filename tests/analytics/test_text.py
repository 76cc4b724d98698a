import pytest

from voxtrail_analytics.text import decode_text

TABLE = "code,assessed_on,moca_total,name\n007,2024-03-28,25,{}\n012,2024-11-02,28,Lee\n"


@pytest.mark.parametrize(
    "name", ["Гито Ненуве", "Łukasz Żółć", "Νίκος", "王芳", "Zoë", "−0.43", "O’Neil"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_one_foreign_name_among_plain_rows_comes_back_whole(name, encoding):
    assert decode_text(TABLE.format(name).encode(encoding)) == TABLE.format(name)


def test_an_accent_far_down_a_windows_file_is_found():
    text = "1,Lee\n" * 100_000 + "2,Müller\n"
    assert decode_text(text.encode("cp1252")).endswith("Müller\n")


@pytest.mark.parametrize("name", ["José", "Šimek", "Zoë", "O’Neil"])
def test_a_lone_accent_in_a_windows_file_is_read_as_windows(name):
    assert decode_text(f"id;name\n0;{name}\n".encode("cp1252")) == f"id;name\n0;{name}\n"


def test_what_is_not_text_gives_none():
    assert (decode_text(bytes(range(256))), decode_text(b"")) == (None, "")


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
@pytest.mark.parametrize("names", ["François", "Hélène", "José Müller Inês Björn Muñoz Sánchez"])
def test_excel_for_mac_and_for_windows_give_the_same_names(names, encoding):
    text = "id,name\n" + "".join(f"{n},{name}\n" for n, name in enumerate(names.split()))
    assert decode_text(text.encode(encoding)) == text


def test_a_lone_minus_sign_in_a_long_table_of_numbers_is_read_as_utf8():
    text = "1,0.25\n" * 100_000 + "2,\u22120.5\n"
    assert decode_text(text.encode()) == text
