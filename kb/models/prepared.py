"""Queries whose SQL is built once. The ORM takes several times as long to build a small one as to run it."""

import json
from collections.abc import Callable, Collection
from typing import Any

from django.db import connections, router
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from kb.models.visibility import Viewer, sees_restricted

_IDS_IN_JSON = {
    "sqlite": "SELECT value FROM json_each(%s)",
    "postgresql": "SELECT unnest(translate(%s, '[]', '{}')::bigint[])",
}
_PLACEHOLDER = "the ids"


def listed(ids: Collection[int]) -> RawSQL:
    """Any number of ids as one parameter of an `in` lookup. The ORM would prepare them one by one."""
    return _subquery(json.dumps(list(ids)))


def _subquery(parameter: str) -> RawSQL:
    return RawSQL(_IDS_IN_JSON[connections["default"].vendor], [parameter])


class PreparedQuery:
    """Decorates a function that makes a `values_list` from a subquery of ids and a viewer.

    The SQL is kept once for insiders and once for the public, so nothing else may shape it: neither the time
    nor who the viewer is.
    """

    def __init__(self, build: Callable[[RawSQL, Viewer], QuerySet[Any, Any]]) -> None:
        self._build = build
        self._statements: dict[bool, tuple[Any, str, tuple[Any, ...]]] = {}

    def __call__(self, ids: Collection[int], viewer: Viewer) -> list[Any]:
        """The rows as the driver gives them: JSON is still text, and on SQLite so is a date."""
        if not ids:
            return []
        if (is_insider := sees_restricted(viewer)) not in self._statements:
            rows = self._build(_subquery(_PLACEHOLDER), viewer)
            self._statements[is_insider] = rows.model, *rows.query.sql_with_params()
        model, statement, parameters = self._statements[is_insider]
        in_json = json.dumps(list(ids))
        with connections[router.db_for_read(model)].cursor() as cursor:
            cursor.execute(statement, [in_json if each == _PLACEHOLDER else each for each in parameters])
            return list(cursor.fetchall())
