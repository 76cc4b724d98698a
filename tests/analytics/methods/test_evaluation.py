from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from voxtrail_analytics.methods import comparison
from voxtrail_analytics.methods.cache import Cache
from voxtrail_analytics.methods.controls import WordCount
from voxtrail_analytics.methods.corpus import Corpus
from voxtrail_analytics.methods.generated import generate
from voxtrail_analytics.methods.published import published
from voxtrail_analytics.methods.runs import Design, Run
from voxtrail_analytics.methods.sentence_lstm import split_for_validation


def speakers(samples):
    return {sample.person for sample in samples}


def test_history_and_pairs_hold_only_earlier_visits_on_the_same_channel():
    samples = generate(2, visits=4).samples
    corpus = Corpus(tuple(replace(each, channel=f"{each.visit % 2}") for each in samples[::-1]))
    histories = [[visit.id for visit in each.earlier] for each in corpus.posed("state")]
    assert histories[:4] == [[], [], ["000-0"], ["000-1"]]
    assert [each.id for each in corpus.posed("change")][:2] == ["000-0>000-2", "000-1>000-3"]


def test_early_stopping_validates_on_other_people_and_on_no_copy():
    samples = generate(20, visits=2).samples
    copies = [sample.copy("again", sample.sentences) for sample in samples]
    learning, checking = split_for_validation([*samples, *copies], seed=0)
    assert (len(speakers(learning)), len(speakers(checking))) == (16, 4)
    assert not speakers(learning) & speakers(checking)
    assert not any(sample.parent for sample in checking)


@pytest.mark.parametrize("name", ["majority", "word-count"])
def test_a_control_that_knows_nothing_is_at_chance_with_one_person_in_a_fold(name):
    figures = Run(name, {}, Design(folds=12))(generate(12)).result.figures
    assert (figures["accuracy"].value, figures["auc"].value) == (0.5, 0.5)


def test_the_majority_control_answers_the_commoner_class():
    corpus = Corpus(tuple(s for s in generate(24).samples if s.label or s.person < "008"))
    assert Run("majority", {}, Design(folds=2))(corpus).repeats[0].accuracy == 0.75


def talkative(corpus):
    longer = (replace(s, sentences=s.sentences * (2 - s.label)) for s in corpus.samples)
    return replace(corpus, samples=tuple(longer))


def test_an_interrupted_run_carries_on_and_a_changed_one_starts_again(tmp_path, monkeypatch):
    corpus, fit, calls = talkative(generate(12)), WordCount.fit, []

    def interrupted_once(self, samples):
        calls.append(samples)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return fit(self, samples)

    def run(corpus, folder="cache", **design):
        design = Design(folds=4, cache=Cache(tmp_path / folder), **design)
        return Run("word-count", {}, design)(corpus).repeats[0]

    monkeypatch.setattr(WordCount, "fit", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        run(corpus)
    resumed = run(corpus)
    assert (resumed.resumed, len(calls)) == (2, 5)
    np.testing.assert_array_equal(resumed.probabilities, run(corpus, "other").probabilities)
    assert run(corpus, seed=1).resumed == run(generate(12)).resumed == 0
    kept = [tmp_path / "cache", *(tmp_path / "cache").iterdir()]
    assert not any(path.stat().st_mode & 0o077 for path in kept)


def test_the_cache_computes_each_item_once_and_mends_a_damaged_file(tmp_path):
    computed = []

    def double(items):
        computed.extend(items)
        return [np.array([2 * item]) for item in items]

    assert Cache(tmp_path).map(["Doubling"], [1, 2, 1], double) == [2, 4, 2]
    assert Cache(tmp_path).map(["Doubling"], [2, 3], double) == [4, 6]
    assert computed == [1, 2, 3]
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:-4])
    assert Cache(tmp_path).map(["Doubling"], [1], double) == [2]


def test_the_paired_test_is_mcnemar_s_for_one_visit_each_and_holm_steps_down():
    leads = np.array([1.0] * 9 + [-1] * 2 + [0] * 20)[:, None]
    assert comparison.sign_flip_test(leads) == pytest.approx(binomtest(9, 11).pvalue, abs=0.005)
    assert comparison.holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_more_visits_by_the_same_people_are_no_more_evidence():
    def test(visits):
        corpus = talkative(generate(12, visits=visits))
        done = comparison.compare(corpus, {"word-count": ("word-count", {})}, {}, Design(folds=3))
        return done.tests["word-count", "majority"]

    assert test(1) == pytest.approx((0.5, 2 / 2**6), abs=0.005)
    assert test(4) == pytest.approx(test(1))


@pytest.mark.parametrize(
    ("name", "given", "theirs"),
    [
        ("bert-finetune", {}, 0.844),
        ("bert-finetune", {"history": "false"}, 0.574),
        ("sentence-lstm", {"inputs": "audio", "short_sentences": "removed"}, 0.5958),
    ],
)
def test_a_paper_s_figure_is_the_one_for_the_run_s_settings(name, given, theirs):
    assert published(name, "state", Run(name, given, Design()).settings).accuracy == theirs
