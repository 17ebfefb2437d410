"""Takes a leaked secret out of every table, the index and the database's own files."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from django.db import models, transaction
from django.db.models.functions import Cast
from django.db.models.lookups import Contains
from pydantic import ValidationError

from kb.batches import batched
from kb.records import Record
from kb.writing.history import Author
from kb.writing.leaks import LONGEST_SECRET, PURGE_MARKER, SHORTEST_SECRET, Leak
from kb.writing.purged import remember
from kb.writing.rows import writing
from kb.writing.stored_text import (
    ROWS_AT_ONCE,
    Table,
    TextRow,
    refresh_derived,
    replace_columns,
    rewritten,
    text_columns,
)
from kb.writing.vacuum import erase_old_rows

_NO_SECRET = "That text is part of how records are stored, so nothing was purged."


class PurgeError(ValueError):
    """The message says why, and never holds the secret."""


def count_copies(secret: str) -> dict[str, int]:
    """How many rows hold the secret, by the name of their kind."""
    return _counted(_keys(_copies(Leak(_spellings(secret)))))


def purge(secret: str, author: Author) -> dict[str, int]:
    """Replace the secret wherever it is stored, and whenever it arrives again. Returns `count_copies`."""
    spellings = _spellings(secret)
    leak = Leak(spellings)
    with writing():
        rows = _keys(_rewrite(copy, leak) for copy in _copies(leak))
        try:
            refresh_derived(rows)
        except (ValidationError, KeyError):
            raise PurgeError(_NO_SECRET) from None
        remember(spellings, author.name)
        transaction.on_commit(_erase_freed_space)
    return _counted(rows)


def _spellings(secret: str) -> list[str]:
    """The secret as logs and addresses write it."""
    # A link keeps its scheme, or it would no longer be one.
    secret = re.sub(r"(?i)^https?://", "", secret.strip().replace("\r\n", "\n"))
    if not SHORTEST_SECRET <= len(secret) <= LONGEST_SECRET:
        raise PurgeError(
            f"Give {SHORTEST_SECRET} to {LONGEST_SECRET:,} characters. "
            "For a shorter secret, include the text beside it."
        )
    if secret in PURGE_MARKER + json.dumps(Record.model_json_schema()):
        raise PurgeError(_NO_SECRET)
    on_one_line = " ".join(secret.split())  # As in a title.
    encoded = [secret.replace("\n", "\r\n"), json.dumps(secret)[1:-1], quote(secret, safe="")]
    return [each for each in dict.fromkeys([secret, on_one_line, *encoded]) if len(each) >= SHORTEST_SECRET]


def _copies(leak: Leak) -> Iterator[TextRow]:
    """Whole copies show what precedes the secret, and by that the second pass knows the cut ones."""

    def note(text: str) -> str:
        leak.note(text)
        return text

    suspects = {table: _suspects(table, names, leak) for table, names in text_columns().items()}
    for row in _rows(suspects):
        rewritten(row.columns, note)
    yield from (row for row in _rows(suspects) if rewritten(row.columns, leak.removed_from) != row.columns)


def _suspects(table: Table, names: Sequence[str], leak: Leak) -> list[Any]:
    tests = [Contains(Cast(name, models.TextField()), needle) for name in names for needle in leak.needles]
    return list(
        table._base_manager.filter(models.Q(*tests, _connector=models.Q.OR)).values_list("pk", flat=True)
    )


def _rows(keys: dict[Table, list[Any]]) -> Iterator[TextRow]:
    for table, names in text_columns().items():
        for some in batched(keys[table], ROWS_AT_ONCE):
            for row in table._base_manager.filter(pk__in=some).values("pk", *names):
                yield TextRow(table, row.pop("pk"), row)


def _rewrite(copy: TextRow, leak: Leak) -> TextRow:
    replace_columns(copy, rewritten(copy.columns, leak.removed_from), PURGE_MARKER)
    return copy


def _keys(copies: Iterator[TextRow]) -> dict[Table, list[Any]]:
    keys: dict[Table, list[Any]] = {}
    for copy in copies:
        keys.setdefault(copy.table, []).append(copy.pk)
    return keys


def _counted(rows: dict[Table, list[Any]]) -> dict[str, int]:
    return {str(table._meta.verbose_name_plural): len(keys) for table, keys in rows.items()}


def _erase_freed_space() -> None:
    if not erase_old_rows(text_columns()):
        raise PurgeError(
            "The secret is out of every record, but a long transaction keeps old copies in the database's "
            "files. Purge it again when that has ended."
        )
