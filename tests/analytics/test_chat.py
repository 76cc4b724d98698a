from datetime import date

import pylangacq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import needs
from voxtrail_analytics.chat import main_tier, read_chat, spans
from voxtrail_analytics.errors import InputError

HEAD = """@UTF8
@Begin
@Languages:\teng
@Participants:\tINV Investigator, PAR Participant
@ID:\teng|test|INV|||||Investigator|||
@ID:\teng|test|PAR|71;06.|female|Control||Participant|||
@Media:\tvisit, audio
@Date:\t03-JAN-2020
"""
BODY = """@G:\titem 16
*INV:\tname some animals . \x150_1000\x15
*PAR:\t&-um dog [/] dog &=laughs xxx (..) cat . \x151000_2000\x15
%mor:\tn|dog n|too n|many n|words n|here .
*PAR:\thorse \x152500_2800\x15 guinea_pig
\tcafé +... \x153000_4000\x15
*INV:\tany more ? \x154000_5000\x15
*PAR:\tgoed [: went] [* m] sh:eep . [+ exc] \x155000_6000\x15
@End
"""


def test_only_the_participant_is_heard_and_as_they_spoke():
    transcript = read_chat((HEAD + BODY).encode())
    assert transcript.text == "um dog dog cat horse guinea pig café goed sheep"
    assert (transcript.speaker, transcript.guessed) == ("PAR", False)
    assert (transcript.age, transcript.sex, transcript.group) == (71.5, "female", "Control")
    assert (transcript.media, transcript.recorded_on) == ("visit", date(2020, 1, 3))
    assert {utterance.gem for utterance in transcript.utterances} == {"item 16"}


def test_spans_keep_the_speakers_own_pauses_and_drop_other_voices():
    assert spans(read_chat((HEAD + BODY).encode()).utterances) == [(1.0, 4.0), (5.0, 6.0)]


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r")],
)
def test_a_file_saved_by_another_editor_reads_the_same(encoding, newline):
    text = HEAD + BODY
    assert read_chat(text.replace("\n", newline).encode(encoding)) == read_chat(text.encode())


def test_a_gem_ends_where_it_says():
    body = "@Bg:\ta\n*PAR:\tone .\n@Eg:\ta\n*PAR:\ttwo .\n@End\n"
    assert [u.gem for u in read_chat((HEAD + body).encode()).utterances] == ["a", ""]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a CHAT"),
        (b"\x00\x01\x02", "not a CHAT"),
        (b"code,date\n", "not a CHAT"),
        ((HEAD + BODY)[:-30].encode(), "cut short"),
        (b"x" * 10_000_001, "larger than"),
    ],
    ids=["empty", "binary", "table", "truncated", "huge"],
)
def test_what_is_not_a_whole_transcript_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_chat(data)


def test_another_speaker_can_be_named():
    assert read_chat((HEAD + BODY).encode(), speaker="INV").word_count == 5
    with pytest.raises(InputError, match="no speaker MOT"):
        read_chat((HEAD + BODY).encode(), speaker="MOT")


def test_all_of_talkbanks_valid_files_read_and_no_code_passes_for_a_word():
    paths = sorted(needs.dataset("chat-testchat").rglob("*.cha"))
    transcripts = [read_chat(path.read_bytes()) for path in paths]
    words = {word for each in transcripts for u in each.utterances for word in u.words}
    assert len(transcripts) == 341
    assert len(words) > 500
    assert not words & {"xxx", "yyy", "www"}
    assert not [word for word in words if set(word) & set("&=+@[]<>_\x15")]


def test_numbers_are_spelled_out():
    said = main_tier("March 3rd, 2024: 93, 0715")
    assert said == "March third twenty twenty-four ninety-three zero seven one five ."


@given(st.text(max_size=60) | st.text("ab 01[]<>&+*@%\t\n:.'-x\x15", max_size=30))
def test_any_text_becomes_one_utterance_that_the_strict_parser_accepts(text):
    chat = pylangacq.CHAT.from_strs(
        [f"{HEAD}*PAR:\t{main_tier(text)}\n@End\n".replace("@Media:\tvisit, audio\n", "")],
        strict=True,
    )
    assert [utterance.participant for utterance in chat.utterances()] == ["PAR"]


@pytest.mark.parametrize(
    "line", ["*PAR:\tcow [/ pig .", "*PAR:\t(cow pig .", "*PAR cow pig .", "*par:\tcow pig ."]
)
def test_a_slip_that_would_lose_words_is_refused_with_its_line(line):
    text = f"@UTF8\n@Begin\n@Participants:\tPAR Participant\n*PAR:\tcat .\n{line}\n@End\n"
    with pytest.raises(InputError, match="line 5"):
        read_chat(text.encode())
