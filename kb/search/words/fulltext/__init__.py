"""Each database's own full-text index, over the labels of kb.search.words.postings."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from django.db import connection, connections, router
from django.db.backends.base.base import BaseDatabaseWrapper
from pydantic_core import to_json

from kb.models.prepared import fetch
from kb.models.words import WordEntry
from kb.search.words.fulltext import postgresql, sqlite
from kb.search.words.postings import Keys


class Dialect(Protocol):
    """The SQL that a database's module provides. Each statement is for the function below of a like name."""

    QUOTE: str
    AND: str
    OR: str
    COUNTS: str
    POSTINGS: str
    NEWEST: str
    NEWEST_SINCE: str
    ADD_COUNTS: str
    AFTER_WRITE: Sequence[str]
    COMPACT: Sequence[str]


def dialect(database: BaseDatabaseWrapper) -> Dialect:
    return postgresql if database.vendor == "postgresql" else sqlite


def keys_by_label(labels: Sequence[str], last_key: int) -> list[Keys]:
    """For each label, the keys up to `last_key` of the bugs that have it."""
    sql = dialect(_reader())
    wanted = json.dumps([_expression([[label]], sql) for label in labels])
    return [_keys(text) for (text,) in _read(sql.POSTINGS, {"wanted": wanted, "last": last_key})]


def newest_keys(groups: Sequence[Sequence[str]], first_key: int, last_key: int, most: int) -> Keys:
    """The highest keys in this range among the bugs that have one label of each group."""
    sql = dialect(_reader())
    bounds = {"first": first_key, "last": last_key, "most": most}
    statement = sql.NEWEST_SINCE if first_key else sql.NEWEST
    ((text,),) = _read(statement, {"wanted": _expression(groups, sql), **bounds})
    return _keys(text)


def counts_of(terms: Collection[str]) -> dict[str, list[int]]:
    """For each of these terms that some bug holds, how many do so at each prominence."""
    rows = _read(dialect(_reader()).COUNTS, [json.dumps(list(terms))])
    return {term: counts for term, *counts in rows}


def add_counts(changes_by_label: Mapping[str, int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(dialect(connection).ADD_COUNTS, [to_json(changes_by_label).decode()])


def run(script: Sequence[str]) -> None:
    with connection.cursor() as cursor:
        for statement in script:
            cursor.execute(statement)


def _expression(groups: Sequence[Sequence[str]], sql: Dialect) -> str:
    """A full-text query for one label of each group. A label holds no quote or backslash to escape."""
    choices = (sql.OR.join(f"{sql.QUOTE}{label}{sql.QUOTE}" for label in group) for group in groups)
    return sql.AND.join(f"({choice})" for choice in choices)


def _keys(text: str | None) -> Keys:
    return np.fromstring(text or "", np.int64, sep=",")


def _reader() -> BaseDatabaseWrapper:
    return connections[router.db_for_read(WordEntry)]


def _read(statement: str, parameters: Any) -> list[Any]:
    return fetch(_reader(), statement, parameters)
