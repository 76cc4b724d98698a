"""A row for each method of each route in the URL map. A request that is refused stops the run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.files.base import File
from django.test import Client
from django.urls import reverse

from benchmarks.interfaces.asks import Ask, asks
from benchmarks.interfaces.site import Site
from benchmarks.interfaces.table import FLAT, LINEAR, Row, Work
from tests.support import factories
from tests.support.api import undone
from tests.support.routes import Route, fill, routes

# What has to read or write a row for everyone. All else is flat.
LINEAR_ROWS = {
    "a row for each event": "staff:download-audit",
    "a count over everyone's visits": """staff:worklist staff:study api:worklists api:tasks
        api:adherence""",
    "a look at everyone's code or variables": """api:imports-list.post api:imports-revise
        staff:remove-variable api:variables-detail.delete""",
    "everyone's results go with the model": "api:participants-erase exchange:erase.post",
    "a job for each person": """api:study-recompute api:models-activate api:models-deactivate
        api:references-list.post api:references-activate api:references-deactivate
        dashboard:activate dashboard:recompute dashboard:use_reference""",
}


def rows(site: Site) -> Iterator[Row]:
    client, planned = _signed_in(site), asks(site)
    linear = " ".join(LINEAR_ROWS.values()).split()
    for route in routes():
        name = route.name.replace("go/<str:secret>/", "").split("/")[0]
        for key in _keys(route, name, planned, client, site):
            method = key.split(".")[1]
            need = LINEAR if {name, key} & {*linear} else FLAT
            make = planned.pop(key, dict)
            prepared = partial(_prepared, site, client, route, method, make)
            title = " ".join([method.upper(), name, *key.split(".")[2:]])
            yield Row(title, need, site.people, "people", prepared)
    assert not planned, f"No route has these names: {list(planned)}"


def _keys(route: Route, name: str, planned: dict, client: Client, site: Site) -> list[str]:
    """Each method of the API's; a page's GET, or its POST if it takes none; and all in `asks`."""
    own = [key for key in planned if key.startswith(f"{name}.")]
    if actions := getattr(route.view, "actions", None):
        methods = sorted(actions.keys() - {"head"})
    elif f"{name}.get" in own:
        methods = []
    else:
        with undone():
            refused = client.get(_path(site, route, {})).status_code == 405
        methods = ["post" if refused else "get"]
    return list(dict.fromkeys([*(f"{name}.{method}" for method in methods), *own]))


def _path(site: Site, route: Route, given: dict[str, Any]) -> str:
    values = {"code": site.study.code, "secret": site.links["browser"], "seconds": 60}
    values |= dict.fromkeys(["number", "item", "turn_id", "uidb36", "path"], 1)
    values["key"] = "00000000-0000-0000-0000-000000000000"
    if before_id := re.search(r"(\w+)/(\(\?P|<int:)<?pk>", route.pattern):
        values["pk"] = site.ids[before_id[1]]
    return fill(route, values | given)


@contextmanager
def _prepared(site: Site, client: Client, route: Route, method: str, make: Any) -> Iterator[Work]:
    """Whatever it changes is rolled back, so each run finds the study as the last one did."""
    # A login is renewed once a minute, which the rollback would make every request pay for.
    client.get(reverse("account_login"))
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    with undone():
        ask = make()
        ask = ask if isinstance(ask, Ask) else Ask(ask)
        path, options = _path(site, route, ask.place) + ask.query, {"headers": ask.headers}
        if route.name.startswith("api:"):
            options["headers"] = {"Authorization": f"Bearer {site.token}"}
        is_form = isinstance(ask.body, dict) and (
            any(isinstance(value, File) for value in ask.body.values())
            or not re.match("api:|dashboard:dash|browser:go/", route.name)
        )
        if method != "get" and not is_form:
            options["content_type"] = "application/json"

        def request() -> None:
            response = getattr(client, method)(path, ask.body, **options)
            content, status = response.getvalue(), response.status_code
            # A form that comes back has been refused.
            sent_back = method == "post" and is_form and ask.body and status == 200
            sound = status == ask.status if ask.status else status < 400 and not sent_back
            assert sound, (
                f"{method} {route.name} needs an entry in `asks`: {status} {content[:400]}"
            )

        yield request
    client.cookies.load(cookies)


def _signed_in(site: Site) -> Client:
    client = Client()
    client.force_login(site.user)
    client.post(reverse("account_reauthenticate"), {"password": factories.PASSWORD})
    return client
