"""`voxtrail serve` and `voxtrail demo`, run as a user runs them."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from tests.support import servers
from tests.support.installation import environment, log_in, ready
from voxtrail_skills.alexa.local import SKILL_ID, Echo, LocalAuthority

VOXTRAIL = Path(sys.executable).with_name("voxtrail")


def rows(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchall()


def test_serve_starts_an_empty_real_installation(tmp_path):
    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"
    # A stray variable must not bring in the demo's URL map, whose skill trusts local roots.
    env = environment(tmp_path, ALEXA_SKILL_ID=SKILL_ID)
    env["DJANGO_SETTINGS_MODULE"] = "voxtrail_site.demo.settings"
    command = [VOXTRAIL, "serve", "--port", str(port)]
    with servers.running(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        link = next(line.strip() for line in process.stdout if "/setup/" in line)
        servers.wait_for(lambda: ready(url), "the web server")
        assert "password" in requests.get(link, timeout=30).text
        missing = requests.get(f"{url}/play/", timeout=30)
        assert (missing.status_code, "DEBUG" in missing.text) == (404, False)

        # It names no certificate, so that nothing is fetched from Amazon.
        authority = LocalAuthority.kept_in(tmp_path / "alexa-authority.pem")
        body = Echo(print, authority).envelope("LaunchRequest")
        assert requests.post(f"{url}/alexa/", body, timeout=30).status_code == 400

        busy = subprocess.run(command, env=env, capture_output=True, text=True)
        assert busy.returncode == 1
        assert busy.stderr == f"Error: Cannot listen on 127.0.0.1:{port}: Address already in use.\n"
    assert not servers.listening(port)
    assert rows(tmp_path / "voxtrail.sqlite3", "select * from studies_study") == []
    key = tmp_path / "secret-key"
    assert (len(key.read_text()) >= 50, key.stat().st_mode & 0o077) == (True, 0)


@pytest.mark.browser
def test_the_demo_is_built_once_and_a_visitor_s_session_arrives(tmp_path, page):
    real = tmp_path / "real.sqlite3"
    env = environment(tmp_path, DATABASE_URL=f"sqlite:///{real}")
    built = subprocess.run(
        [VOXTRAIL, "demo", "--no-serve"], env=env, capture_output=True, text=True, check=True
    )
    logins = dict(re.findall(r"(\S+@\S+) +(\S+)", built.stdout))
    assert len(set(logins.values())) == 6
    database = tmp_path / "demo" / "voxtrail.sqlite3"
    sessions = rows(database, "select id, started_at from interviews_session")
    assert rows(database, "select count(*) from studies_participant") == [(35,)]
    assert 235 <= len(sessions) <= 245
    assert rows(database, "select active from results_modelversion") == [(1,)]
    # Minutes of background speech work have tests of their own.
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("update jobs_job set due_at = '2999-01-01' where queue = 'speech'")

    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"
    with servers.running([VOXTRAIL, "demo", "--port", str(port)], env=env):
        servers.wait_for(lambda: ready(url), "the demo")
        assert rows(database, "select id, started_at from interviews_session") == sessions
        log_in(page, url, "clinician@demo.example", logins["clinician@demo.example"])
        page.goto(f"{url}/play/")
        page.get_by_role("button", name="Open the skill").click()
        for _ in range(20):
            if "today's date" in page.locator(".notice").last.inner_text():
                break
            page.get_by_role("button", name="Say it").click()
        page.get_by_label("You say").fill("I think it is <b>nineteen fifty</b>")
        page.get_by_role("button", name="Say it").click()
        expect(page.get_by_role("log")).to_contain_text("<b>nineteen fifty</b>")
        page.get_by_role("button", name="Let the simulator finish").click(timeout=120_000)
        page.get_by_role("link", name="See it on the dashboard").click()
        expect(page.locator(".js-plotly-plot").first).to_be_visible(timeout=60_000)

        query = f"select probability from results_result where session_id > {max(sessions)[0]}"
        ((probability,), *_) = servers.wait_for(lambda: rows(database, query), "the estimate")
        assert 0 < probability < 1
        page.close()  # before the server goes: it polls for pending work
    assert {path.name for path in tmp_path.iterdir()} == {"demo"}


def test_help_imports_nothing_heavy():
    script = """
import sys
from voxtrail_site.cli import main
main(["--help"], standalone_mode=False)
print(sorted({"torch", "pandas", "sklearn", "django", "numpy"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("[]\n"), done.stderr


def test_the_web_process_never_imports_torch(tmp_path):
    script = "import sys, voxtrail_site.wsgi; print('torch' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment(tmp_path), capture_output=True, text=True
    )
    assert done.stdout == "False\n", done.stderr
