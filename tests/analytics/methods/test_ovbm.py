import json

import pytest
from click.testing import CliRunner

from benchmarks.saliency import dragging, voices
from tests.support import needs
from voxtrail_analytics.speech.audio import RATE, to_wav
from voxtrail_site.cli import main

CHAT = "@UTF8\n@Begin\n@Participants:\tPAR Participant\n*PAR:\t{} .\n@End\n"


@pytest.mark.models
def test_a_planted_difference_in_real_voices_is_learnt_and_located(tmp_path):
    needs.dataset("speech-an4")
    needs.dataset("speech-librispeech")

    def write(label, name, audio, words):
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / label / f"{name}.wav").write_bytes(to_wav(audio))
        (tmp_path / label / f"{name}.cha").write_text(CHAT.format(words))

    for number, audio in enumerate(list(voices("speech-an4", most=4).values())[:24]):
        words = "a jar" if number % 3 else "a boy"
        write(*(("cd", number, dragging(audio)) if number % 2 else ("cc", number, audio)), words)
    reader = next(iter(voices("speech-librispeech", most=16).values()))
    write("cc", "planted", dragging(reader, 8, 12), "a jar")
    write("cc", "silent", 0 * reader[:RATE], "a boy")

    arguments = ["methods", "run", "ovbm", str(tmp_path), "--set", "cookie_theft=true", "--json"]
    home = {"VOXTRAIL_HOME": str(tmp_path / ".home")}
    result = CliRunner(env=home).invoke(main, [*arguments, "--folds=3"], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert "cc/silent has no usable speech" in report["notes"][0]
    assert report["balanced_accuracy"] > 0.8
    (planted,) = (each for each in report["predictions"] if each["id"] == "cc/planted")
    top = max(planted["stretches"], key=lambda stretch: stretch["log_odds"])
    assert 8 < (top["start"] + top["end"]) / 2 < 12
    assert "inference" in planted["axes"]
