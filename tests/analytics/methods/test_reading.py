import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.exchange import put, tone, wav
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.reading import read_corpus
from voxtrail_analytics.methods.runs import Design, Run, usable
from voxtrail_analytics.methods.sound import Sound, without
from voxtrail_analytics.methods.vectors import read_vectors
from voxtrail_analytics.speech.audio import RATE, to_wav

HEAD = "@UTF8\n@Begin\n@Participants:\tPAR Participant, INV Investigator\n"
INTERVIEW = (
    "*INV:\twhat is in the kitchen ? \x150_2000\x15\n"
    "*PAR:\ta &-uh jar . \x152000_4000\x15\n"
    "%wor:\ta \x152000_2500\x15 jar \x153200_4000\x15 .\n"
    "*INV:\tgo on . \x153800_5000\x15\n"
    "*PAR:\ta boy . \x155500_8000\x15\n"
)


def lay(folder, *names, said="*PAR:\ta jar .\n"):
    for name in names:
        put(folder, name, f"{HEAD}{said}@End\n" if name.endswith(".cha") else wav())


def seen(corpus, folder):
    return {
        s.id: (s.person, s.label, s.recording and s.recording.relative_to(folder).as_posix())
        for s in corpus.samples
    }


def test_the_investigator_is_in_neither_the_words_nor_the_sound(tmp_path):
    lay(tmp_path, "cc/S1.cha", "cd/S2.cha", said=INTERVIEW)
    audio = np.zeros(9 * RATE, np.float32)
    audio[: 2 * RATE], audio[round(3.8 * RATE) : 5 * RATE] = tone(2), tone(1.2)
    put(tmp_path, "cc/S1.wav", to_wav(audio))
    sample = read_corpus(tmp_path).samples[0]
    assert sample.text == "a uh jar. a boy."
    assert sample.sentences[0].word_times == ((2, 2.5), (2.5, 3.2), (3.2, 4))
    whole, first = Sound.of(sample), Sound.of(sample, sample.sentences[0].span)
    assert (len(whole.joined()), len(first.joined())) == (4.3 * RATE, 1.8 * RATE)
    assert not whole.joined().any()
    assert whole.others() == ((0, 2), (3.8, 5.5), (8, 9))


def test_a_recording_whose_investigator_cannot_be_cut_out_is_not_heard(tmp_path):
    lay(tmp_path, "cc/1.cha", "cc/1.wav", "cd/2.cha", "cd/2.wav", said="*INV:\tso .\n*PAR:\tno .\n")
    runs = [Run("silence-only", {}, Design())]
    with pytest.raises(InputError, match="no time marks"):
        usable(read_corpus(tmp_path), runs)
    assert len(usable(read_corpus(tmp_path, all_voices=True), runs).samples) == 2


def test_adress_as_it_comes(tmp_path):
    for group, name in (("cc", "S001"), ("cc", "S002"), ("cd", "S079")):
        lay(tmp_path / "train", f"transcription/{group}/{name}.cha")
        lay(tmp_path / "train", f"Full_wave_enhanced_audio/{group}/{name}.wav")
        lay(tmp_path / "train", f"Normalised_audio-chunks/{group}/{name}-1-2-3.wav")
    put(tmp_path, "train/cc_meta_data.txt", "ID   ; age; gender ; mmse\nS001 ; 74 ; male ; NA\n")
    lay(tmp_path / "test", "transcription/S160.cha", "Full_wave_enhanced_audio/S160.wav")
    assert seen(read_corpus(tmp_path), tmp_path)["test/transcription/S160"][1] is None

    put(
        tmp_path,
        "meta_data_test.txt",
        "ID   ; age; gender; Label ; mmse\r\nS160 ; 63 ; 1 ; 1 ; 18\r\n",
    )
    for options in ({}, {"impaired": ["cd"]}):
        corpus = read_corpus(tmp_path, **options)
        assert corpus.classes == ("cc", "cd")
        assert [*seen(corpus, tmp_path).values()] == [
            ("s001", 0, "train/Full_wave_enhanced_audio/cc/S001.wav"),
            ("s002", 0, "train/Full_wave_enhanced_audio/cc/S002.wav"),
            ("s079", 1, "train/Full_wave_enhanced_audio/cd/S079.wav"),
            ("s160", 1, "test/Full_wave_enhanced_audio/S160.wav"),
        ]
    assert len(read_corpus(tmp_path, only=["train"]).samples) == 3


def test_pitt_as_it_comes(tmp_path):
    visits = ["Control/{}/002-0", "Control/{}/006-2", "Dementia/{}/002-10", "Dementia/{}/002-2"]
    for name in [*visits, "Dementia/{}/001-0", "Dementia/{}/003-0"]:
        for task in ("cookie", "fluency"):
            lay(tmp_path, f"Pitt/{name.format(task)}.cha", f"media/{name.format(task)}.wav")
    (tmp_path / "media/Control/cookie/006-2.wav").unlink()
    put(tmp_path, "Pitt/Control/cookie/._002-0.cha", b"\0")
    corpus = read_corpus(tmp_path)
    found = seen(corpus, tmp_path)
    assert len(found) == 6
    assert found["Pitt/Dementia/cookie/002-2"] == ("002", 1, "media/Dementia/cookie/002-2.wav")
    assert found["Pitt/Control/cookie/006-2"] == ("006", 0, None)
    last = next(each for each in corpus.posed("state") if each.id.endswith("002-10"))
    assert [each.id.rpartition("/")[2] for each in last.earlier] == ["002-0", "002-2"]
    assert [each.label for each in corpus.posed("change")] == [2, 2, 1]
    assert all(
        "fluency" in str(s.recording) for s in read_corpus(tmp_path, only=["fluency"]).samples
    )


@pytest.mark.parametrize(
    "name", ["{p}-{v}", "sub-{p}_ses-{v}", "{g}_{p}_{v}", "P{p} visit {v}", "P0{p}v{v}"]
)
def test_repeat_visits_are_one_person_however_files_are_named(tmp_path, name):
    for p, g in enumerate(["control", "control", "mci", "mci"]):
        lay(tmp_path, *(f"{g}/{name.format(g=g, p=p, v=v)}.cha" for v in (1, 2)))
    assert np.bincount(read_corpus(tmp_path).panel.code).tolist() == [2, 2, 2, 2]


def test_the_visits_of_a_few_people_do_not_pass_for_many_people(tmp_path):
    lay(tmp_path, *(f"{person}-{visit}.cha" for person in ("cc/1", "cd/2") for visit in range(4)))
    with pytest.raises(InputError, match="Fewer than 4 people"):
        Run("majority", {}, Design())(read_corpus(tmp_path))


@pytest.mark.parametrize(
    ("groups", "impaired", "classes"),
    [
        (["AD", "HC"], [], ("HC", "AD")),
        (["aphasia", "control"], [], ("control", "aphasia")),
        (["a", "b"], [], ("a", "b")),
        (["a", "b"], ["A"], ("b", "a")),
        (["ad", "hc", "mci"], [], ("hc", "ad + mci")),
    ],
)
def test_which_class_is_impaired(tmp_path, groups, impaired, classes):
    lay(tmp_path, *(f"{group}/{group}1.cha" for group in groups))
    assert read_corpus(tmp_path, impaired=impaired).classes == classes


@pytest.mark.parametrize(
    ("files", "index", "cause"),
    [
        (["notes.txt"], "", "no CHAT"),
        (["1.cha", "2.cha"], "", "subfolder for each"),
        (["hc/1.cha", "ad/2.cha", "other/3.cha"], "", "--impaired"),
        (["hc/ann/1.cha", "hc/bob/1.cha", "ad/cy/2.cha"], "", "cannot be told apart"),
        (["hc/1.cha", "ad/2.cha", "ad/corpus.csv"], "", "Give that folder"),
        (["1.cha"], "file,class\n2.cha,ad\n", "row 2, column 'file'"),
        (["1.cha"], "file,class,may_train\n1.cha,ad,\n", "must be 1 or 0"),
    ],
)
def test_a_corpus_that_cannot_be_understood_is_refused(tmp_path, files, index, cause):
    lay(tmp_path, *files)
    if index:
        put(tmp_path, "corpus.csv", index)
    with pytest.raises(InputError, match=cause):
        read_corpus(tmp_path)


def test_an_index_counts_as_a_spreadsheet_saves_it(tmp_path):
    lay(tmp_path, "hc/a.cha", "hc/b.cha", "ad/c.cha", "ad/d.cha")
    rows = "File,Class,Subject ID,May train\na,hc,7,1.0\nb,hc,7,1.0\nc,ad,8,1.0\nd,ad,9,0.0\n"
    put(tmp_path, "Corpus.CSV", rows)
    assert [each.person for each in read_corpus(tmp_path).samples] == ["7", "7", "8"]


SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)).map(sorted), max_size=4)


@given(SPANS, SPANS)
def test_cutting_leaves_exactly_the_rest(spans, holes):
    def moments(stretches):
        return {moment for start, end in stretches for moment in range(start, end)}

    assert moments(without(spans, holes)) == moments(spans) - moments(holes)


GLOVE = "the 0.5 -1\n. . . 7 7\ncaf\u00e9 2 1e-1\n".encode()
BINARY = b"2 2\nthe %s\ncaf\xc3\xa9 %s\n" % tuple(np.array([[0.5, -1], [2, 0.1]], "<f4"))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("glove.txt", GLOVE),
        ("windows.txt", b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n"),
        ("word2vec.vec", b"3 2\n" + GLOVE),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_vectors_are_read_in_every_usual_form(tmp_path, name, data):
    words, matrix = read_vectors(put(tmp_path, name, data))
    assert words == ["the", "caf\u00e9"]
    np.testing.assert_allclose(matrix, [[0.5, -1], [2, 0.1]])
    assert read_vectors(tmp_path / name, {"the", "absent"})[0] == ["the"]


@pytest.mark.parametrize(
    "data",
    [b"", b"a list of words\n", BINARY[:-4], GLOVE + b"cut 1", b"4 2\n" + GLOVE, b"PK\3\4"],
)
def test_a_damaged_file_of_vectors_is_refused(tmp_path, data):
    with pytest.raises(InputError, match="not a whole file"):
        read_vectors(put(tmp_path, "vectors", data), {"the"})


def test_zipped_vectors_get_told_what_to_do(tmp_path):
    with pytest.raises(InputError, match="Unpack it"):
        read_vectors(put(tmp_path, "glove.6B.zip", b"PK\3\4"))
