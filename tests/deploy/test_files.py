"""Each file in deploy/ passes its own program's check, and they agree with one another."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.deployment import DEPLOY, caddy_environment, certificate, configured
from tests.support.installation import VOXTRAIL
from voxtrail.accounts.limits import MAX_BODY_BYTES, MAX_UPLOAD_BYTES


def run(program, *arguments, **options):
    command = [needs.program(program), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def units(tmp_path):
    """With the paths of this machine's programs, which systemd checks for."""
    copy = shutil.copytree(DEPLOY / "systemd", tmp_path / "systemd")
    for unit in copy.glob("*.service"):
        text = unit.read_text().replace("/opt/voxtrail/bin/voxtrail", str(VOXTRAIL))
        unit.write_text(text.replace("/usr/bin/caddy", needs.program("caddy")))
    return copy


def test_configure_makes_private_secrets_once_and_only_the_proxy_has_ports(tmp_path):
    copy, compose = configured(tmp_path)
    secrets = {name: Path(each["file"]).read_text() for name, each in compose["secrets"].items()}
    assert secrets["postgres_password"].strip() in secrets["database_url"]
    assert secrets["redis_conf"].split()[1] in secrets["broker_url"]
    assert (copy / "secrets").stat().st_mode & 0o077 == 0
    assert [name for name, each in compose["services"].items() if "ports" in each] == ["proxy"]

    subprocess.run([copy / "configure", "other", "a@example.edu"], check=True, capture_output=True)
    assert (copy / "secrets" / "secret_key").read_text() == secrets["secret_key"]


def test_systemd_accepts_the_units_and_finds_them_confined(units):
    paths = [str(unit).replace("@.", "@1.") for unit in units.glob("*.service")]
    # It only warns of a directive that it does not know.
    assert str(units) not in run("systemd-analyze", "verify", *units.glob("*.t*"), *paths).stderr
    run("systemd-analyze", "security", "--offline=yes", "--threshold=25", *paths)


def test_systemd_and_the_image_run_the_commands_that_compose_does(tmp_path):
    services = configured(tmp_path)[1]["services"].values()
    ours = {" ".join(each["command"]) for each in services if each["image"] == "voxtrail:local"}
    texts = "".join(unit.read_text() for unit in (DEPLOY / "systemd").glob("voxtrail-*.service"))
    started = re.findall(r"ExecStart=/opt/voxtrail/bin/voxtrail (?!backup)(.*)", texts)
    assert {each.replace("${LISTEN}:%i", "0.0.0.0:8000") for each in started} == ours
    default = re.search(r"^CMD (.*)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    assert " ".join(json.loads(default[1])) in ours


def test_caddy_accepts_its_file_with_the_application_s_limits(tmp_path):
    tls = " ".join(map(str, certificate(tmp_path)))
    env = caddy_environment(tmp_path, SITE="voxtrail.example.edu", TLS=tls)
    run("caddy", "validate", "--config", DEPLOY / "Caddyfile", env=env)
    env["TLS"] = "it@example.edu"
    adapted = run("caddy", "adapt", "--config", DEPLOY / "Caddyfile", env=env).stdout
    limits = {int(size) for size in re.findall(r'"max_size":(\d+)', adapted)}
    assert limits == {MAX_BODY_BYTES, MAX_UPLOAD_BYTES + MAX_BODY_BYTES}


def test_prometheus_accepts_the_rules_and_they_fire():
    run("promtool", "check", "config", "--syntax-only", DEPLOY / "prometheus" / "prometheus.yml")
    run("promtool", "test", "rules", Path(__file__).with_name("alerts_test.yml"))
