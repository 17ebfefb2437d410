"""A bug's history, and the conflicts between edits of it, in words."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import QuerySet

from kb.editing.conflicts import Conflict
from kb.editing.diffs import DiffLine, diff
from kb.models import BugLink, Change, Verification
from kb.records import Plain
from kb.writing.parts import LISTS

_LABELS = {
    "affects": "Seen in",
    "body": "Report",
    "errata": "Erratum",
    "fixes": "Fix",
    "qa_contact": "QA contact",
    "solution": "Resolution",
    "resolution": "Closed as",
    "dismissed_errors": "Not this bug",
    "suggested_remedies": "Suggested remedy",
    "targets": "Target release",
    "url": "Source",
    **{f"{name}s": name.capitalize() for name in ("comment", "link", "platform", "symptom", "verification")},
}
# A revision is shown with its own time, so changes to these fields would only repeat it.
_TIMES = ("created", "updated")
_LEADING = ("text", "body", "name", "url")
_NOT_SHOWN = (
    "key",
    "author",
    "created",
    "kind",
    "id",
    "tracker",
    "retracted",
    "retracted_by",
    "evidence_log",
)
# An item is short, and its first line says which one it is, so all its lines are shown.
_ITEM_CONTEXT = 20
_RANKINGS = ("role", "likes", "rank")


class ShownChange(NamedTuple):
    label: str
    verb: str
    lines: list[DiffLine]


class Revision(NamedTuple):
    author: str
    made: datetime
    entries: list[ShownChange]


class ShownConflict(NamedTuple):
    label: str
    latest: Change | None  # The change that made their value, if this bug's history has it.
    theirs: str
    lines: list[DiffLine]


def revisions(changes: Iterable[Change]) -> list[Revision]:
    shown = (change for change in changes if _is_worth_showing(change))
    groups = groupby(shown, lambda change: (change.revision, change.author))
    ordered = (sorted(group, key=lambda change: change.pk) for _, group in groups)
    return [Revision(group[0].author, group[0].made, list(map(_shown_change, group))) for group in ordered]


def _is_worth_showing(change: Change) -> bool:
    """Whether a reader would see the change. A comment gaining a like, for one, is not shown."""
    return change.field not in _TIMES and (
        change.field not in LISTS or lines_of(change.old) != lines_of(change.new)
    )


def _shown_change(change: Change) -> ShownChange:
    old, new = lines_of(change.old), lines_of(change.new)
    if change.field in LISTS and not (old and new):
        verb = "added" if new else "removed"
    else:
        verb = "changed" if old and new else "set" if new else "cleared"
    return ShownChange(label_of(change.field), verb, _diff(change.field, old, new))


def shown_conflict(conflict: Conflict, changes: QuerySet[Change]) -> ShownConflict:
    """Puts a conflict in words. `changes` are those that were saved after the person's edit began."""
    field, theirs, mine = conflict.field, lines_of(conflict.theirs), lines_of(conflict.mine)
    latest = changes.filter(field=field).defer("old", "new").last()
    return ShownConflict(label_of(field), latest, "\n".join(theirs), _diff(field, theirs, mine))


def _diff(field: str, old: list[str], new: list[str]) -> list[DiffLine]:
    return diff(old, new, _ITEM_CONTEXT if field in LISTS and field != "comments" else 1)


def label_of(field: str) -> str:
    return _LABELS.get(field) or _spelled(field).capitalize()


def _spelled(field: str) -> str:
    return field.replace("_", " ")


def lines_of(value: Any) -> list[str]:
    """Returns a field's value or a list's item as lines of text, from a record or from the history."""
    match value:
        case None:
            return []
        case Plain():
            return lines_of(value.model_dump(mode="json"))
        case bool():
            return ["yes" if value else "no"]
        case {"kind": kind, "id": bug_id}:
            return [f"{BugLink.Kind(kind).label} {bug_id}", *_details(value)]
        case {"result": result, "build": build, "method": method, "performed": performed}:
            shown = {
                "method": method and Verification.Method(method).label,
                "performed": (performed or "")[:10],
            }
            details = _details(value | shown | {"result": None, "build": None})
            return [f"{result.capitalize()} on {build or 'an unnamed build'}", *details]
        case dict():
            lead = next((name for name in _LEADING if value.get(name)), "")
            return [*lines_of(value.get(lead)), *_details(value | {lead: None})]
    return str(value).splitlines()


def _details(item: dict[str, Any]) -> Iterator[str]:
    for name, value in item.items():
        if (
            name not in (*_NOT_SHOWN, *_RANKINGS)
            and value is not False
            and (name, value) != ("precedence", 0)
        ):
            for each in value if isinstance(value, list) else [value]:
                yield from (f"{_spelled(name)}: {line}" for line in lines_of(each))
