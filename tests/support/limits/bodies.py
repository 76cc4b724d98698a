"""Limits on what one request brings. Each attempt takes a `Site`."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode
from uuid import uuid4

from django.conf import settings
from gunicorn.config import LimitRequestLine

from tests.support.limits import Attempt, Limit, mb
from tests.support.limits.files import wav, zipped
from tests.support.limits.site import IN_CHUNKS, form
from voxtrail.accounts.limits import (
    MAX_BODY_BYTES,
    MAX_JSON_DEPTH,
    MAX_MODEL_BYTES,
    MAX_UPLOAD_BYTES,
)
from voxtrail.api.resources.sessions import MOST_ANSWERS
from voxtrail.exchange.reading.files import MAX_ARCHIVE_BYTES
from voxtrail.interviews.services import pieces, presses, recordings, turns, uploads
from voxtrail.staff.forms.studies import LARGEST_BATTERY
from voxtrail_analytics.archives import MAX_FILES
from voxtrail_dashboards.app import PREFIX
from voxtrail_skills.alexa import verifier
from voxtrail_skills.alexa.local import Echo
from voxtrail_skills.browser.views import door

JSON = {"Content-Type": "application/json"}
CALLBACK = f"{PREFIX}_dash-update-component"
IMPORTS = "/studies/{study}/imports/"
DEEP = b'{"output": %s%s}' % (b"[" * (MAX_JSON_DEPTH + 1), b"]" * (MAX_JSON_DEPTH + 1))
YESTERDAY = (datetime.now(UTC) - timedelta(days=1)).isoformat()


def on_page(name, path, size):
    """A page's limit leaves room for the form's fields."""
    past = size + MAX_BODY_BYTES + 1
    return Attempt(name, lambda site: site.page(path, past), 413, f"up to {mb(size)}")


def on_api(name, path, size):
    return Attempt(name, lambda site: site.api(path, size + 1), 413, f"over {mb(size)}")


def imported(site, contents, stating=None):
    fields = {"kind": "participants", "uploads": ("all.zip", zipped(contents, stating))}
    return site.page(IMPORTS, *form(fields))


def many_files(site):
    count = settings.DATA_UPLOAD_MAX_NUMBER_FILES + 1
    return site.page(IMPORTS, *form([("uploads", (f"{n}.cha", b"@")) for n in range(count)]))


def long_utterance(site):
    slots = {"answer": {"value": "a" * (turns.MAX_CHARACTERS + 1)}}
    body = Echo(None, site.authority).envelope("IntentRequest", intent={"slots": slots})
    return site.send("/alexa/", body, site.authority.sign(body))


def long_recording(site):
    file = ("07.wav", wav(recordings.MAX_SECONDS + 1))
    fields = {"participant": site.participant, "started_at": YESTERDAY, "files": file}
    return site.api("sessions/upload/", *form(fields))


def transcripts(site, texts):
    answers = [{"item": 1, "text": text} for text in texts]
    body = {"participant": site.participant, "started_at": YESTERDAY, "answers": answers}
    return site.api("sessions/", json.dumps(body).encode())


def behind(link, path, **fields):
    return lambda site: site.send(
        getattr(site, link) + path, json.dumps({"id": str(uuid4()), **fields}).encode()
    )


def one_more_recording(site):
    return behind("link", "press", after=site.turn, button=None, sounds=[str(uuid4())])(site)


def sound(site, body):
    return site.send(f"{site.link}sound/{site.sound}", body)


def piece(site, number, body):
    now = datetime.now(UTC).isoformat()
    label = {"session": site.recorded, "take": now, "end": now, "number": number}
    return site.send(f"{site.recorder_link}piece?{urlencode(label)}", body)


BODIES = [
    Limit(
        "An address, with its query",
        f"{LimitRequestLine.default:,} bytes",
        [Attempt("bytes", lambda s: s.send(f"{s.link}?{'a' * 4094}"), 414, "too large")],
    ),
    Limit(
        "A form or JSON body",
        mb(MAX_BODY_BYTES),
        [
            Attempt("sign-in", lambda s: s.send("/accounts/login/", 10**9), 413, "up to 1 MB"),
            Attempt("Dash", lambda s: s.page(CALLBACK, MAX_BODY_BYTES + 1), 413, "up to 1 MB"),
            on_api("API", "cohorts/", MAX_BODY_BYTES),
        ],
    ),
    Limit(
        "A body in chunks",
        "None is read",
        [
            Attempt("page", lambda s: s.page(IMPORTS, IN_CHUNKS), 411, "Content-Length"),
            Attempt("API", lambda s: s.api("imports/", IN_CHUNKS), 411, "Content-Length"),
            Attempt("link", lambda s: sound(s, IN_CHUNKS), 411, "Content-Length"),
            Attempt("Alexa", lambda s: s.send("/alexa/", IN_CHUNKS), 400, "Refused"),
        ],
    ),
    Limit(
        "An upload with no sign-in, token or link",
        "None is read",
        [
            Attempt("page", lambda s: s.send(IMPORTS.format(**vars(s)), 10**9), 302, "/login/"),
            Attempt("API", lambda s: s.send("/api/v1/imports/", 10**9), 401, "Send a token"),
            Attempt("link", lambda s: s.send("/go/wrong/piece", 10**9), 403, "does not work"),
        ],
    ),
    Limit(
        "JSON nesting",
        f"{MAX_JSON_DEPTH} levels",
        [
            Attempt("API", lambda s: s.api("cohorts/", DEEP), 400, "200 levels"),
            Attempt("Dash", lambda s: s.page(CALLBACK, b"[" * 900_000, JSON), 400, "Bad Request"),
            Attempt("link", lambda s: s.send(f"{s.link}begin", DEEP), 400, "not one that the page"),
            Attempt(
                "Alexa",
                lambda s: s.send("/alexa/", DEEP, s.authority.sign(DEEP)),
                400,
                "not an Alexa",
            ),
        ],
    ),
    Limit(
        "An Alexa request",
        f"{verifier.MAX_BODY_BYTES // 1024} KiB, {turns.MAX_CHARACTERS:,} characters of speech",
        [
            Attempt("bytes", lambda s: s.send("/alexa/", 10**9), 400, "too large"),
            Attempt("characters", long_utterance, 400, "not an Alexa request"),
        ],
    ),
    Limit(
        "An import or a session's files",
        f"{mb(MAX_UPLOAD_BYTES)} in {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files",
        [
            on_page("import", IMPORTS, MAX_UPLOAD_BYTES),
            on_page("session", "/participants/{participant}/upload/", MAX_UPLOAD_BYTES),
            on_api("import by API", "imports/", MAX_UPLOAD_BYTES),
            on_api("session by API", "sessions/upload/", MAX_UPLOAD_BYTES),
            Attempt("files", many_files, 400, f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files"),
        ],
    ),
    Limit(
        "A `.zip`, unpacked",
        f"{mb(MAX_ARCHIVE_BYTES)} in {MAX_FILES:,} files",
        [
            Attempt(
                "bytes", lambda s: imported(s, {"a.csv": ""}, MAX_ARCHIVE_BYTES + 1), 200, "20 GB"
            ),
            Attempt(
                "files",
                lambda s: imported(s, dict.fromkeys(map(str, range(MAX_FILES + 1)), "")),
                200,
                "100,000 files",
            ),
        ],
    ),
    Limit(
        "An uploaded model or battery",
        f"{mb(MAX_MODEL_BYTES)} or {mb(LARGEST_BATTERY)}",
        [
            on_page("model", "/dashboard/studies/{study}/models/import/", MAX_MODEL_BYTES),
            on_api("model by API", "models/upload/", MAX_MODEL_BYTES),
            on_page("battery", "/studies/{study}/settings/battery/", LARGEST_BATTERY),
        ],
    ),
    Limit(
        "A recording to keep",
        f"{mb(recordings.MAX_BYTES)}, {recordings.MAX_SECONDS // 60} minutes",
        [
            on_api("bytes", "recordings/", recordings.MAX_BYTES),
            Attempt("length", long_recording, 400, "30 minutes"),
        ],
    ),
    Limit(
        "A supplied session",
        f"{uploads.MAX_CHARACTERS:,} characters an answer; {MOST_ANSWERS} answers or files by API",
        [
            Attempt(
                "characters",
                lambda s: transcripts(s, ["a" * (uploads.MAX_CHARACTERS + 1)]),
                400,
                "20,000",
            ),
            Attempt(
                "answers", lambda s: transcripts(s, "a" * (MOST_ANSWERS + 1)), 400, "200 elements"
            ),
        ],
    ),
    Limit(
        "An answer in the browser",
        f"{mb(presses.MAX_ANSWER_BYTES)}, {presses.MAX_ANSWER_SECONDS // 60} minutes",
        [
            Attempt("bytes", lambda s: sound(s, presses.MAX_ANSWER_BYTES + 1), 413, "10,000,000"),
            Attempt(
                "length", lambda s: sound(s, wav(presses.MAX_ANSWER_SECONDS + 1)), 422, "5 minutes"
            ),
        ],
    ),
    Limit(
        "A session in the browser",
        f"{presses.MAX_TURNS} turns of {door.MAX_JSON_BYTES // 1000} kB, "
        f"{presses.MAX_RECORDINGS} recordings",
        [
            Attempt("turns", behind("long_link", "begin"), 422, "too long"),
            Attempt("bytes", behind("link", "press", pad="a" * door.MAX_JSON_BYTES), 413, "10,000"),
            Attempt("recordings", one_more_recording, 422, "too many recordings"),
        ],
    ),
    Limit(
        "A recorder's session",
        f"{pieces.MAX_PIECES:,} pieces of {pieces.MAX_PIECE_BYTES // 1000} kB",
        [
            Attempt("pieces", lambda s: piece(s, pieces.MAX_PIECES, b"a"), 422, "two hours"),
            Attempt("bytes", lambda s: piece(s, 0, pieces.MAX_PIECE_BYTES + 1), 413, "500,000"),
        ],
    ),
]
