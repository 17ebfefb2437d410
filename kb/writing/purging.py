"""Takes a leaked secret out of every table, the index and the database's own files."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.db import IntegrityError, models, transaction
from django.db.models.functions import Cast
from django.db.models.lookups import Contains
from pydantic import ValidationError

from kb.batches import batched
from kb.models import Bug, Change, User
from kb.models.history import PurgedSecret
from kb.models.search import SearchEntry
from kb.models.signals import secret_purged
from kb.models.words import WordCount, WordEntry
from kb.records import Record
from kb.writing import derived
from kb.writing.history import Author, FieldChange
from kb.writing.leaks import LONGEST, MARKER, SHORTEST, Leak
from kb.writing.parts import records_of
from kb.writing.purged import remember
from kb.writing.rows import writing
from kb.writing.vacuum import erase_old_rows

_ROWS_AT_ONCE = 50  # One may hold a whole log.
_NO_SECRET = "That text is part of how records are stored, so nothing was purged."
_SPARED = (User, PurgedSecret, SearchEntry, WordEntry, WordCount)
Table = type[models.Model]


class PurgeError(ValueError):
    """The message says why, and never holds the secret."""


class Copy(NamedTuple):
    table: Table
    pk: Any
    columns: dict[str, Any]


def count_copies(secret: str) -> dict[str, int]:
    """How many rows hold the secret, by the name of their kind."""
    return _counted(_keys(_copies(Leak(_spellings(secret)))))


def purge(secret: str, author: Author) -> dict[str, int]:
    """Replace the secret wherever it is stored, and whenever it arrives again. Returns `count_copies`."""
    spellings = _spellings(secret)
    leak = Leak(spellings)
    with writing():
        rows = _keys(_rewrite(copy, leak) for copy in _copies(leak))
        _refresh(rows)
        remember(spellings, author.name)
        secret_purged.send(PurgedSecret, rows=rows)
        transaction.on_commit(_erase_freed_space)
    return _counted(rows)


def _spellings(secret: str) -> list[str]:
    """The secret as logs and addresses write it."""
    # A link keeps its scheme, or it would no longer be one.
    secret = re.sub(r"(?i)^https?://", "", secret.strip().replace("\r\n", "\n"))
    if not SHORTEST <= len(secret) <= LONGEST:
        raise PurgeError(
            f"Give {SHORTEST} to {LONGEST:,} characters. For a shorter secret, include the text beside it."
        )
    if secret in MARKER + json.dumps(Record.model_json_schema()):
        raise PurgeError(_NO_SECRET)
    on_one_line = " ".join(secret.split())  # As in a title.
    encoded = [secret.replace("\n", "\r\n"), json.dumps(secret)[1:-1], quote(secret, safe="")]
    return [each for each in dict.fromkeys([secret, on_one_line, *encoded]) if len(each) >= SHORTEST]


def _text_columns() -> dict[Table, list[str]]:
    """Every table is found by itself, so a new one is never forgotten."""
    tables: list[Table] = [*apps.get_app_config("kb").get_models(), LogEntry]
    kinds = (models.CharField, models.TextField, models.JSONField)
    columns = {
        table: [each.attname for each in table._meta.fields if isinstance(each, kinds) and not each.choices]
        for table in tables
        if table._meta.managed and table not in _SPARED
    }
    return {table: names for table, names in columns.items() if names}


def _copies(leak: Leak) -> Iterator[Copy]:
    """Whole copies show what precedes the secret, and by that the second pass knows the cut ones."""

    def note(text: str) -> str:
        leak.note(text)
        return text

    suspects = {table: _suspects(table, names, leak) for table, names in _text_columns().items()}
    for row in _rows(suspects):
        _rewritten(row.columns, note)
    yield from (row for row in _rows(suspects) if _rewritten(row.columns, leak.removed_from) != row.columns)


def _suspects(table: Table, names: Sequence[str], leak: Leak) -> list[Any]:
    tests = [Contains(Cast(name, models.TextField()), needle) for name in names for needle in leak.needles]
    return list(
        table._base_manager.filter(models.Q(*tests, _connector=models.Q.OR)).values_list("pk", flat=True)
    )


def _rows(keys: dict[Table, list[Any]]) -> Iterator[Copy]:
    for table, names in _text_columns().items():
        for some in batched(keys[table], _ROWS_AT_ONCE):
            for row in table._base_manager.filter(pk__in=some).values("pk", *names):
                yield Copy(table, row.pop("pk"), row)


def _rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    match value:
        case str():
            return rewrite(value)
        case list():
            return [_rewritten(item, rewrite) for item in value]
        case dict():
            return {key: _rewritten(item, rewrite) for key, item in value.items()}
    return value


def _rewrite(copy: Copy, leak: Leak) -> Copy:
    def update(marker: str) -> None:
        rewritten = _rewritten(copy.columns, lambda text: leak.removed_from(text, marker))
        columns = {name: value for name, value in rewritten.items() if value != copy.columns[name]}
        for name, value in columns.items():
            # The marker may be longer than what was left of a cut secret.
            if longest := getattr(copy.table._meta.get_field(name), "max_length", None):
                columns[name] = value[:longest]
        copy.table._base_manager.filter(pk=copy.pk).update(**columns)

    try:
        with transaction.atomic():
            update(MARKER)
    except IntegrityError:  # Two unique names differed only in their secrets.
        update(f"({copy.pk})")
    return copy


def _keys(copies: Iterator[Copy]) -> dict[Table, list[Any]]:
    keys: dict[Table, list[Any]] = {}
    for copy in copies:
        keys.setdefault(copy.table, []).append(copy.pk)
    return keys


def _counted(rows: dict[Table, list[Any]]) -> dict[str, int]:
    return {str(table._meta.verbose_name_plural): len(keys) for table, keys in rows.items()}


def _refresh(rows: dict[Table, list[Any]]) -> None:
    """Rebuild what is derived from the rewritten bugs, and make sure that they can still be read."""
    try:
        for table, keys in rows.items():
            for some in batched(keys):
                batch = table._base_manager.filter(pk__in=some)
                if table is Change:
                    _check_history(batch)
                elif table is Bug or hasattr(table, "bug_id"):
                    bugs = list(Bug.objects.filter(pk__in=batch.values("pk" if table is Bug else "bug")))
                    records_of(bugs)
                    derived.refresh([bug.pk for bug in bugs])
    except (ValidationError, KeyError):
        raise PurgeError(_NO_SECRET) from None


def _check_history(changes: models.QuerySet[Any]) -> None:
    for change in changes:
        FieldChange.of(change)


def _erase_freed_space() -> None:
    if not erase_old_rows(_text_columns()):
        raise PurgeError(
            "The secret is out of every record, but a long transaction keeps old copies in the database's "
            "files. Purge it again when that has ended."
        )
