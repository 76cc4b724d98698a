import numpy as np
import pytest
from click.testing import CliRunner

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.saliency.ovbm.folders import read_folders
from voxtrail_analytics.saliency.ovbm.mfcc import mfcc, poisson_mask
from voxtrail_analytics.saliency.ovbm.pretraining import _split, pretrain
from voxtrail_analytics.saliency.ovbm.resnet import Network
from voxtrail_analytics.speech.audio import RATE, to_wav
from voxtrail_site.cli import main


def hum(pitch, seconds=0.5):
    time = np.arange(round(seconds * RATE)) / RATE
    noise = np.random.default_rng(int(pitch)).normal(0, 0.01, len(time))
    return (0.2 * np.sign(np.sin(2 * np.pi * pitch * time)) + noise).astype(np.float32)


@pytest.fixture
def folder(tmp_path):
    for label, pitch in {"low": 110, "high": 330}.items():
        (tmp_path / "sounds" / label).mkdir(parents=True)
        for speaker in range(8):
            path = tmp_path / "sounds" / label / f"S{speaker}-take.WAV"
            path.write_bytes(to_wav(hum(pitch + 2 * speaker)))
    return tmp_path / "sounds"


def voxtrail(*arguments):
    return CliRunner().invoke(main, ["ovbm", *map(str, arguments)])


def test_mfccs_match_the_package_that_the_paper_used():
    # From python_speech_features 0.6 with the paper's settings.
    found = mfcc(hum(110))
    assert found.shape == (49, 200)
    assert found[10, [0, 1, 50, 199]] == pytest.approx([-0.807, -40.436, 14.412, -0.418], abs=0.01)
    assert np.isfinite(mfcc(np.zeros(5, np.float32))).all()


def test_the_poisson_mask_fades_extreme_values():
    values = np.array([0.4, -1, 2, -3.2])
    assert poisson_mask(values) * np.e == pytest.approx([0.4, -1, 2 / 2, -3.2 / 6])


def test_a_network_learns_its_task_and_survives_storage(folder, tmp_path):
    done = pretrain(read_folders(folder), "vocal_cords", epochs=4, seconds=0.2, depths=(1, 1, 1, 1))
    assert (done.balanced_accuracy, done.speakers, done.recordings) == (1, 3, 6)
    (tmp_path / "net").write_bytes(done.network.to_bytes())
    loaded = Network.load(tmp_path / "net")
    assert loaded.biomarker == done.network.biomarker
    assert loaded.biomarker.provenance == "proxy"  # it is smaller than the paper's
    assert (loaded.embed([hum(99)]) == done.network.embed([hum(99)])).all()


def test_the_command_writes_a_resnet_50_and_never_overwrites_one(folder, tmp_path):
    out = tmp_path / "cough.safetensors"
    arguments = ["pretrain", "respiratory", folder, "--out", out, "--epochs", 1, "--seconds", 0.5]
    result = voxtrail(*arguments, "--poisson-mask")
    assert "3 held-out speakers; chance is 0.50" in result.stdout
    network = Network.load(out)
    assert 23e6 < network.module.num_parameters() < 24e6
    assert (network.biomarker.axis, network.biomarker.provenance) == ("respiratory", "replicated")
    assert network.description.masked
    assert network.embed([hum(99)]).shape == (1, 2048)
    assert "File exists" in voxtrail(*arguments).stderr
    assert out.exists()


def test_no_speaker_is_on_both_sides_of_the_split(folder):
    known, unknown = _split(read_folders(folder), seed=0)
    assert {each.person for each in known}.isdisjoint(each.person for each in unknown)


def test_stray_files_are_ignored(folder):
    for name in ("low/._S0-take.wav", "low/notes.txt", "README.wav"):
        (folder / name).write_bytes(b"not sound")
    assert len(read_folders(folder)) == 16


@pytest.mark.parametrize(
    ("axis", "inside", "options", "cause"),
    [
        ("mood", "", [], "no network for 'mood'"),
        ("prosody", "absent", [], "is not a folder"),
        ("prosody", "low", [], "two or more subfolders"),
        ("prosody", "", ["--person", "("], "not valid"),
        ("prosody", "", ["--person", "take"], "needs several speakers"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(folder, tmp_path, axis, inside, options, cause):
    result = voxtrail("pretrain", axis, folder / inside, "--out", tmp_path / "out", *options)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not (tmp_path / "out").exists()


def test_damaged_files_are_named(folder):
    with pytest.raises(InputError, match="is not a network"):
        Network.load(folder / "low" / "S0-take.WAV")
    (folder / "low" / "S9.wav").write_bytes(b"RIFF")
    with pytest.raises(InputError, match=r"S9\.wav"):
        read_folders(folder)
