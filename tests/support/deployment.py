"""The files in deploy/, read by the programs that read them in production."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support import needs, servers
from tests.support.installation import ROOT, VOXTRAIL, environment

DEPLOY = ROOT / "deploy"


def configured(folder, site="voxtrail.example.edu"):
    """A copy of deploy/ after `configure`, and its Compose file as Compose understands it."""
    own = shutil.ignore_patterns(".env", "secrets", "tls")
    copy = shutil.copytree(DEPLOY, folder / "deploy", ignore=own)
    subprocess.run([copy / "configure", site, "it@example.edu"], check=True, capture_output=True)
    command = [needs.program("docker-compose"), "config", "--format=json"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    done = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return copy, json.loads(done.stdout)


@dataclass
class Container:
    """One of Compose's services as a plain process, with a home and a /tmp that no other shares."""

    command: list
    env: dict
    folder: Path
    health: list
    port: int

    @classmethod
    def of(cls, service, folder, secrets):
        (folder / "tmp").mkdir(parents=True)
        port = servers.free_port()
        places = {"/run/secrets": secrets, "0.0.0.0:8000": f"127.0.0.1:{port}"}
        places |= {"127.0.0.1:8000": f"127.0.0.1:{port}", "$$": "$"}

        def here(text):
            if text.startswith("/tmp/"):
                return f"{folder}{text}"
            for there, local in places.items():
                text = text.replace(there, str(local))
            return text

        env = environment(folder / "home") | {k: here(v) for k, v in service["environment"].items()}
        env |= {"TMPDIR": str(folder / "tmp"), "PATH": f"{VOXTRAIL.parent}:{env['PATH']}"}
        how, *test = map(here, service.get("healthcheck", {"test": ["NONE"]})["test"])
        health = ["sh", "-c", *test] if how == "CMD-SHELL" else test
        return cls([VOXTRAIL, *map(here, service["command"])], env, folder, health, port)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @contextmanager
    def running(self):
        with (
            (self.folder / "log").open("a") as log,
            servers.running(self.command, env=self.env, stdout=log, stderr=log) as self.process,
        ):
            yield self

    def healthy(self):
        assert self.process.poll() is None, self.log
        return subprocess.run(self.health, env=self.env, capture_output=True).returncode == 0

    def voxtrail(self, *arguments, **settings):
        """As `docker compose run` would."""
        env = self.env | {name: str(value) for name, value in settings.items()}
        return subprocess.run([VOXTRAIL, *arguments], env=env, capture_output=True, text=True)


def certificate(folder):
    """A new certificate for localhost that signs itself, and its key."""
    paths = folder / "chain.pem", folder / "key.pem"
    command = [needs.program("openssl"), "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec"]
    command += ["-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=localhost"]
    command += ["-addext", "subjectAltName=DNS:localhost", "-out", paths[0], "-keyout", paths[1]]
    subprocess.run(command, check=True, capture_output=True)
    return paths


def caddy_environment(folder, **variables):
    return {"HOME": str(folder), "XDG_DATA_HOME": str(folder), **variables}


@contextmanager
def proxy(folder, port, **variables):
    """The Caddyfile, confined to loopback and to the certificate in `TLS`. Gives its log."""
    confined = ["default_bind 127.0.0.1", "skip_install_trust", "auto_https disable_redirects"]
    text = (
        (DEPLOY / "Caddyfile").read_text().replace("{\n", "\n\t".join(["{", *confined]) + "\n", 1)
    )
    (folder / "Caddyfile").write_text(text)
    env = caddy_environment(folder, SITE=f"localhost:{port}", **variables)
    with ExitStack() as stack:
        log = stack.enter_context((folder / "proxy.log").open("w"))
        command = [needs.program("caddy"), "run", "--config", folder / "Caddyfile"]
        stack.enter_context(servers.running(command, env=env, stdout=log, stderr=log))
        servers.wait_for(lambda: servers.listening(port), "the proxy", 30)
        yield folder / "proxy.log"
