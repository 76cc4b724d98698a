import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview.commands import plain
from voxtrail_site.cli import main
from voxtrail_skills.alexa.package import interaction_model

SKILLS = Path(__file__).parents[3] / "skills"


def write(folder, endpoint, *options):
    arguments = ["skill-package", "--endpoint", endpoint, "--out", str(folder), *options]
    return CliRunner().invoke(main, arguments)


def test_the_committed_package_is_current(tmp_path):
    written = write(tmp_path, "https://study.example.org").stdout.splitlines()
    assert len(written) == 3
    for path in map(Path, written):
        assert (SKILLS / path.relative_to(tmp_path)).read_text() == path.read_text(), (
            "run: voxtrail skill-package --endpoint https://study.example.org --out skills"
        )


@pytest.mark.parametrize("path", ["", "/", "/alexa", "/alexa/", ":443/alexa/"])
def test_the_endpoint_may_be_the_site_or_the_skill(tmp_path, path):
    write(tmp_path, f"https://a.example.org{path}", "--locale", "en-GB", "--wildcard")
    manifest = json.loads((tmp_path / "skill-package/skill.json").read_text())["manifest"]
    assert manifest["apis"]["custom"]["endpoint"] == {
        "uri": "https://a.example.org/alexa/",
        "sslCertificateType": "Wildcard",
    }
    assert (tmp_path / "skill-package/interactionModels/custom/en-GB.json").exists()


@pytest.mark.parametrize(
    "endpoint", ["http://a.example.org", "https://a.example.org:8443", "https://localhost", "x"]
)
def test_an_endpoint_that_amazon_cannot_use_writes_nothing(tmp_path, endpoint):
    result = write(tmp_path, endpoint)
    assert result.exit_code == 1
    assert "https address on port 443" in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_recogniser_is_told_no_answer():
    model = interaction_model()["interactionModel"]["languageModel"]
    assert model["types"] == []
    slots = [slot["type"] for intent in model["intents"] for slot in intent.get("slots", [])]
    assert slots == ["AMAZON.SearchQuery"]
    samples = " ".join(sample for intent in model["intents"] for sample in intent["samples"])
    battery = default_battery()
    answers = {
        answer
        for form in battery.forms
        for item in battery.items
        for part in battery.parts(item.number, form)
        for answer in part.answers
    }
    assert answers.isdisjoint(plain(samples).split())
