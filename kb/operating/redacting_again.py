"""Takes out of stored text the secrets that the rules of its day missed."""

import logging
from itertools import islice
from typing import Any

from django.contrib.admin.models import LogEntry
from django.db import DatabaseError, transaction
from pydantic_core import to_jsonable_python

from kb import records
from kb.models import Bug, BugFix, Change, Comment, Erratum, Fix, Symptom, Verification
from kb.models.bugs import DismissedError
from kb.models.deliveries import Delivery
from kb.models.discussion import SuggestedRemedy
from kb.models.history import RedactionPass
from kb.models.locking import one_writer
from kb.models.runs import Excerpt, Occurrence, Regression, Run, SharedResult
from kb.models.trackers import SyncItem, Tracker
from kb.models.watches import System
from kb.redaction.redact import MARKER, redact
from kb.runs.saved_answers import SavedAnswer
from kb.writing.history import FieldChange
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

# The tables that hold a bug's text, each with the kind of record whose limits that text must keep to.
_RECORD_KINDS: dict[Table, type[records.Plain]] = {
    Bug: records.Record,
    Comment: records.CommentRecord,
    Symptom: records.SymptomRecord,
    DismissedError: records.DismissedErrorRecord,
    SuggestedRemedy: records.RemedyRecord,
    Verification: records.VerificationRecord,
    Fix: records.FixRecord,
    BugFix: records.FixRecord,
    Erratum: records.ErratumDetails,
}
# Other tables hold only names, derived data, or secrets that the base needs, such as a webhook's address.
_TABLES: list[Table] = [
    *_RECORD_KINDS,
    Change,
    LogEntry,
    Run,
    Excerpt,
    Occurrence,
    Regression,
    SharedResult,
    System,
    Delivery,
    Tracker,
    SyncItem,
]
# These columns identify a row or say what to sync, so changing one would break it.
_KEPT = {"tracker", "external_id", "key", "fingerprint", "address", "query", "token_variable"}
_ROWS_IN_A_TURN = 2000
_MOST_REWRITTEN_IN_A_TURN = 200

logger = logging.getLogger(__name__)


def redact_stored_text(edition: int) -> None:
    """Applies today's rules to all stored text. If it is stopped, the next call resumes."""
    columns = text_columns()
    for table in _TABLES:
        while _take_turn(edition, table, [name for name in columns[table] if name not in _KEPT]):
            pass
    transaction.on_commit(lambda: _finish(edition))


def _take_turn(edition: int, table: Table, names: list[str]) -> bool:
    """Redacts the table's next rows, and returns whether there were any. Servers may take turns at this."""
    with one_writer():
        progress = RedactionPass.objects.get_or_create(edition=edition)[0]
        last_read = progress.reached.get(table._meta.db_table, 0)
        later = table._base_manager.filter(pk__gt=last_read).order_by("pk")
        if not (keys := list(later.values_list("pk", flat=True)[:_ROWS_IN_A_TURN])):
            return False
        read = later.filter(pk__lte=keys[-1]).values("pk", *names).iterator(ROWS_AT_ONCE)
        rows = (TextRow(table, row.pop("pk"), row) for row in read)
        leaking = (row for row in rows if rewritten(row.columns, redact) != row.columns)
        found = list(islice(leaking, _MOST_REWRITTEN_IN_A_TURN))
        for row in found:
            replace_columns(row, _redacted(row), MARKER)
        refresh_derived({table: [row.pk for row in found]})
        is_cut_short = len(found) == _MOST_REWRITTEN_IN_A_TURN
        progress.reached[table._meta.db_table] = found[-1].pk if is_cut_short else keys[-1]
        progress.found += len(found)
        progress.save()
    return True


def _redacted(row: TextRow) -> dict[str, Any]:
    """The row's columns as they would be stored today."""
    table, _, held = row
    if kind := _RECORD_KINDS.get(table):
        values = {name: tuple(value) if isinstance(value, list) else value for name, value in held.items()}
        return {name: _as_stored(kind, name, value) for name, value in values.items()}
    columns: dict[str, Any] = rewritten(held, redact)
    if table is Change:
        field, old, new = FieldChange.of(Change(**held))
        columns |= {
            "old": _as_stored(records.Record, field, old),
            "new": _as_stored(records.Record, field, new),
        }
    elif table is SharedResult and held["answer"]:
        columns["answer"] = (
            SavedAnswer.model_validate(held["answer"]).rewritten(redact).model_dump(mode="json")
        )
    return columns


def _as_stored(kind: type[records.Plain], field: str, value: Any) -> Any:
    return to_jsonable_python(kind.rewritten_value(field, value, redact))


def _finish(edition: int) -> None:
    """Erases the rows' old versions from the database's files. If that fails, the base still opens."""
    unfinished = RedactionPass.objects.filter(edition=edition, is_done=False)
    if unfinished.filter(found__gt=0).exists():
        try:
            is_erased = erase_old_rows(text_columns())
        except DatabaseError:
            is_erased = False
        if not is_erased:
            logger.warning(
                "Secrets were removed from stored text, but a long transaction or a full disk keeps old "
                "copies in the database's files. Any purge of a secret erases them."
            )
    unfinished.update(is_done=True)
