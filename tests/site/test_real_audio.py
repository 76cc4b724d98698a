"""Human recordings go in through the API, and a real worker's findings come back."""

import numpy as np
import pytest
import requests
from playwright.sync_api import expect
from safetensors.numpy import load

from tests.support import needs, servers
from tests.support.installation import installation
from voxtrail_analytics.battery.scoring.numbers import spoken_digits

pytestmark = [pytest.mark.browser, pytest.mark.models]

DATE, DIGITS = "cen8-fbbh-b.flac", "cen6-fbbh-b.flac"  # March third 1928; one five oh four four


def test_an4_recordings_come_back_as_transcripts_and_features(tmp_path, page):
    audio = needs.dataset("speech-an4") / "audio"
    with installation(tmp_path) as site, requests.Session() as http:
        http.headers["Authorization"] = f"Bearer {site.token}"

        def call(method, path, **options):
            response = http.request(method, f"{site.url}/api/v1/{path}/", timeout=60, **options)
            assert response.ok, response.text
            return response

        def rows(path, **query):
            return call("GET", path, params=query).json()["results"]

        held = {
            "participant": site.participant,
            "started_at": "2025-03-03T10:00-05:00",
            "form": "A",
        }
        files = [("files", ("01.flac", (audio / DATE).read_bytes()))]
        session = call("POST", "sessions/upload", data=held, files=files).json()["id"]
        late = {"file": (audio / DIGITS).read_bytes()}
        call("POST", "recordings", data={"session": session, "item": 7}, files=late)

        def scored():
            scores = [answer["score"] for answer in rows("answers", session=session)]
            return all(score and score["text"] for score in scores) and scores

        scores = servers.wait_for(scored, "the speech worker", seconds=400)
        date, digits = recordings = rows("recordings", session=session)
        assert "march" in date["analysis"]["text"].lower()
        assert spoken_digits(digits["analysis"]["text"]) == "15044"
        for recording, score in zip(recordings, scores, strict=True):
            analysis = recording["analysis"]
            assert score["text"] == analysis["text"]
            assert 0 < analysis["words"][-1]["end"] <= recording["seconds"] + 0.1
            assert len(analysis["features"]["egemaps"]) == 88
            assert analysis["features"]["timing"]["speech_rate"] > 0
            vectors = load(call("GET", f"recordings/{recording['id']}/vectors").content)
            assert vectors["compare"].shape == (6373,)
            assert np.isfinite(vectors["speech_embedding"]).all()

        site.log_in(page)
        page.goto(f"{site.url}/dashboard/participants/{site.participant}/answers/")
        expect(page.locator("#item-1")).to_contain_text("March", ignore_case=True)
        page.goto(f"{site.url}/dashboard/sessions/{session}/items/1/")
        expect(page.locator("main")).to_contain_text("eGeMAPS")
        expect(page.locator("audio")).to_have_count(1)
        page.close()  # before the server goes: it polls for pending work
