import numpy as np
import pytest
import torch

from tests.support.language import TINY_BERT, method, sample, short_llama  # noqa: F401
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.evaluation import cross_validate
from voxtrail_analytics.methods.generated import generate, shuffle_by_person
from voxtrail_analytics.methods.language.masked_prompt import vote
from voxtrail_analytics.speech.kernels import Hardware
from voxtrail_analytics.speech.settings import SpeechSettings

pytestmark = pytest.mark.models

SHORT, LONG = sample("the boy falls"), sample("the mother dries a plate", "the sink runs over")
QUICK = {
    "masked-prompt": {"epochs": 4, "learning_rate": 2e-4},
    "lora-prompt": {"epochs": 4, "learning_rate": 3e-3, "template": "{text} Answer: {label}"},
    "prompt-tuning": {"learning_rate": 0.03, "template": "{text} Answer: {label}"},
    "conditional": {"learning_rate": 5e-3, "labels": "Precise:/Vague:"},
}


@pytest.fixture
def build(short_llama):  # noqa: F811
    def build(name, **settings):
        backbone = TINY_BERT if name in ("masked-prompt", "bert-finetune") else short_llama
        exact = Context(speech=SpeechSettings(device="cpu", precision="float32"))
        return method(name, exact, **{"backbone": backbone, **settings})

    return build


@pytest.mark.parametrize("name", ["masked-prompt", "lora-prompt"])
def test_a_planted_difference_is_learnt(build, name):
    held = cross_validate(build(name, **QUICK[name]), generate(32, sentences=2), folds=2)
    assert held.accuracy >= 0.8


@pytest.mark.parametrize("name", ["prompt-tuning", "conditional"])
@pytest.mark.parametrize("labels", [[0, 1], [1, 0]])
def test_the_papers_weak_methods_learn_what_they_are_taught(build, name, labels):
    taught = [sample("boys fall", label=labels[0]), sample("mothers wash", label=labels[1])]
    predict = build(name, **QUICK[name] | {"epochs": 20}).fit(taught)
    assert predict([each.blind() for each in taught]).argmax(axis=1).tolist() == labels


def test_shuffled_labels_stay_at_chance(build):
    corpus = shuffle_by_person(generate(48, sentences=2))
    held = cross_validate(build("masked-prompt", **QUICK["masked-prompt"]), corpus, folds=2)
    assert 0.31 <= held.accuracy <= 0.69  # the 99% band for 48 people


@pytest.mark.parametrize("name", QUICK)
def test_one_fold_leaves_no_trace_in_another(build, name):
    estimator, samples = build(name, **QUICK[name] | {"epochs": 1}), generate(6).samples

    def fit(part):
        torch.manual_seed(0)
        return estimator.fit(part)

    first = fit(samples[:2])
    before = first([LONG])
    assert not np.array_equal(fit(samples[2:])([LONG]), before)
    assert np.array_equal(first([LONG]), before)
    assert np.array_equal(fit(samples[:2])([LONG]), before)


@pytest.mark.parametrize(
    ("backbone", "template"),
    [
        (TINY_BERT, "{text} Diagnosis is {label}."),
        (TINY_BERT, "Diagnosis is {label}. {text}"),
        ("FacebookAI/roberta-base", "{text} Diagnosis is {label}."),
    ],
)
def test_the_masked_logits_are_the_models_own(build, backbone, template):
    labels = "healthy/neurodegeneration"
    estimator = build("masked-prompt", backbone=backbone, template=template, labels=labels)
    model, tokenizer = estimator.backbone.model, estimator.backbone.tokenizer
    inputs = tokenizer(
        template.format(text=SHORT.text, label=tokenizer.mask_token), return_tensors="pt"
    )
    (whole,) = model(**inputs).logits[inputs["input_ids"] == tokenizer.mask_token_id]
    one, several = (tokenizer.encode(f" {w}", add_special_tokens=False) for w in labels.split("/"))
    expected = [whole[one].item(), whole[several].mean().item()]

    assert len(several) > len(one) == 1
    padded = estimator.logits(model, [LONG, SHORT])[1]
    assert padded.tolist() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["lora-prompt", "prompt-tuning"])
def test_answers_are_judged_where_they_part(build, name):
    estimator = build(name, template="{text} Answer: {label}", labels="It is fine/It is poor now")
    model, tokenizer = estimator.trainable(), estimator.backbone.tokenizer
    whole = model(**tokenizer(f"{SHORT.text} Answer: It is", return_tensors="pt")).logits[0, -1]

    padded = estimator.logits(model, [LONG, SHORT])[1]
    assert padded.tolist() == pytest.approx(whole[tokenizer.encode(" fine poor")].tolist(), 1e-4)


def test_the_likelihood_is_of_the_text_alone(build):
    estimator = build("conditional")
    model, tokenizer = estimator.backbone.model, estimator.backbone.tokenizer
    lead = "The following passage has a speech disorder."
    tokens = torch.tensor([tokenizer.encode(f"{lead} {SHORT.text}")])
    targets = tokens.clone()
    targets[0, : len(tokenizer.encode(lead))] = -100
    expected = -model(tokens, labels=targets).loss * (targets >= 0).sum()

    filled = [estimator.prompt.fill(each, 1) for each in (LONG, SHORT, sample())]
    found = estimator.log_likelihood(model, filled)
    assert found[1:].tolist() == pytest.approx([expected.item(), 0], 1e-4)


@pytest.mark.parametrize(
    ("name", "template", "expected"),
    [
        ("masked-prompt", "{text} It is {label}.", "[CLS] a b c it is bad. [SEP]"),
        ("masked-prompt", "It is {label}. {text}", "[CLS] it is bad. a b c [SEP]"),
        ("lora-prompt", "The text: {text} It is {label}", "The text: a b c It is bad"),
    ],
)
def test_a_long_transcript_is_cut_but_not_its_template(build, name, template, expected):
    estimator = build(name, template=template, labels="good/bad", max_tokens=9)
    filled = estimator.prompt.fill(sample("a b c " * 400), 1)
    decode = estimator.backbone.tokenizer.decode

    assert decode(filled.tokens) == expected
    assert decode([filled.tokens[at] for at in filled.label]).strip() == "bad"
    assert "cut to their first 3 tokens" in estimator.context.notes[0]


@pytest.mark.parametrize(("name", "max_tokens"), [("masked-prompt", 10_000), ("lora-prompt", 512)])
def test_a_prompt_fills_its_limit_or_the_models_exactly(build, name, max_tokens):
    estimator = build(name, max_tokens=max_tokens, template="\n{text}\n{label}", labels="a/b")
    assert len(estimator.prompt.fill(sample("boy " * 600), 0).tokens) == 512


def test_a_transcript_cannot_bring_a_mask_or_a_slot_of_its_own(build):
    estimator = build("masked-prompt")
    filled = estimator.prompt.fill(sample("the [MASK] [SEP] {label}"), 0)
    tokens = estimator.backbone.tokenizer.convert_ids_to_tokens(filled.tokens)
    assert [tokens.count(each) for each in ("[MASK]", "[SEP]", "healthy")] == [0, 1, 1]


@pytest.mark.parametrize("name", [*QUICK, "bert-finetune", "lora-finetune"])
def test_training_works_in_bfloat16(build, name):
    estimator = build(name, epochs=1)
    estimator.context.hardware = Hardware(torch.device("cpu"), torch.bfloat16)
    predict = estimator.fit([SHORT, sample("uh something", label=1)])
    assert predict([SHORT]).sum() == pytest.approx(1, abs=1e-5)


def test_a_majority_outvotes_one_sure_epoch():
    opinions = np.array([[[0.49, 0.51]], [[0.49, 0.51]], [[1.0, 0.0]]])
    assert vote(opinions)[0].tolist() == pytest.approx([(1 + 0.66) / 4, (2 + 0.34) / 4])


def test_the_last_epochs_are_the_voters(build):
    samples = generate(8).samples

    def predicted(epochs, voters):
        estimator = build("masked-prompt", epochs=epochs, voters=voters, learning_rate=1e-3)
        assert estimator.prompt  # loaded before the seed is set
        torch.manual_seed(0)
        return estimator.fit(samples)(samples)

    alone = np.array([predicted(epochs, 1) for epochs in (2, 3, 4)])
    opinions = 2 * alone - np.eye(2)[alone.argmax(axis=2)]  # a lone voter's own probabilities
    assert predicted(4, 3) == pytest.approx(vote(opinions), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("masked-prompt", {"template": "Diagnosis is <MASK>."}, "must hold {text} and {label}"),
        ("masked-prompt", {"labels": "healthy/mild/severe"}, "give two"),
        ("masked-prompt", {"labels": "Well/well"}, "are the same"),
        ("masked-prompt", {"labels": "healthy/\N{BRAIN}"}, "cannot spell"),
        ("masked-prompt", {"max_tokens": 5}, "leaves the text no room"),
        ("lora-prompt", {"template": "{label} {text}"}, "{text} must come before {label}"),
        ("lora-prompt", {"labels": "No/No way"}, "one is the start of the other"),
        ("conditional", {"template": "{text} {label}"}, "{label} must come before {text}"),
        ("conditional", {"backbone": TINY_BERT}, "is not a causal language model"),
    ],
)
def test_settings_that_cannot_work_are_named(build, name, settings, message):
    with pytest.raises(InputError, match=message):
        build(name, **settings).fit([SHORT])


def test_a_causal_model_cannot_fill_a_mask(build, short_llama):  # noqa: F811
    with pytest.raises(InputError, match="is not a masked language model"):
        build("masked-prompt", backbone=short_llama).fit([SHORT])
