"""The addresses of the pages that an answer links to. The URLconf takes its routes from here.

`reverse` would import every view and the whole API, which takes a command longer than its own work.
"""

from collections.abc import Mapping
from urllib.parse import urlencode

from django.urls import get_script_prefix

BUG_ROUTE = "bugs/<int:pk>/"
RUN_ROUTE = "ci/runs/<int:pk>/"
UPGRADE_ROUTE = "upgrade/"


def bug_path(pk: int) -> str:
    return _path_of(BUG_ROUTE, pk)


def run_path(pk: int) -> str:
    return _path_of(RUN_ROUTE, pk)


def upgrade_path(query: Mapping[str, str]) -> str:
    return f"{get_script_prefix()}{UPGRADE_ROUTE}?{urlencode(query)}"


def _path_of(route: str, pk: int) -> str:
    return get_script_prefix() + route.replace("<int:pk>", str(pk))
