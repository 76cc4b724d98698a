"""Small language models with real pre-trained weights, and samples to give them."""

import pytest

from voxtrail_analytics.methods import registry
from voxtrail_analytics.methods.corpus import Sample, Sentence
from voxtrail_analytics.methods.estimator import Context

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture(scope="session")
def short_llama(tmp_path_factory):
    """A folder that holds SmolLM's first two layers."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from voxtrail_analytics.methods.language.backbone import SMOLLM
    from voxtrail_analytics.speech import hub

    folder = tmp_path_factory.mktemp("short-llama")
    hub.load(AutoModelForCausalLM, SMOLLM, num_hidden_layers=2).save_pretrained(folder)
    hub.load(AutoTokenizer, SMOLLM).save_pretrained(folder)
    return str(folder)


def method(name, context=None, **settings):
    return registry.find(name).build(settings, context or Context())


def sample(*sentences, label=0, person="a", **more):
    said = tuple(Sentence(tuple(sentence.split())) for sentence in sentences)
    return Sample(f"{person}:{sentences}", person, 0, label, said, **more)
