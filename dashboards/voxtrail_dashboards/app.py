"""The Dash app, and how it sits inside Django.

Django routes, gates and frames every page, and sends the panel's first layout along with it. So
Dash's own layout is empty, and the only data that it serves comes from the panels' callbacks.
"""

from functools import cache
from importlib.metadata import version
from typing import Any

import flask
from dash import ALL, ClientsideFunction, Dash, Input, html
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from pydantic_core import from_json
from werkzeug.test import EnvironBuilder
from werkzeug.wrappers import Response

# With the versions in their address, a browser can keep every bundle and its compiled code.
ROUTE = f"dash/{version('dash')}-{version('plotly')}/"
PREFIX = f"/dashboard/{ROUTE}"
_REQUEST = "voxtrail.request"


class EmbeddedDash(Dash):
    def interpolate_index(self, **parts: str) -> str:
        """A fragment, not a document. A file starts the renderer, as inline scripts are barred."""
        start = format_html('<script id="_dash-renderer" src="{}">', static("dashboard/panel.js"))
        scripts = f"{parts['scripts']}{start}</script>".replace("<script ", "<script defer ")
        return parts["app_entry"] + parts["config"] + scripts


app = EmbeddedDash(
    __name__,
    url_base_pathname=PREFIX,
    # Left to itself, Dash would ask for Plotly only once a graph had mounted.
    external_scripts=[f"{PREFIX}_dash-component-suites/plotly/package_data/plotly.min.js"],
    include_assets_files=False,
    include_pages_meta=False,
    suppress_callback_exceptions=True,
    update_title=None,
    use_async=False,
    shared_storage=None,
    enable_mcp=False,
    add_log_handler=False,
    csrf_token_name=settings.CSRF_COOKIE_NAME,
)
app.server.config.update(SECRET_KEY=settings.SECRET_KEY, PROPAGATE_EXCEPTIONS=True)
app.layout = html.Div()
app.clientside_callback(
    ClientsideFunction("voxtrail", "follow"),
    Input({"chart": ALL}, "clickData"),
    prevent_initial_call=True,
)


@app.server.before_request
def _only_known_callbacks() -> None:
    """Dash would answer any other with a server error, as to a tab left open over an upgrade."""
    if flask.request.method == "POST":
        try:
            body = from_json(flask.request.get_data())  # which, unlike Flask's, limits nesting
        except ValueError:
            flask.abort(400)
        output = str(body.get("output")) if isinstance(body, dict) else ""
        if "callback" not in app.callback_map.get(output, {}):
            flask.abort(400)


@app.server.errorhandler(Http404)
def _not_found(error: Http404) -> tuple[str, int]:
    return "", 404


@app.server.errorhandler(PermissionDenied)
def _forbidden(error: PermissionDenied) -> tuple[str, int]:
    return "", 403


def current_request() -> HttpRequest:
    """The Django request behind a callback. Without one this raises, so a callback fails closed."""
    return flask.request.environ[_REQUEST]


@login_not_required
def serve(request: HttpRequest, path: str) -> HttpResponse:
    """Hands Dash a request from a signed-in user that has been through Django's CSRF check."""
    # Not the usual redirect: Dash would follow it, and wait for ever on the login page's HTML.
    if not request.user.is_authenticated:
        return HttpResponse(status=403)
    answer = _call(
        path,
        method=request.method,
        data=request.body,
        content_type=request.content_type,
        environ_overrides={_REQUEST: request},
    )
    response = HttpResponse(answer.get_data(), answer.content_type, answer.status_code)
    bundle = path.startswith("_dash-component-suites/") and answer.status_code == 200
    response["Cache-Control"] = "private, max-age=31536000, immutable" if bundle else "no-store"
    return response


@cache
def mount() -> SafeString:
    """Dash's root element, settings and scripts. They are the same for every page and user."""
    return mark_safe(_call("").get_data(as_text=True))


def _call(path: str, **request: Any) -> Response:
    return Response.from_app(app.server, EnvironBuilder(PREFIX + path, **request).get_environ())
