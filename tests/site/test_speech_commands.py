import json

import pytest
from click.testing import CliRunner

from tests.support.recordings import encode, hiss, with_gaps
from voxtrail_analytics.speech.audio import to_wav
from voxtrail_analytics.speech.voice import synthesize_all
from voxtrail_site.cli import main


def run(*arguments, **environment):
    return CliRunner().invoke(main, [*map(str, arguments)], env=environment)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("session")
    texts = ["Wednesday, March third, twenty twenty seven.", "93, 85, 78.", "A cactus."]
    date, sevens, cactus = (with_gaps([sound], 0.5) for sound in synthesize_all(texts))
    (folder / "1.WAV").write_bytes(to_wav(date))
    (folder / "07.webm").write_bytes(encode(sevens, "webm", "libopus", rate=48_000, live=True))
    (folder / "10.wav").write_bytes(to_wav(hiss(2)))
    (folder / "item12.m4a").write_bytes(encode(cactus, "ipod", "aac", rate=44_100, channels=2))
    (folder / "16.wav").write_bytes(to_wav(sevens)[:9000])
    (folder / "._07.wav").write_bytes(b"left by macOS")
    (folder / "notes.txt").write_text("Seen at home.")
    return folder


@pytest.mark.models
def test_analyze_scores_a_session_despite_one_bad_file(session):
    when = ["--answered-at", "2027-03-03", "--timezone", "America/New_York"]
    result = run("analyze", session, "--form", "a", *when, "--features", "all", "--json")
    assert result.exit_code == 1
    assert result.stderr == f"Error: {session / '16.wav'} is cut short; copy or record it again.\n"
    answers = json.loads(result.stdout)["answers"]
    assert [(a["item"], a["score"], a["status"]) for a in answers] == [
        (1, 4, "scored"),
        (7, 2, "scored"),
        (10, None, "no_input"),
        (12, 1, "scored"),
        (16, None, "invalid"),
    ]
    assert [len(each) for each in answers[0]["features"].values()] == [10, 10, 88, 6373, 768, 768]


@pytest.mark.models
def test_transcribe_prints_a_line_a_file(session):
    result = run("transcribe", session / "item12.m4a", session / "10.wav", "--json")
    cactus, silence = map(json.loads, result.stdout.splitlines())
    assert (cactus["file"], silence["text"]) == (str(session / "item12.m4a"), "")
    assert "cactus" in cactus["words"][-1]["word"].lower()
    assert 0.4 < cactus["words"][-1]["start"] < cactus["words"][-1]["end"] < 2


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        ([], [], "holds no recording"),
        (["interview.wav"], [], "is not named by its item"),
        (["19.wav"], [], "has no item 19"),
        (["05-4.wav"], [], "has no part 4"),
        (["7.wav", "07.mp3"], [], "are the same answer"),
        (["05.wav", "05-2.wav"], [], "are the same answer"),
        (["07.wav"], [], "is empty"),
        (["07.wav"], ["--form", "Z"], "no form 'Z'"),
        (["07.wav"], ["--timezone", "America"], "is not a time zone"),
        (["07.wav"], ["--answered-at", "3/4/27"], "is not a time"),
        (["07.wav"], ["--features", "mfcc"], "no feature set mfcc"),
    ],
)
def test_analyze_refuses_in_one_line(tmp_path, names, options, cause):
    for name in names:
        (tmp_path / name).touch()
    result = run("analyze", tmp_path, *options)
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert cause in line


def test_a_bad_setting_is_named():
    result = run("transcribe", "07.wav", VOXTRAIL_SPEECH_THREADS="many")
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: VOXTRAIL_SPEECH_THREADS: ")
