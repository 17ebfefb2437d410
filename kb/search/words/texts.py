"""The texts of a bug that a search covers. The index, phrases and snippets all read them here."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Expression, QuerySet, TextField, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast

from kb.models import Bug, Comment, Symptom
from kb.models.discussion import SuggestedRemedy
from kb.models.prepared import PreparedQuery
from kb.models.visibility import Viewer
from kb.records import Record

TITLE, REFERENCE, BODY, WORKAROUND = "title", "reference", "body", "workaround"
SYMPTOM, SUGGESTION, COMMENT = "symptom", "suggested remedy", "comment"
_COLUMNS = (WORKAROUND, "solution", "cause", "environment", BODY)


class BugText(NamedTuple):
    """One text of a bug. `place` names where it is from, such as "title" or "comment"."""

    place: str
    text: str
    restricted: bool


def texts_of(bug_ids: Collection[int], viewer: Viewer) -> dict[int, list[BugText]]:
    """For each bug that the viewer may see, its title and then whatever else they may read."""
    texts = {pk: _own_texts(bool(restricted), *fields) for pk, restricted, *fields in _bugs(bug_ids, viewer)}
    for order, _, pk, restricted, text, phrases in sorted(_parts(bug_ids, viewer)):
        whole = _lines(text, *json.loads(phrases))
        if whole and pk in texts:
            place = (SYMPTOM, COMMENT, SUGGESTION)[order]
            texts[pk].append(BugText(place, whole, bool(restricted) or texts[pk][0].restricted))
    return texts


def texts_in(record: Record) -> list[BugText]:
    """What `texts_of` will give the operator once this record is stored."""
    fields = (getattr(record, name) for name in ("title", "id", "component", *_COLUMNS))
    parts = [
        *(BugText(SYMPTOM, _lines(each.text, *each.required), each.restricted) for each in record.symptoms),
        *(BugText(COMMENT, each.body, each.restricted) for each in record.comments),
        *(BugText(SUGGESTION, each.text, each.restricted) for each in record.suggested_remedies),
    ]
    return [
        *_own_texts(record.restricted, *fields),
        *(BugText(place, text, restricted or record.restricted) for place, text, restricted in parts if text),
    ]


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _own_texts(
    restricted: bool, title: str, external_id: str, component: str, *columns: str
) -> list[BugText]:
    reference = f"{external_id}\n{component}"
    stated = ((TITLE, title), (REFERENCE, reference), *zip(_COLUMNS, columns, strict=True))
    return [BugText(place, text, restricted) for place, text in stated if text]


@PreparedQuery
def _bugs(ids: RawSQL, viewer: Viewer) -> QuerySet[Any, Any]:
    bugs = Bug.objects.visible_to(viewer).filter(pk__in=ids)
    return bugs.values_list("pk", "restricted", "title", "external_id", "component", *_COLUMNS)


@PreparedQuery
def _parts(ids: RawSQL, viewer: Viewer) -> QuerySet[Any, Any]:
    no_phrases = Value("[]", TextField())
    tables: tuple[tuple[QuerySet[Any], str, Expression], ...] = (
        (Symptom.objects.visible_to(viewer), "text", Cast("required", TextField())),
        (Comment.objects.visible_to(viewer), "body", no_phrases),
        (SuggestedRemedy.objects.visible_to(viewer), "text", no_phrases),
    )
    first, *others = (
        rows.filter(bug__in=ids)
        .order_by()
        .values_list(Value(order), "pk", "bug", "restricted", text, phrases)
        for order, (rows, text, phrases) in enumerate(tables)
    )
    return first.union(*others, all=True)
