"""A whole installation in processes of its own, on loopback."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.support import servers
from tests.support.installation import ROOT, environment, installation, ready
from tests.support.servers import Process
from voxtrail_site import bootstrap, processes
from voxtrail_skills.alexa.local import LocalAuthority

# The product's own, but for a skill that trusts a local authority, for simulated studies only.
SETTINGS = "voxtrail_site.demo.settings"


@dataclass
class Site:
    url: str
    home: Path
    env: dict[str, str]
    stack: ExitStack
    parts: dict[str, Process] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ask = self.clerk("records")
        self.study, self.token = self.ask("new_study")
        self.authority = LocalAuthority.kept_in(self.home / "alexa-authority.pem")

    def clerk(self, module: str) -> Callable[..., Any]:
        """Calls a module's functions by name in another process, as Django's settings load once."""
        pool = ProcessPoolExecutor(1, get_context("spawn"), _open, (self.env,))
        self.stack.enter_context(pool)
        return lambda name, *arguments: pool.submit(_answer, module, name, *arguments).result()

    def logged(self, words: str) -> int:
        return sum(path.read_text().count(words) for path in self.home.glob("*.log"))

    def serve(self) -> None:
        """Starts the web server and the scheduler, as `voxtrail run` does."""
        self._start("web", processes.web(self.url.removeprefix("http://")), lambda: ready(self.url))
        self._start("scheduler", processes.scheduler())

    def add_worker(
        self, queue: str, *extra: str, name: str = "", nice: bool = True, **settings: object
    ) -> Process:
        command = [*processes.worker(queue), *extra]
        command = command if nice else command[command.index(sys.executable) :]
        return self._start(name or queue, command, **settings)

    def wait_until_idle(self, *queues: str, seconds: float = 900) -> None:
        servers.wait_for(lambda: not self.ask("owed", queues), "the workers", seconds)

    def _start(
        self, name: str, command: list[str], ready: Any = lambda: True, **settings: object
    ) -> Process:
        env = self.env | {f"VOXTRAIL_{key}": str(value) for key, value in settings.items()}
        (home := Path(env["VOXTRAIL_HOME"])).mkdir(exist_ok=True)
        log = self.stack.enter_context((self.home / f"{name}.log").open("ab"))
        process = Process(command, ready, env=env, cwd=home, stdout=log, stderr=log)
        self.parts[name] = self.stack.enter_context(process)
        return process


@contextmanager
def production(**settings: object) -> Iterator[Site]:
    """On PostgreSQL and Redis, with none of Voxtrail's own processes started yet."""
    with ExitStack() as stack:
        home, url = stack.enter_context(_home()), f"http://127.0.0.1:{servers.free_port()}"
        database = stack.enter_context(servers.postgresql_server())
        broker = stack.enter_context(servers.redis_server())
        given = {
            "DATABASE_URL": database.url,
            "BROKER_URL": broker.url,
            "SECRET_KEY": home.name * 3,
        }
        env = environment(home, URL=url, **given | _models() | settings)
        path = os.pathsep.join([str(ROOT), *sys.path])  # each process works in its own folder
        env |= {"DJANGO_SETTINGS_MODULE": SETTINGS, "PYTHONPATH": path}
        yield Site(url, home, env, stack, {"postgresql": database, "redis": broker})


@contextmanager
def embedded() -> Iterator[Site]:
    """All that `voxtrail serve` runs."""
    with ExitStack() as stack:
        home = stack.enter_context(_home())
        log = stack.enter_context((home / "serve.log").open("ab"))
        served = stack.enter_context(installation(home, log, **_models()))
        yield Site(served.url, home, served.env, stack)


@contextmanager
def _home() -> Iterator[Path]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    with TemporaryDirectory(prefix="voxtrail-bench-") as folder:
        try:
            yield Path(folder)
        except Exception:
            for log in Path(folder).glob("*.log"):
                print(f"--- The end of {log.name}\n{log.read_text()[-2000:]}", file=sys.stderr)
            raise


def _models() -> dict[str, str]:
    """Which models run is the only setting that is taken from the environment."""
    own = {name: value for name, value in os.environ.items() if name.startswith("VOXTRAIL_SPEECH_")}
    return {name.removeprefix("VOXTRAIL_"): value for name, value in own.items()}


def _open(env: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(env)
    bootstrap.open_installation(SETTINGS)


def _answer(module: str, name: str, *arguments: Any) -> Any:
    from django.db import close_old_connections

    close_old_connections()  # the database may have been restarted
    return getattr(import_module(f"benchmarks.rig.{module}"), name)(*arguments)
