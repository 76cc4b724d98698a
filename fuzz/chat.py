"""A CHAT file is refused in one line, or gives words with times that run forwards."""

from fuzz.inputs import check_refusal, examples
from voxtrail_analytics.chat import read_chat
from voxtrail_analytics.errors import InputError

HEAD = b"@UTF8\n@Begin\n@Participants:\tPAR Participant, INV Investigator\n"
PERSON = b"@ID:\teng|x|PAR|71;03.|female|MCI||Participant|||\n@Date:\t03-MAR-2020\n@G:\tcookie\n"


def seeds() -> list[bytes]:
    return [
        text if text.startswith(b"@") else PERSON + b"*PAR:\t" + text + b" . \x15100_900\x15"
        for text in examples("analytics/test_chat.py")
    ]


def check(data: bytes) -> None:
    try:
        transcript = read_chat(HEAD + data + b"\n@End\n")
    except InputError as error:
        check_refusal(error)
        return
    assert transcript.age is None or transcript.age >= 0
    for utterance in transcript.utterances:
        assert all(word.split() == [word] for word in utterance.words)
        assert len(utterance.word_times) in (0, len(utterance.words))
        assert (utterance.start or 0) <= (utterance.end or 0)
