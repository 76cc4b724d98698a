"""The graph and audio methods through the command, with real pre-trained weights."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import Wav2Vec2FeatureExtractor, WavLMConfig, WavLMModel

from tests.support import needs
from tests.support.exchange import put, run
from tests.support.language import TINY_BERT
from voxtrail_analytics.methods.ad_gnn import AdGnnSettings, Text, TextGraph
from voxtrail_analytics.methods.cache import Cache
from voxtrail_analytics.methods.corpus import Sample, Sentence
from voxtrail_analytics.methods.encoders import WordsInContext
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.generated import generate, write
from voxtrail_analytics.methods.parsing import Parser
from voxtrail_analytics.methods.reading import read_corpus
from voxtrail_analytics.methods.registry import METHODS
from voxtrail_analytics.methods.runs import Design, Run

pytestmark = [pytest.mark.models, pytest.mark.xdist_group("methods")]


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOXTRAIL_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    write(generate(24, sentences=1), folder := tmp_path_factory.mktemp("spoken"), aloud=True)
    return folder


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    write(generate(24, sentences=3), folder := tmp_path_factory.mktemp("written"))
    return folder


@pytest.fixture
def parser():
    return needs.module("en_core_web_sm")


def result(name, corpus, *settings):
    options = [word for setting in settings for word in ("--set", setting)]
    done = run("methods", "run", name, corpus, "--folds", 2, "--json", *options)
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "graph=dynamic gnn=ggnn",
        "graph=dependency bert=false layers=1 sampled-neighbours=3",
        "gnn=none",
    ],
)
def test_ad_gnn_learns_the_planted_words(written, parser, settings):
    small = [f"backbone={TINY_BERT}", "width=32", "epochs=20", "learning_rate=0.01"]
    found = result("ad-gnn", written, *small, *settings.split())
    assert found["accuracy"] >= 0.8
    assert "static embeddings stand in" in found["notes"][0]
    assert "Simulated" in found["notice"]


@pytest.mark.parametrize(
    "words",
    [
        "speech-encoder",
        f"fusion fusion=cross backbone={TINY_BERT} width=32",
        "clippo epochs=10 learning_rate=1e-3",
        "sentence-lstm inputs=audio+time learning_rate=0.01",
        f"sentence-lstm inputs=audio+text+time backbone={TINY_BERT} learning_rate=0.01",
    ],
    ids=lambda words: words.partition(" backbone")[0],
)
def test_methods_that_listen_learn_the_planted_drawl(spoken, parser, words):
    name, *settings = words.split()
    assert result(name, spoken, *settings)["accuracy"] >= 0.8


def test_clippo_tunes_a_wavlm_from_a_folder(spoken, tmp_path):
    shape = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    WavLMModel(WavLMConfig(num_hidden_layers=2, conv_dim=[8] * 7, **shape)).save_pretrained(
        tmp_path
    )
    Wav2Vec2FeatureExtractor().save_pretrained(tmp_path)
    given = {"audio_backbone": str(tmp_path), "tune_encoder": True, "epochs": 1}
    samples = read_corpus(spoken).samples[:2]
    predict = Run("clippo", given | {"learning_rate": 0.1}, Design()).estimator.fit(samples)
    assert predict(samples).sum(axis=1) == pytest.approx(1)
    frozen = Run("speech-encoder", {"audio_backbone": str(tmp_path)}, Design()).estimator
    assert np.shape(frozen.features(samples)) == (2, 16)


def test_sentence_lstm_takes_vectors_from_a_file_and_can_remove_short_sentences(written, tmp_path):
    file = put(tmp_path, "glove.txt", "uh 1 0\num 1 0\ner 1 0\nthe 0 1\na 0 1\n")
    found = result("sentence-lstm", written, f"vectors={file}", "learning_rate=0.03", "epochs=15")
    assert (found["accuracy"] >= 0.8, found["notes"]) == (True, [])

    samples = generate(4).samples
    terse = Sample("terse", "x", 0, None, (Sentence(("uh",)),))
    for short, even in (("kept", False), ("removed", True)):
        given = {"vectors": file, "short_sentences": short, "epochs": 1}
        predict = Run("sentence-lstm", given, Design()).estimator.fit(samples)
        assert (predict([terse])[0, 0] == 0.5) == even


def test_the_cache_changes_no_result(written, tmp_path):
    class Forgetful(Cache):
        def put(self, key, array):
            return array

    given = {"backbone": TINY_BERT, "graph": "dynamic", "width": 8, "epochs": 1}
    found = [
        Run("ad-gnn", given, Design(folds=2, cache=cache))(read_corpus(written)).repeats[0]
        for cache in (Forgetful(), Cache(tmp_path))
    ]
    np.testing.assert_array_equal(found[0].probabilities, found[1].probabilities)


def test_a_dependency_graph_has_a_tree_for_each_sentence_and_joins_them(parser):
    said = [Sentence(tuple(each.split())) for each in ("she's washing dishes", "the boy falls")]
    (edges,) = Parser(parser, Context())([Sample("a", "a", 0, 0, tuple(said))])
    assert edges.tolist() == [[1, 0], [1, 2], [2, 3], [4, 3], [5, 4]]


def test_every_word_of_a_text_longer_than_bert_s_window_gets_a_vector():
    (vectors,) = WordsInContext(TINY_BERT, Context())([["overflowing", "sink"] * 400])
    assert vectors.shape == (800, 128)
    assert vectors.any(axis=1).all()


@pytest.mark.parametrize("gnn", ["graphsage", "ggnn"])
def test_a_text_s_vector_does_not_depend_on_its_batch(gnn):
    random, edges = np.random.default_rng(0), np.array([[0, 1]])
    short, long = (Text(random.random((count, 4), np.float32), edges) for count in (3, 9))
    network = TextGraph(4, AdGnnSettings(gnn=gnn, width=8, threshold=0.5)).eval()
    torch.testing.assert_close(network([short])[0][0], network([short, long])[0][0])


def test_compare_gives_one_table_and_plot_with_controls_and_the_papers_figures(spoken, tmp_path):
    names, page = ["speech-encoder", "speech-encoder:width=8,epochs=3"], tmp_path / "plot.html"
    done = run("methods", "compare", *names, spoken, "--folds", 2, "--plot", page)
    rows = {line.split()[0]: line for line in done.stdout.splitlines() if " (" in line}
    assert {*names, "majority", "word-count", "silence-only"} <= rows.keys()
    assert "0.77 (Pitt)" in rows["speech-encoder"]
    assert "p=" in rows["majority"]
    assert "were not reproduced" in done.stdout
    assert "(simulated data)" in page.read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run ad-cnn", "no method 'ad-cnn'"),
        ("run speech-encoder", "there is no recording in"),
        ("run ad-gnn --set grph=fused", "no setting grph"),
        ("run ad-gnn --set epochs", "KEY=VALUE"),
        ("run ad-gnn --set epochs=0", "epochs"),
        ("run ad-gnn --set parser=en_absent", "python -m spacy download en_absent"),
        ("run ad-gnn --task change", "bert-finetune"),
        ("run word-count --task change", "two labelled visits"),
        ("run sentence-lstm --set inputs=text+time", "time marks"),
        ("run speech-encoder --augment deletion", "reads none"),
        ("compare majority --set layers=2", "layers"),
    ],
)
def test_bad_input_gets_one_line(written, words, cause):
    done = run("methods", *words.split(), written)
    assert (done.exit_code, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr


def test_a_missing_library_gets_the_command_that_installs_it(written, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    assert "pip install -e '.[methods]'" in run("methods", "run", "ad-gnn", written).stderr


def test_every_method_shows_its_settings():
    assert "graph=fused" in run("methods", "show", "ad-gnn").stdout
    assert all("=" in run("methods", "show", name).stdout for name in [*METHODS, "augment"])


def test_listing_imports_neither_torch_nor_django():
    code = """
import sys
from voxtrail_site.cli import main
for arguments in (["list"], ["run", "--help"]):
    main(["methods", *arguments], standalone_mode=False)
assert not {"torch", "django"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in METHODS)
