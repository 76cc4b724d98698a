"""Our forward passes against transformers' own, on small models with random weights."""

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from tests.support.recordings import hiss, tone
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech import whisper
from voxtrail_analytics.speech.embeddings import SpeechEmbedder, TextEmbedder
from voxtrail_analytics.speech.kernels import Hardware
from voxtrail_analytics.speech.settings import SpeechSettings

PLAIN = Hardware(torch.device("cpu"), torch.float32)
BEST = Hardware.choose(SpeechSettings())
SMALL = {
    "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 96
}  # fmt: skip
XLSR = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
SOUND = tone(200, 2.5) * np.linspace(0, 1, 40_000, dtype=np.float32) + hiss(2.5, 0.05)
hardwares = pytest.mark.parametrize(("hardware", "least"), [(PLAIN, 0.99999), (BEST, 0.999)])


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def cosine(one, other):
    one, other = (torch.as_tensor(x).float().cpu().flatten() for x in (one, other))
    return float(torch.cosine_similarity(one, other, 0))


def random_model(family, **config):
    model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(family, **config))
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(0, 0.05)
    return model.eval()


@pytest.mark.parametrize("precision", ["auto", "int8", "float32"])
def test_a_quantised_row_is_right_whatever_its_neighbours(precision):
    hardware = Hardware.choose(SpeechSettings(precision=precision))
    weight, bias, x = torch.randn(96, 256), torch.randn(96), torch.randn(3, 256)
    x[1] *= 1000
    x[2] = 0
    found = hardware.linear(weight, bias, quantise=True)(hardware.place(x))
    for row, expected in zip(found, x @ weight.T + bias, strict=True):
        assert (row.float().cpu() - expected).norm() < 0.03 * expected.norm()


@hardwares
@pytest.mark.parametrize(
    ("family", "config"), [("wav2vec2", {}), ("wav2vec2", XLSR), ("hubert", {}), ("wavlm", {})]
)
def test_each_speech_model_gives_its_own_frames(tmp_path, hardware, least, family, config):
    model = random_model(family, conv_dim=[32] * 7, **SMALL, **config)
    model.save_pretrained(tmp_path)
    (extractor := transformers.Wav2Vec2FeatureExtractor()).save_pretrained(tmp_path)
    samples = extractor(SOUND, sampling_rate=16_000, return_tensors="pt").input_values
    expected = model(samples, output_hidden_states=True)
    last, middle = SpeechEmbedder(str(tmp_path), hardware)(SOUND)
    assert cosine(last, expected.last_hidden_state) > least
    assert cosine(middle, expected.hidden_states[1]) > least


@hardwares
@pytest.mark.parametrize("family", ["bert", "llama"])
def test_each_text_model_gives_the_mean_of_every_token(tmp_path, hardware, least, family):
    model = random_model(family, vocab_size=8, max_position_embeddings=16, **SMALL)
    model.save_pretrained(tmp_path)
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "cat": 3, "dog": 4}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path)

    def mean(*pieces):
        return torch.cat([model(torch.tensor([p])).last_hidden_state[0] for p in pieces]).mean(0)

    embed = TextEmbedder(str(tmp_path), hardware)
    short, empty, other, long = embed(["cat dog cat", " ", "dog", "cat " * 16 + "dog " * 9])
    assert cosine(short, mean([3, 4, 3])) > least
    assert cosine(other, mean([4])) > least
    assert cosine(long, mean([3] * 16, [4] * 9)) > least
    assert np.isnan(empty).all()
    assert embed([]).shape == (0, 64)


def test_the_wrong_kind_of_model_is_named(tmp_path):
    random_model("bert", **SMALL).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="is not wav2vec"):
        SpeechEmbedder(str(tmp_path), PLAIN)


def test_whisper_decodes_each_row_as_transformers_does_alone():
    model = random_model(
        "whisper", d_model=128, encoder_layers=1, decoder_layers=2, encoder_attention_heads=2,
        decoder_attention_heads=2, encoder_ffn_dim=64, decoder_ffn_dim=64, init_std=0.1,
    )  # fmt: skip
    extractor = transformers.WhisperFeatureExtractor()
    late = np.pad(SOUND, (whisper.LEAD * 320, 0))
    spectrogram = extractor(late, sampling_rate=16_000, return_tensors="pt").input_features
    heard = model.encoder(spectrogram - spectrogram.max() + 1.3).last_hidden_state

    def expected(tokens, frames):
        states = model.decoder(torch.tensor([tokens]), encoder_hidden_states=heard[:, :frames])
        return states.last_hidden_state[0, -1]

    hardware = Hardware.choose(SpeechSettings(device="cpu")).exact
    encoder = whisper.Encoder(model.encoder, torch.from_numpy(extractor.mel_filters), hardware)
    sound, bias = encoder(np.pad(SOUND, (0, 27 * 16_000)))
    assert cosine(sound, heard) > 0.9999
    assert cosine(encoder(SOUND)[0][:125], heard[:, :125]) > 0.99

    sounds = [(sound, bias), (sound[:90], bias[:90])]
    batch = whisper.Batch(whisper.Decoder(model.decoder, hardware), sounds, [[5, 6, 7], [8]], 4)
    assert cosine(batch.step()[0, -1], expected([5, 6, 7], 1500)) > 0.9999
    assert cosine(batch.step([9, 10])[1], expected([8, 10], 90)) > 0.9999
    batch.move(1, 0)
    assert cosine(batch.step([11]), expected([8, 10, 11], 90)) > 0.9999
