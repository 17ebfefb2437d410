"""Each database's own full-text index, over terms that we produce."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from kb.logs.terms import Ids
from kb.models.prepared import fetch
from kb.search.index.fulltext import postgresql, sqlite


class Statements(Protocol):
    AFTER_WRITE: Sequence[str]
    COMPACT: Sequence[str]
    POSTINGS: str


def statements(connection: BaseDatabaseWrapper) -> Statements:
    return postgresql if connection.vendor == "postgresql" else sqlite


def run(connection: BaseDatabaseWrapper, script: Sequence[str]) -> None:
    with connection.cursor() as cursor:
        for statement in script:
            cursor.execute(statement)


def spell(ids: Ids) -> str:
    """Terms as hexadecimal words, which no text parser can mangle."""
    return ids.tobytes().hex(" ", 4)


def unspell(terms: str) -> Ids:
    return np.frombuffer(bytes.fromhex(terms), np.uint32)


def postings(database: str, ids: Ids) -> list[tuple[int, str]]:
    """For each term that some bug holds: its place in `ids`, and those bugs' ids with commas between."""
    connection = connections[database]
    rows = fetch(connection, statements(connection).POSTINGS, [spell(ids)])
    return [(place, bugs) for place, bugs in rows if bugs]
