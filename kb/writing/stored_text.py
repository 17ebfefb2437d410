"""Rewrites text where it is stored, with no history, as taking a secret out requires."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.db import IntegrityError, models, transaction

from kb.batches import batched
from kb.models import Bug, BugErratum, BugFix, Change, Erratum, Fix, User
from kb.models.history import PurgedSecret, RedactionPass
from kb.models.search import SearchEntry
from kb.models.signals import secret_purged
from kb.models.words import WordCount, WordEntry
from kb.writing import derived
from kb.writing.history import FieldChange
from kb.writing.parts import records_of

ROWS_AT_ONCE = 50  # One may hold a whole log.
_SPARED = (User, PurgedSecret, RedactionPass, SearchEntry, WordEntry, WordCount)
Table = type[models.Model]


class TextRow(NamedTuple):
    table: Table
    pk: Any
    columns: dict[str, Any]


def text_columns() -> dict[Table, list[str]]:
    """Every table is found by itself, so a new one is never forgotten."""
    tables: list[Table] = [*apps.get_app_config("kb").get_models(), LogEntry]
    kinds = (models.CharField, models.TextField, models.JSONField)
    columns = {
        table: [each.attname for each in table._meta.fields if isinstance(each, kinds) and not each.choices]
        for table in tables
        if table._meta.managed and table not in _SPARED
    }
    return {table: names for table, names in columns.items() if names}


def rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    """A column's value with `rewrite` applied to all its text, at any depth."""
    match value:
        case str():
            return rewrite(value)
        case list():
            return [rewritten(item, rewrite) for item in value]
        case dict():
            return {key: rewritten(item, rewrite) for key, item in value.items()}
    return value


def replace_columns(row: TextRow, values: Mapping[str, Any], marker: str) -> None:
    """Stores those of the values that differ from the row's. In them, `marker` stands for a secret."""

    def update(columns: dict[str, Any]) -> None:
        for name, value in columns.items():
            # The marker may be longer than the secret.
            if longest := getattr(row.table._meta.get_field(name), "max_length", None):
                columns[name] = value[:longest]
        row.table._base_manager.filter(pk=row.pk).update(**columns)

    changed = {name: value for name, value in values.items() if value != row.columns[name]}
    try:
        with transaction.atomic():
            update(changed)
    except IntegrityError:  # Two unique names differed only in their secrets.
        update(rewritten(changed, lambda text: text.replace(marker, f"({row.pk})")))


def refresh_derived(rows: Mapping[Table, list[Any]]) -> None:
    """Rebuilds what is derived from the rewritten rows. Raises if a bug or its history is now unreadable."""
    for table, keys in rows.items():
        for some in batched(keys):
            if table is Change:
                for change in Change.objects.filter(pk__in=some):
                    FieldChange.of(change)
            else:
                for bugs in batched(Bug.objects.filter(pk__in=_bug_ids(table, some))):
                    records_of(bugs)
                    derived.refresh([bug.pk for bug in bugs])
    secret_purged.send(PurgedSecret, rows=rows)


def _bug_ids(table: Table, keys: Iterable[Any]) -> Iterable[Any]:
    if table is Fix:
        return BugFix.objects.filter(fix__in=keys).values("bug")
    if table is Erratum:
        return BugErratum.objects.filter(erratum__in=keys).values("bug")
    if hasattr(table, "bug_id"):
        return table._base_manager.filter(pk__in=keys).values("bug")
    return keys if table is Bug else []
