"""Every route in the URL map."""

import re
from typing import NamedTuple

from django.urls import URLResolver, get_resolver


class Route(NamedTuple):
    name: str
    pattern: str
    view: object


def walk(patterns, prefix="", namespace=""):
    for each in patterns:
        pattern = prefix + str(each.pattern)
        if isinstance(each, URLResolver):
            inner = f"{each.namespace}:" if each.namespace else namespace
            yield from walk(each.url_patterns, pattern, inner)
        else:
            yield Route(namespace + (each.name or pattern), pattern, each.callback)


def routes():
    return list(walk(get_resolver().url_patterns))


def fill(route, samples):
    """Its path, with these for its parameters."""
    parameter = r"\(\?P<(\w+)>(?:[^()]|\([^()]*\))*\)|<\w+:(\w+)>"
    path = re.sub(parameter, lambda match: str(samples[match[1] or match[2]]), route.pattern)
    return "/" + re.sub(r"[$^]", "", path)
