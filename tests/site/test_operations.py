"""Probes, metrics, the doctor's checks and the settings that stop a start."""

import socket
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from tests.support import factories
from tests.support.backups import refused
from tests.support.exchange import wav
from tests.support.interviews import add_sound
from tests.support.staff import enrolled, held, mail_server_down, signed_in, url
from voxtrail.exchange import scratch
from voxtrail.jobs import runner
from voxtrail.jobs.models import Heartbeat, Job
from voxtrail.jobs.registry import HANDLERS
from voxtrail.staff.views.work import KINDS
from voxtrail_analytics.errors import InputError
from voxtrail_site import production
from voxtrail_site.doctor import Level, services, work
from voxtrail_site.environment import address, variable

TOKEN = "t" * 32


def ago(**span):
    return timezone.now() - timedelta(**span)


@pytest.fixture
def trouble(db):
    """An installation whose workers have stopped, but for a quick one."""
    Heartbeat.objects.create(process="a:1", role="quick", fingerprint="other")
    Heartbeat.objects.create(process="a:2", role="speech", seen_at=ago(minutes=2))
    speech = {"kind": "results.analyse", "queue": "speech"}
    Job.objects.create(**speech, due_at=ago(hours=7))
    Job.objects.create(**speech, subject=1, attempts=13, failed=True)
    mail = {"kind": "staff.notify", "queue": "quick", "error": "SMTPDataError"}
    Job.objects.create(**mail, attempts=1, due_at=ago(minutes=-5))
    Job.objects.create(kind="exchange.retention", queue="bulk", done_at=ago(days=2))


def scrape(client, token=TOKEN):
    return client.get("/metrics", headers={"Authorization": f"Bearer {token}"})


def test_metrics_take_the_token_and_with_none_set_there_are_none(client, settings):
    assert scrape(client, "").status_code == 404
    settings.METRICS_TOKEN = TOKEN
    assert scrape(client, TOKEN[1:]).status_code == client.get("/metrics").status_code == 404


def test_metrics_show_what_waits_what_fails_and_who_is_alive(trouble, client, settings):
    settings.METRICS_TOKEN = TOKEN
    lines = (line.rsplit(" ", 1) for line in scrape(client).text.splitlines() if line[0] != "#")
    figures = {name.removeprefix("voxtrail_"): float(value) for name, value in lines}
    expected = {
        'jobs_waiting{queue="speech"}': 1,
        'jobs_waiting{queue="quick"}': 0,
        'jobs_oldest_wait_seconds{queue="speech"}': pytest.approx(7 * 3600, rel=0.05),
        'jobs_failed{kind="results.analyse"}': 1,
        'jobs_retrying{kind="results.analyse"}': 0,
        'jobs_retrying{kind="staff.notify"}': 1,
        'processes{role="quick"}': 1,
        'processes{role="speech"}': 0,
    }
    assert {name: figures[name] for name in expected} == expected


def test_without_its_database_a_process_is_alive_and_not_ready(db, client, settings):
    def gone(*_):
        raise OperationalError

    settings.METRICS_TOKEN = TOKEN
    with connection.execute_wrapper(gone):
        statuses = [client.get(p, HTTP_HOST="10.0.0.7").status_code for p in ("/livez", "/healthz")]
        assert statuses == [200, 503]
        assert "\nvoxtrail_database_up 0.0\n" in scrape(client).text


def test_the_page_has_words_for_every_kind_of_job():
    assert HANDLERS.keys() - {"demo.voice"} == KINDS.keys()


def test_the_page_shows_failing_work_and_retries_one_kind(trouble, study):
    user = factories.member(study, factories.Role.MANAGER)
    user.is_administrator = True
    user.save()
    client = signed_in(user)
    assert "2 jobs are failing" in client.get(url("administration")).text
    page = client.get(url("work")).text
    for words in ("Mailing an alert", "SMTPDataError", "The worker stopped", "Set aside", "Late"):
        assert words in page

    client.post(f"{url('retry-jobs')}?kind=results.analyse")
    assert (runner.due("speech").count(), runner.due("quick").count()) == (2, 0)
    client.post(url("retry-jobs"))
    assert runner.due("quick").count() == 1


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (work.processes, "Not running: web, bulk, speech, scheduler."),
        (work.processes, "a:1 is running with another secret key"),
        (work.queues, "start another speech worker"),
        (work.failures, "Set aside: 1 results.analyse (its worker stopped)"),
        (work.schedule, "exchange.retention last succeeded 2"),
    ],
)
def test_the_doctor_names_each_trouble(trouble, check, words):
    assert any(words in text for level, text in check() if level == Level.FAIL)


def test_the_doctor_notices_a_store_that_has_lost_its_recordings(study, settings, tmp_path):
    add_sound(held(enrolled(study)).answers.get(item=18), wav(1))
    assert next(work.recordings()).level == Level.OK
    settings.MEDIA_ROOT = tmp_path / "not mounted"
    assert "1 of the 1 oldest and newest are not in the store" in next(work.recordings()).text
    settings.MEDIA_ROOT.write_text("")
    assert "No recording can be kept" in next(services.file_store()).text


def test_the_doctor_notices_a_mail_server_or_a_site_that_is_down(settings):
    with mail_server_down(settings), socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        settings.SITE_URL = f"http://127.0.0.1:{ours.getsockname()[1]}"
        assert "Check VOXTRAIL_EMAIL_URL" in next(services.mail_server()).text
        assert "does not answer from here" in next(services.public_address()).text


def test_no_command_opens_a_later_release_s_database(db):
    MigrationRecorder(connection).record_applied("studies", "9999_later")
    assert "from a later version" in refused("migrate")


def test_scratch_that_a_killed_worker_left_is_cleared_and_a_live_one_s_is_not(settings, tmp_path):
    settings.HOME = tmp_path
    with scratch.folder(1) as live:
        (left := live.with_name("1-left")).mkdir()
        (left / "07.wav").touch()
        scratch.clear_abandoned()
        assert list(live.parent.iterdir()) == [live]
    assert not live.exists()


SAFE = {
    "SITE_URL": "https://voxtrail.example.edu",
    "METRICS_TOKEN": "",
    "DATABASES": {"default": {"ENGINE": "django.db.backends.postgresql", "HOST": "postgres"}},
    "CELERY_BROKER_URL": "redis://redis/0",
    "EMAIL_BACKEND": "django.core.mail.backends.smtp.EmailBackend",
    "EMAIL_HOST": "mail.example.edu",
    "EMAIL_USE_TLS": True,
    "EMAIL_USE_SSL": False,
}
FAR = {"ENGINE": "django.db.backends.postgresql", "HOST": "db.example.edu"}


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("SITE_URL", "http://voxtrail.example.edu", "VOXTRAIL_URL"),
        ("SITE_URL", "https://example.edu/voxtrail", "with no path"),
        ("VOXTRAIL_SECRET_KEY", "", "VOXTRAIL_SECRET_KEY"),
        ("VOXTRAIL_SECRET_KEY", "changeme" * 8, "VOXTRAIL_SECRET_KEY"),
        ("METRICS_TOKEN", "metrics", "VOXTRAIL_METRICS_TOKEN"),
        ("DATABASES", {"default": {"ENGINE": "django.db.backends.sqlite3"}}, "postgresql://"),
        ("DATABASES", {"default": FAR}, "sslmode"),
        ("DATABASES", {"default": FAR | {"OPTIONS": {"sslmode": "prefer"}}}, "sslmode"),
        ("CELERY_BROKER_URL", "sqla+sqlite:///broker", "VOXTRAIL_BROKER_URL"),
        ("EMAIL_BACKEND", "django.core.mail.backends.console.EmailBackend", "call for help"),
        ("EMAIL_USE_TLS", False, "smtp+tls"),
        ("VOXTRAIL_STORAGE_URL", "http://k:s@s3.example.edu/b", "Use https"),
        ("VOXTRAIL_STORAGE_URI", "https://k:s@s3.example.edu/b", "mean VOXTRAIL_STORAGE_URL?"),
    ],
)
def test_each_unsafe_setting_is_refused_by_name(monkeypatch, name, value, words):
    """Only the rules are run, so nothing is sent to any of these addresses."""
    monkeypatch.setattr(production, "settings", type("Settings", (), SAFE))
    monkeypatch.setenv("VOXTRAIL_SECRET_KEY", "0123456789abcdef" * 4)
    production.refuse_unsafe_settings()
    if name in SAFE:
        setattr(production.settings, name, value)
    else:
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError) as refusal:
        production.refuse_unsafe_settings()
    _, reason = str(refusal.value).splitlines()
    assert words in reason


def test_a_secret_comes_from_a_file_without_its_last_newline(monkeypatch, tmp_path):
    monkeypatch.setenv("VOXTRAIL_SECRET_KEY_FILE", str(tmp_path / "key"))
    with pytest.raises(InputError, match=r"VOXTRAIL_SECRET_KEY_FILE: .*No such file"):
        variable("SECRET_KEY")
    (tmp_path / "key").write_bytes(b"word\r\n")
    assert variable("SECRET_KEY") == "word"


@pytest.mark.parametrize(
    "url", ["db/x", "postgre://db/x", "redis://u:pa/ss@db", "redis://u:1#2@db"]
)
def test_a_mistyped_address_is_refused_without_its_password(monkeypatch, url):
    monkeypatch.setenv("VOXTRAIL_BROKER_URL", url)
    with pytest.raises(InputError, match=r"^VOXTRAIL_BROKER_URL must look like redis://user:pass"):
        address("BROKER_URL", "", ["redis"])
