"""The harnesses still run, without atheris, and what they have found stays fixed."""

from importlib import import_module

import pytest

from fuzz import HARNESSES, archives
from tests.support.scoring import score
from voxtrail_analytics.battery.scoring import dates

ZIP = archives.seeds()[0]
FOUND = [
    ("values", b"\n0"),
    ("values", b"1_0"),
    ("values", b"9" * 400),
    ("archives", ZIP.replace(b"a.csv", b"\0.csv")),
    ("archives", ZIP.replace(b"a.csv", b"\n.csv").replace(b"code", b"edoc")),
    ("archives", ZIP[:-6] + b"\xff" + ZIP[-5:]),  # a file that starts before the archive does
    ("chat", b"*QG_A:]"),
    ("chat", b"*PAR:\tdog . \x155394_5000\x15"),
    ("chat", b"*PAR:\tdog \x15800_900\x15 cat . \x15100_200\x15"),
    ("chat", b"*PAR:\tdog . \x151_" + b"9" * 400 + b"\x15"),
]


@pytest.mark.parametrize("name", HARNESSES)
def test_a_harness_passes_on_its_seeds(name):
    harness = import_module(f"fuzz.{name}")
    seeds = harness.seeds()
    assert len(seeds) >= 10
    for seed in seeds[:: len(seeds) // 10]:
        harness.check(seed)


@pytest.mark.parametrize(("name", "data"), FOUND, ids=range(len(FOUND)))
def test_a_finding_stays_fixed(name, data):
    import_module(f"fuzz.{name}").check(data)


def test_a_long_run_of_numbers_is_read_as_a_date_in_linear_time(monkeypatch):
    looks = []

    class Counted(dates.Atom):
        def __getattribute__(self, name):
            looks.append(name)
            return super().__getattribute__(name)

    monkeypatch.setattr(dates, "Atom", Counted)
    score(1, "2 " * 1000)
    assert 1000 < len(looks) < 50_000
