"""Compose's own commands, settings and health checks as plain processes behind its proxy.

No two processes share a folder, as if each had a machine. They meet in PostgreSQL, Redis and S3.
The tests are one story, in order.
"""

import io
import json
import re
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from types import SimpleNamespace
from uuid import uuid4

import pytest
import requests
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from prometheus_client.parser import text_string_to_metric_families

from tests.support import deployment, factories, needs, servers
from tests.support.installation import ROOT
from tests.support.staff import authenticator_code
from voxtrail_site.bucket import Bucket
from voxtrail_site.settings.storage import file_store

pytestmark = [pytest.mark.models, pytest.mark.xdist_group("production")]

NAME, SECOND_FACTOR = "Zebedee", "A" * 32
SEED = f"""
import json
from voxtrail_site.bootstrap import load_settings
load_settings()
from allauth.mfa.totp.internal.auth import TOTP
from tests.support import api, factories, recording
from voxtrail.jobs.models import Job

person = recording.enrolled(7, 18)
person.identity.given_name = {NAME!r}
person.identity.save()
member = factories.member(person.study, *api.SEEING)
TOTP.activate(member, {SECOND_FACTOR!r})
token, link = api.token_for(member, person.study), recording.link_for(person)
Job.objects.filter(kind="browser.prepare").delete()  # one voiced reply will do, of hundreds
seeded = dict(person=person.pk, code=person.code, email=member.email, token=token, link=link)
print(json.dumps(seeded))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("production"), servers.free_port()
    copy, compose = deployment.configured(folder, f"localhost:{port}")
    secrets, (chain, key) = copy / "secrets", deployment.certificate(folder)
    boxes = {
        name: deployment.Container.of(service, folder / name, secrets)
        for name, service in compose["services"].items()
        if service["image"] == "voxtrail:local"
    }
    with ExitStack() as stack:
        smtp = Controller(Sink(), "127.0.0.1", servers.free_port())
        smtp.start()
        stack.callback(smtp.stop)
        redis = stack.enter_context(ExitStack())
        addresses = {
            "storage_url": stack.enter_context(servers.s3()),
            "database_url": stack.enter_context(servers.postgresql()),
            "broker_url": redis.enter_context(servers.redis()),
            "email_url": f"smtp://127.0.0.1:{smtp.port}",
        }
        for name, address in addresses.items():
            (secrets / name).write_text(f"{address}\n")

        operator = boxes.pop("migrate")
        too_early = operator.voxtrail("run", "scheduler")
        assert too_early.stderr.endswith("is not up to date. Run `voxtrail migrate`.\n")
        subprocess.run(operator.command, env=operator.env, check=True)
        operator.voxtrail("fetch-models").check_returncode()
        seeded = subprocess.check_output([sys.executable, "-c", SEED], env=operator.env, cwd=ROOT)

        for box in boxes.values():
            stack.enter_context(box.running())
        stack.callback(lambda: [box.process.terminate() for box in boxes.values()])  # all at once
        web, alexa = (f"127.0.0.1:{boxes[name].port}" for name in ("web", "alexa"))
        upstreams = {"WEB": web, "ALEXA": f"{alexa} {web}"}
        log = stack.enter_context(deployment.proxy(folder, port, TLS=f"{chain} {key}", **upstreams))
        for name, box in boxes.items():
            servers.wait_for(box.healthy, name)
        yield Site(
            url=f"https://localhost:{port}",
            chain=str(chain),
            boxes=boxes,
            operator=operator,
            proxy_log=log,
            bucket=Bucket(**file_store(addresses["storage_url"])["OPTIONS"]),
            metrics_token=(secrets / "metrics_token").read_text().strip(),
            stop_redis=redis.close,
            browser=stack.enter_context(requests.Session()),
            **json.loads(seeded),
        )


class Site(SimpleNamespace):
    def call(self, method, path, **options):
        return self.browser.request(
            method, self.url + path, verify=self.chain, timeout=60, **options
        )

    def api(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        response = self.call(method, f"/api/v1/{path}/", headers=headers, **options)
        assert response.ok, response.text
        return response

    def submit(self, page, **fields):
        fields["csrfmiddlewaretoken"] = self.browser.cookies["__Host-csrftoken"]
        path = page.url.removeprefix(self.url)
        return self.call("POST", path, data=fields, headers={"Origin": self.url})

    def turn(self, endpoint, **body):
        response = self.call("POST", self.link + endpoint, json={"id": str(uuid4()), **body})
        assert response.ok, response.text
        return response.json()

    def metrics(self, name):
        # By a name of the machine's own, as Prometheus would.
        headers = {"Authorization": f"Bearer {self.metrics_token}", "Host": name}
        address = f"http://127.0.0.1:{self.boxes[name].port}/metrics"
        text = requests.get(address, headers=headers, timeout=30).text
        return {
            (sample.name, *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
        }

    def stop(self, name):
        self.boxes[name].process.terminate()
        self.boxes[name].process.wait()

    def stored(self):
        folders = self.bucket.listdir("")[0]
        return {folder for folder in folders if any(self.bucket.listdir(folder))}


def test_a_recording_is_transcribed_played_and_exported_on_other_machines(site):
    sound = (needs.dataset("speech-an4") / "audio" / "cen8-fbbh-b.flac").read_bytes()
    held = {"participant": site.person, "started_at": "2025-03-03T10:00-05:00", "form": "A"}
    site.api("POST", "sessions/upload", data=held, files=[("files", ("18.flac", sound))])

    def transcribed():
        (recording,) = site.api("GET", "recordings").json()["results"]
        return recording["analysis"] and recording

    recording = servers.wait_for(transcribed, "the speech worker", seconds=400)
    assert "march" in recording["analysis"]["text"].lower()

    page = site.call("GET", "/dashboard/")
    page = site.submit(page, login=site.email, password=factories.PASSWORD)
    site.submit(page, code=authenticator_code(SECOND_FACTOR))
    player = f"/dashboard/recordings/{recording['id']}/"
    part = site.call("GET", player, headers={"Range": "bytes=1000-1999"})
    assert (part.status_code, part.content) == (206, sound[1000:2000])

    asked = {"format": "csv", "extras": ["audio"], "internal": True}
    export = f"exports/{site.api('POST', 'exports', json=asked).json()['id']}"
    servers.wait_for(lambda: site.api("GET", export).json()["status"] != "waiting", "the export")
    archive = zipfile.ZipFile(io.BytesIO(site.api("GET", f"{export}/download").content))
    assert [archive.read(name) for name in archive.namelist() if "/audio/" in name] == [sound]


def test_an_import_is_read_by_a_worker_that_never_saw_the_upload(site):
    files = {"files": ("roster.csv", "code\nP-2\n")}
    row = site.api("POST", "imports", data={"kind": "participants"}, files=files).json()
    site.api("POST", f"imports/{row['id']}/confirm")
    servers.wait_for(lambda: "P-2" in site.api("GET", "participants").text, "the import")


def test_a_tablet_hears_prompts_that_a_worker_voiced(site):
    site.view = site.turn("begin")
    path = f"{site.link}prompt/{site.view['turn']}"
    servers.wait_for(lambda: site.call("POST", path).status_code == 200, "the voice")
    prompt = site.call("POST", path)
    assert (prompt.content[:4], len(prompt.content) > 50_000) == (b"RIFF", True)


def test_onnx_runtime_keeps_no_telemetry_session(site):
    """By now the speech worker has found speech with it, and the quick worker has run Piper."""
    assert [name for name, box in site.boxes.items() if (box.folder / "tmp/.ses").exists()] == []


def test_metrics_are_private_and_add_up_over_processes(site):
    for _ in range(30):
        assert site.call("POST", "/alexa/", data="{}").status_code == 400  # it is not signed
    assert site.call("POST", "/alexa/", data=bytes(1_000_001)).status_code == 413
    for _ in range(5):
        assert site.metrics("alexa")["voxtrail_requests_total", "alexa", "4xx"] in (30, 31)
    figures = site.metrics("web")
    assert ("voxtrail_requests_total", "alexa", "4xx") not in figures
    roles = {"web": 4, "quick": 1, "speech": 1, "bulk": 1, "scheduler": 1}
    assert {role: figures["voxtrail_processes", role] for role in roles} == roles

    headers = {"Authorization": f"Bearer {site.metrics_token}"}
    assert site.call("GET", "/metrics", headers=headers).status_code == 404


def test_retention_runs_unasked_and_the_doctor_finds_no_fault(site):
    retention = "voxtrail_periodic_done_timestamp_seconds", "exchange.retention"
    servers.wait_for(lambda: retention in site.metrics("web"), "retention")
    report = site.operator.voxtrail("doctor", REQUESTS_CA_BUNDLE=site.chain)
    assert report.returncode == 0, report.stdout + report.stderr
    assert {"files", "mail", "models", "address", "schedule", "recordings"} <= set(
        re.findall(r"^ok +(\w+)", report.stdout, re.MULTILINE)
    )
    assert "Set log_min_error_statement = panic" in report.stdout  # this server has its defaults


def test_a_machine_that_would_keep_recordings_to_itself_does_not_start(site):
    refused = site.operator.voxtrail("run", "worker", "speech", VOXTRAIL_STORAGE_URL_FILE="")
    assert refused.returncode == 1
    assert "running with another secret key or file store" in refused.stderr


def test_an_interview_goes_on_while_redis_is_down(site):
    site.stop_redis()
    assert site.call("GET", "/healthz").json() == {"status": "ok"}
    after = site.turn("press", after=site.view["turn"], button="yes", sounds=[])
    assert after["turn"] > site.view["turn"]
    assert site.metrics("web")["voxtrail_turn_seconds_count", "browser"] == 1


def test_alexa_reaches_the_other_web_server_while_its_own_is_down(site):
    site.stop("alexa")
    assert site.call("POST", "/alexa/", data="{}").text.startswith("Refused")


def test_erasure_leaves_nothing_in_the_bucket_or_on_any_machine(site):
    assert {"recordings", "exports"} <= site.stored()
    site.api("POST", f"participants/{site.person}/erase", json={"code": site.code})
    assert site.stored() - {"standing"} == {"erasures", "prompts"}
    homes = [box.folder / "home" for box in site.boxes.values()]
    assert [path for home in homes for path in home.rglob("*") if path.is_file()] == []


def test_no_log_holds_a_token_a_name_or_a_word_that_was_said(site):
    secret = "s3cr3t" * 7
    paths = [f"/{start}/{secret}/" for start in ("go", "setup", "join", "nowhere")]
    paths += [f"/accounts/password/reset/key/1-{secret}/", f"/accounts/login/?next=/go/{secret}/"]
    for path in paths:
        for method in ("GET", "POST"):
            last = site.call(method, path, headers={"Referer": site.url + path})
    site.stop("web")
    assert site.call("GET", paths[0]).status_code in (502, 503)

    logs = {name: box.log for name, box in site.boxes.items()}
    logs["proxy"] = servers.wait_for(
        lambda: "http.log.error" in (log := site.proxy_log.read_text()) and log, "the error", 10
    )
    private = (secret, site.link.split("/")[2], site.token, site.email, NAME, "March", "only")
    assert [(name, word) for name, log in logs.items() for word in private if word in log] == []
    ours, proxy = (
        {line.get("request_id"): line for line in map(json.loads, logs[name].splitlines())}
        for name in ("web", "proxy")
    )
    known = last.headers["X-Request-ID"]
    assert (ours[known]["status"], proxy[known]["status"]) == (last.status_code,) * 2
    assert "/go/<str:secret>/press" in {line.get("route") for line in ours.values()}
