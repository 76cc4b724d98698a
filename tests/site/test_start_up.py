"""Only what runs a model pays for importing torch."""

import json
import subprocess
import sys

from benchmarks import frames
from tests.support import commands
from tests.support.exchange import put, wav
from tests.support.factories import PASSWORD
from tests.support.installation import environment

NEED_A_MODEL = ["analyze", "transcribe", "ovbm pretrain", "biomarker install"]
NEED_A_MODEL += ["methods show"]  # unless it is a control that is named
# They never return, or reach beyond this machine. What they import is tried in their place.
STAND_INS = {
    "serve": "voxtrail_site.processes",
    "run web": "voxtrail_site.wsgi",
    "run worker": "voxtrail.jobs.tasks",
    "run scheduler": "voxtrail_site.celery",
    "demo": "voxtrail_site.demo.study",
    "doctor": "voxtrail_site.doctor",
    "fetch-models": "voxtrail_analytics.speech.voice",
}
LINES = [
    "methods list",
    "methods run word-count corpus --folds 2",
    "methods compare word-count majority corpus --folds 2",
    "methods clear",
    "score answers.csv",
    "evaluate table.csv --id person --time time --score score --features item_01 --repeats 1",
    "skill-package --endpoint https://study.example.org --out skill",
    "migrate",
    "create-admin a@example.org",
    "import participants roster.csv --study s",
    "upload visit --study s --participant R00000 --date 2024-03-05 --form A",
    "export --study s --internal --format parquet --out dataset",
    "biomarker remove prosody",
    "backup backups",
    "restore backups",
    "rekey --lost",
]
SCRIPT = """
import importlib, json, sys
from click.testing import CliRunner
from voxtrail_site.cli import main

lines, modules, password = json.loads(sys.argv[1])
found = {}
for line in lines:
    result = CliRunner().invoke(main, line, input=f"{password}\\n" * 2, catch_exceptions=False)
    found[line] = [result.exit_code, "torch" in sys.modules]
    if line == "migrate":
        from voxtrail.studies.gate import OPERATOR
        from voxtrail.studies.services.studies import create_study

        create_study(by=OPERATOR, code="s", name="A study")
for module in modules:
    importlib.import_module(module)
    found[module] = [0, "torch" in sys.modules]
print(json.dumps(found))
"""


def test_every_command_is_classified():
    tried = [
        name for name in commands.command_names() if any(line.startswith(name) for line in LINES)
    ]
    assert sorted(commands.command_names()) == sorted([*tried, *NEED_A_MODEL, *STAND_INS])


def test_commands_that_need_no_model_never_import_torch(tmp_path):
    for write in (commands.roster, commands.transcripts, commands.corpus):
        write(tmp_path, 12)
    frames.cohort(20, 3)[0].to_csv(tmp_path / "table.csv", index=False)
    put(tmp_path, "visit/07.wav", wav())
    given = json.dumps([LINES, list(STAND_INS.values()), PASSWORD])
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, given],
        env=environment(tmp_path / "home"),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    # No network is installed, the installation is not empty, and the key has not changed.
    refused = ("biomarker remove prosody", "restore backups", "rekey --lost")
    assert json.loads(done.stdout) == {
        name: [int(name in refused), False] for name in [*LINES, *STAND_INS.values()]
    }
