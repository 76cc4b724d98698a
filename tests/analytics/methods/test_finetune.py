from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from tests.support.language import TINY_BERT, method, sample, short_llama  # noqa: F401
from voxtrail_analytics.methods.cache import Cache
from voxtrail_analytics.methods.corpus import Corpus
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.evaluation import cross_validate
from voxtrail_analytics.methods.generated import generate, shuffle_by_person
from voxtrail_analytics.methods.language.layers import Lower, Upper
from voxtrail_analytics.speech import hub
from voxtrail_analytics.speech.settings import SpeechSettings

pytestmark = pytest.mark.models

NAMES = ("bert-finetune", "lora-finetune")
QUICK = {"epochs": 5, "learning_rate": 1e-3, "warmup_steps": 0}


@pytest.fixture
def build(short_llama):  # noqa: F811
    def build(name, task="state", cache=None, **settings):
        backbone = TINY_BERT if name == "bert-finetune" else short_llama
        exact = SpeechSettings(device="cpu", precision="float32")
        context = Context(task, cache=Cache(cache), speech=exact)
        return method(name, context, **{"backbone": backbone, **QUICK, **settings})

    return build


@pytest.mark.parametrize("task", ["state", "change"])
@pytest.mark.parametrize("name", NAMES)
def test_a_planted_difference_is_learnt(build, name, task):
    corpus = generate(36, visits=2, changing=0.67 * (task == "change"))
    assert cross_validate(build(name, task), corpus, folds=2).accuracy >= 0.8


def test_shuffled_labels_stay_at_chance(build):
    corpus = shuffle_by_person(generate(48, visits=3, sentences=2))
    held = cross_validate(build("bert-finetune"), corpus, folds=2)
    assert 0.31 <= held.accuracy <= 0.69  # the 99% band for 48 people


@pytest.mark.parametrize(("history", "moved"), [(True, [0, 1, 1]), (False, [0, 1, 0])])
def test_a_visit_informs_later_ones_and_never_earlier_ones(build, history, moved):
    predict = build("bert-finetune", history=history, epochs=1).fit(generate(8).samples)
    first, second, third = generate(1, visits=3, seed=1).samples
    other = replace(second, sentences=sample("uh something um").sentences)

    before, after = (predict(Corpus((first, v, third)).posed("state")) for v in (second, other))
    assert (np.abs(before - after)[:, 0] > 1e-5).tolist() == moved


def test_swapping_a_pairs_visits_swaps_the_answer(build):
    pairs = generate(12, visits=2, changing=0.67).posed("change")
    predict = build("bert-finetune", "change").fit(pairs)
    swapped = [replace(pair.earlier[0], earlier=(pair,)) for pair in pairs]

    assert {0, 2} <= set(predict(pairs).argmax(axis=1))
    assert predict(swapped) == pytest.approx(predict(pairs)[:, ::-1], abs=1e-5)


def assert_reads_as_the_whole_model(estimator):
    lower, texts = estimator.lower, ["the boy falls.", "the mother dries a plate by the sink."]
    lower.prepare(texts)
    found = Upper(estimator.trainable(), lower).eval()(texts)
    for text, vector in zip(texts, found, strict=True):
        whole = lower.backbone.model(torch.tensor([lower.backbone.tokenizer.encode(text)]))
        assert torch.allclose(vector, whole.last_hidden_state[0].mean(0), atol=1e-3)


@pytest.mark.parametrize("layers", [1, 99])
@pytest.mark.parametrize("name", NAMES)
def test_cached_layers_give_what_the_whole_model_does(build, name, layers):
    assert_reads_as_the_whole_model(build(name, layers=layers))


@pytest.mark.parametrize("family", ["distilbert", "mpnet", "deberta-v2", "gpt2", "qwen2"])
def test_other_architectures_can_be_split(build, tmp_path, family):
    shape = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    more = {"intermediate_size": 16, "num_key_value_heads": 2, "vocab_size": 30522}
    AutoModel.from_config(AutoConfig.for_model(family, **shape, **more)).save_pretrained(tmp_path)
    estimator = build("lora-finetune", backbone=str(tmp_path))
    hub.load(AutoTokenizer, TINY_BERT).save_pretrained(tmp_path)
    # Each family would otherwise read the folder with a tokenizer of its own kind.
    estimator.lower.backbone.tokenizer = hub.load(AutoTokenizer, TINY_BERT)
    assert_reads_as_the_whole_model(estimator)


@pytest.mark.parametrize(("name", "part"), [(NAMES[0], "layer.1."), (NAMES[1], "layers.1.")])
def test_only_the_last_layer_is_trained(build, name, part):
    weights = build(name).trainable().named_parameters()
    trained = [key for key, weight in weights if weight.requires_grad]
    assert trained
    assert all(part in key and ("lora_" in key) == (name == "lora-finetune") for key in trained)


def test_the_end_of_a_long_transcript_counts(build):
    predict = build("bert-finetune", epochs=1).fit(generate(8).samples)
    start = "the boy takes a cookie " * 120
    one, other = predict([sample(start, "the jar"), sample(start, "uh something")])
    assert abs(one[0] - other[0]) > 1e-4


def test_each_text_is_encoded_once_for_all_folds_and_runs(build, tmp_path, monkeypatch):
    computed, compute = [], Lower._compute
    monkeypatch.setattr(Lower, "_compute", lambda *call: computed.append(1) or compute(*call))
    corpus = generate(8, visits=2)

    first, again = (
        cross_validate(build("bert-finetune", cache=tmp_path, epochs=1), corpus, folds=4)
        for _ in range(2)
    )
    assert len(computed) == len(corpus.samples)
    assert np.array_equal(first.guesses.probabilities, again.guesses.probabilities)


def test_a_warm_up_that_outlasts_training_is_noted():
    estimator = method("bert-finetune", backbone=TINY_BERT)
    estimator.fit(generate(4).samples)
    assert "within its 500 warm-up steps" in estimator.context.notes[0]
