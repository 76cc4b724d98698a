"""A row for each command, run as a user runs it: start-up is included."""

import shlex
import subprocess
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.conf import settings
from django.core.management.utils import get_random_secret_key
from django.test import override_settings

from benchmarks import frames
from benchmarks.interfaces.library import SMALL_MODELS, sentence
from benchmarks.interfaces.site import Site
from benchmarks.interfaces.table import FLAT, LINEAR, Row, Work
from tests.support import commands as inputs
from tests.support import factories, servers
from tests.support.installation import VOXTRAIL, environment, ready
from voxtrail_analytics.speech.audio import RATE, to_wav

# They become the web server or a worker of a production site, which `load` times.
ENDLESS = {"run web", "run worker", "run scheduler"}


def rows(site: Site) -> Iterator[Row]:
    found = [*_without_a_study(site), *_with_the_study(site), *_with_models(site), *_serving(site)]
    names = [row.name.removeprefix("voxtrail ") for row in found]
    untimed = [c for c in inputs.command_names() if not any(n.startswith(c) for n in names)]
    assert {*untimed} == ENDLESS, f"These commands need a row: {sorted({*untimed} - ENDLESS)}"
    yield from found


def _without_a_study(site: Site) -> Iterator[Row]:
    folder, people, row = site.folder, site.people, partial(_row, site)
    for name in ("--help", "methods list", "methods show ad-gnn"):
        yield row(name, FLAT)
    yield row("skill-package", FLAT, "--endpoint https://study.example.org --out skill")
    yield row("score", LINEAR, inputs.transcripts(folder, 18 * people), 18 * people, "answers")
    frames.cohort(people)[0].to_csv(folder / "table.csv", index=False)
    columns = "--id person --time time --score score --features item_* --repeats 1"
    yield row("evaluate", LINEAR, f"table.csv {columns}")
    corpus, files = inputs.corpus(folder, people // 5), (people // 5, "files")
    yield row("methods run", LINEAR, f"word-count {corpus} --folds 3", *files)
    yield row("methods compare", LINEAR, f"word-count majority {corpus} --folds 3 --seed 1", *files)
    yield row("methods clear", LINEAR, "", *files)


def _with_the_study(site: Site) -> Iterator[Row]:
    folder, people, row = site.folder, site.people, partial(_row, site)
    into = f"--study {factories.study(code=folder.name, simulated=True).code}"
    yield row("migrate", FLAT)
    yield row("create-admin", FLAT, f"{folder.name}@example.org")
    yield row("import participants", LINEAR, f"{inputs.roster(folder, people)} {into}")
    yield row("import labels", LINEAR, f"{inputs.labels(folder, people)} {into}")
    yield row("import sessions", LINEAR, f"{inputs.manifest(folder, people)} {into}")
    chat = f"corpus {into} --item 18 --date 2024-03-07 --form A"
    yield row("import chat", LINEAR, chat, people // 5, "files")
    _record(folder / "visit", ["16", "17", "18"])
    yield row("upload", FLAT, f"visit {into} --participant R00000 --date 2024-06-04 --form B")
    yield row("export", LINEAR, f"--study {site.study.code} --internal --out dataset")
    yield row("evaluate --study", LINEAR, f"{site.study.code} --repeats 1")
    yield row("backup", LINEAR, "backups")
    yield row("restore", LINEAR, "backups", home=folder / "restored")
    yield replace(lost := row("rekey", FLAT, "--lost"), prepared=partial(_stranded, lost))


def _stranded(row: Row) -> AbstractContextManager[Work]:
    """After giving someone a second factor under another key."""
    with override_settings(SECRET_KEY=get_random_secret_key()):
        TOTP.activate(factories.member(factories.study()), generate_totp_secret())
    return row.prepared()


def _with_models(site: Site) -> Iterator[Row]:
    folder, row, times = site.folder, partial(_row, site), 10 if site.large else 1
    sessions = [_record(folder / f"session{n}", ["16", "17", "18"]) for n in range(times)]
    files = " ".join(str(file) for session in sessions for file in session.iterdir())
    for label in ("cc", "cd"):
        _record(folder / "voices" / label, [f"{label}{n}" for n in range(5 * times)], seconds=3)
    clips = (10 * times, "clips")
    yield row("fetch-models", FLAT)
    yield row("transcribe", LINEAR, files, 3 * times, "files")
    yield row("analyze", LINEAR, " ".join(map(str, sessions)), times, "sessions")
    yield row("ovbm pretrain", LINEAR, "prosody voices --epochs 1 --seconds 0.5 --out net", *clips)
    yield row("biomarker install", FLAT, "net")
    yield row("biomarker remove", FLAT, "prosody")


def _serving(site: Site) -> Iterator[Row]:
    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"

    @contextmanager
    def start(*arguments: str, home: Path = settings.HOME) -> Iterator[Work]:
        site.settle()
        with ExitStack() as stack:

            def until_ready() -> None:
                command, env = [VOXTRAIL, *arguments, "--port", str(port)], _environment(home)
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                stack.enter_context(servers.running(command, env=env, **quiet))
                servers.wait_for(lambda: ready(url), "the web server")

            yield until_ready

    @contextmanager
    def examine() -> Iterator[Work]:
        env = _environment(settings.HOME) | {"VOXTRAIL_URL": url}
        with start("serve") as until_ready:
            until_ready()
            # It finds faults in a scratch installation, and says so in its status.
            yield partial(subprocess.run, [VOXTRAIL, "doctor"], env=env, stdout=subprocess.DEVNULL)

    row = partial(Row, need=FLAT, size=site.people, unit="people", warms=False)
    waited = partial(row, clock=time.perf_counter)
    yield waited("voxtrail serve, by the clock", prepared=partial(start, "serve"))
    yield row("voxtrail doctor", prepared=examine)
    again = partial(start, "demo", home=settings.HOME.parent)
    yield waited("voxtrail demo, built, by the clock", prepared=again)


def _row(
    site: Site,
    name: str,
    need: str,
    arguments: object = "",
    size: int = 0,
    unit: str = "people",
    home: Path | None = None,
) -> Row:
    def run() -> None:
        done = subprocess.run(
            [VOXTRAIL, *shlex.split(f"{name} {arguments}")],
            env=_environment(home or settings.HOME),
            cwd=site.folder,
            input=f"{factories.PASSWORD}\n" * 2,
            capture_output=True,
            text=True,
            start_new_session=True,  # with no terminal, a password is read from the input
        )
        assert done.returncode == 0, f"voxtrail {name}: {done.stderr}"

    return Row(f"voxtrail {name}", need, size or site.people, unit, lambda: nullcontext(run), False)


def _environment(home: Path) -> dict[str, str]:
    return environment(
        home, **{f"SPEECH_{key.upper()}": name for key, name in SMALL_MODELS.items()}
    )


def _record(folder: Path, names: list[str], seconds: int = 15) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for shift, name in enumerate(names):
        sound = np.roll(np.resize(sentence(), seconds * RATE), shift * 100)
        (folder / f"{name}.wav").write_bytes(to_wav(sound))
    return folder
