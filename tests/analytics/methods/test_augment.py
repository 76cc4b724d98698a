from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import needs
from tests.support.language import TINY_BERT, sample
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods import augment
from voxtrail_analytics.methods.augment.paraphrase import Paraphrase, as_spoken
from voxtrail_analytics.methods.augment.rewriter import Edit, edited
from voxtrail_analytics.methods.augment.words import Deletion
from voxtrail_analytics.methods.cache import Cache
from voxtrail_analytics.methods.corpus import Sentence
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.generated import generate

SAID = sample("the boy takes a cookie from the jar", "uh the mother dries a plate", label=1)


def augmenter(*names, seed=0, cache=None, **settings):
    given = augment.AugmentSettings.parse({"masked_model": TINY_BERT, **settings})
    return augment.build(names, given, Context(seed=seed, cache=Cache(cache)))


def texts(copies):
    return {copy.text for copy in copies}


def test_synonyms_replace_content_words_in_any_form():
    if not augment.AugmentSettings().wordnet.is_dir():
        needs.lacking("needs WordNet (Debian: wordnet-base)")
    said = [sample("er the boy is here"), sample("oh some cookies"), sample("the Children")]
    copies = texts(augmenter("synonyms", copies=40)(said))

    assert "the kid." in copies
    others = {each for each in copies if not each.startswith("the ")}
    assert others == {"er the son is here.", "oh some biscuit."}


def test_neighbours_are_the_nearest_that_are_near_enough(tmp_path):
    file = tmp_path / "vectors.txt"
    file.write_text("boy 2 0\nlad 9 1\nkid 1 0.5\ngirl 1 1\nthe 0 1\nthat 0 2\n")

    def neighbours(**settings):
        return texts(augmenter("neighbours", vectors=file, copies=20, **settings)(said))

    said = [sample("the boy sneezes")]
    assert neighbours() == {"the lad sneezes.", "the kid sneezes."}
    assert neighbours(candidates=1) == {"the lad sneezes."}
    assert "the girl sneezes." in neighbours(similarity=0.7)


def test_deletion_takes_one_sentence_and_never_the_only_one():
    assert texts(augmenter("deletion", copies=20)([SAID])) == {s.text for s in SAID.sentences}
    assert augmenter("deletion")([sample("the boy"), sample()]) == []


@pytest.mark.models
@pytest.mark.parametrize(("name", "growth"), [("swap", 0), ("insert", 1), ("merge", -1)])
def test_a_masked_model_changes_one_place_in_each_sentence(name, growth):
    copies = augmenter(name, copies=5)([SAID])
    assert len(copies) == 5
    for copy in copies:
        for old, new in zip(SAID.sentences, copy.sentences, strict=True):
            assert new.words != old.words
            assert any(
                new.words[:at] + new.words[at + 1 :]
                == old.words[:at] + old.words[at + 1 - growth :]
                for at in range(len(new.words))
            )
        assert all(word.isalpha() and word.islower() for word in copy.words)


@pytest.mark.models
def test_a_sentence_of_any_length_can_be_edited():
    said = sample("the boy takes a cookie " * 120, "okay", "x1y2z3" * 15 + " " + "9-" * 600 + " it")
    (copy,) = augmenter("insert")([said])
    assert [len(sentence.words) for sentence in copy.sentences] == [660, 2, 4]


@pytest.mark.models
def test_a_local_model_paraphrases_the_same_way_each_time():
    timed = replace(SAID, sentences=tuple(replace(s, span=(0.0, 2.0)) for s in SAID.sentences))
    first, again = (augmenter("paraphrase")([timed]) for _ in range(2))

    assert first
    assert first == again
    for copy in first:
        assert len(set(copy.words) & set(SAID.words)) >= 4
        assert {sentence.span for sentence in copy.sentences} == {(0.0, 2.0)}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("I am happy to help!", set()),
        ("The boy gets a cookie. So I went to the shop on foot.", {"the boy gets a cookie."}),
    ],
)
def test_chatter_and_echoes_are_no_paraphrase(monkeypatch, tmp_path, answer, expected):
    (tmp_path / "config.json").touch()
    monkeypatch.setattr(Paraphrase, "_answer", lambda *_: answer)
    assert texts(augmenter("paraphrase", chat_model=str(tmp_path))([SAID])) == expected


def test_a_models_prose_takes_a_transcripts_form():
    answer = 'Here is another:\n\n"Well, I’m **sure** it\'s half-full!" Is it? And then the'
    assert as_spoken(answer) == [("well", "I'm", "sure", "it's", "half-full"), ("is", "it")]


@given(st.integers(0, 4), st.integers(0, 2))
def test_edits_keep_one_time_for_each_word_in_order(start, width):
    times = tuple((at, at + 0.5) for at in range(4))
    new = edited(Sentence(tuple("abcd"), (0, 4), times), [Edit(start, min(4, start + width), "x")])

    flat = [time for span in new.word_times for time in span]
    assert (new.words[start], new.span, flat) == ("x", (0, 4), sorted(flat))
    for word, span in zip(new.words, new.word_times, strict=True):
        assert word == "x" or span == times["abcd".index(word)]


@pytest.mark.models
def test_a_copy_names_its_parent_and_depends_on_nothing_else():
    samples = generate(6).samples
    together = augmenter("masked-lm", "deletion")(samples)
    own = [copy for copy in together if copy.parent == samples[3].id]

    assert [(copy.id, copy.person, copy.label) for copy in own] == [
        ("003-0+masked-lm1", "003", 1),
        ("003-0+deletion1", "003", 1),
    ]
    assert texts(augmenter("masked-lm", "deletion")([samples[3].blind()])) == texts(own)
    assert texts(augmenter("masked-lm", "deletion", seed=1)(samples)) != texts(together)


def test_copies_are_made_once_for_all_folds_and_runs(tmp_path, monkeypatch):
    made, rewrite = [], Deletion.rewrite
    monkeypatch.setattr(Deletion, "rewrite", lambda *call: made.append(1) or rewrite(*call))
    samples, once = generate(6).samples, augmenter("deletion", cache=tmp_path)

    assert once(samples[:4])[2:] == once(samples[2:])[:2]
    assert augmenter("deletion", cache=tmp_path)(samples) == once(samples)
    assert len(made) == 6


def test_new_vectors_are_not_answered_from_the_cache(tmp_path):
    file, said = tmp_path / "vectors.txt", [sample("the boy")]
    for word in ("lad", "youth"):
        file.write_text(f"boy 1 0\n{word} 1 0\n")
        (copy,) = augmenter("neighbours", vectors=file, cache=tmp_path / "cache")(said)
        assert copy.words == ["the", word]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("gpt-4", {}, "There is no augmenter 'gpt-4'. Use synonyms, "),
        ("neighbours", {}, "set augment.vectors"),
        ("neighbours", {"vectors": "absent.txt"}, "There is no file absent.txt"),
        ("synonyms", {"wordnet": "absent"}, "There is no WordNet in absent"),
    ],
)
def test_what_is_lacking_is_named_before_any_training(name, settings, message):
    with pytest.raises(InputError, match=message):
        augmenter(name, **settings)
