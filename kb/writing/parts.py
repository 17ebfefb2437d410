"""Maps plain records to rows and back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import models

from kb import records
from kb.models import AffectedVersion, Bug, BugErratum, BugFix, BugLink, Comment, Symptom, Verification
from kb.models.bugs import DismissedError
from kb.models.discussion import SuggestedFixedVersion, SuggestedRemedy
from kb.records import Plain, Record
from kb.writing.catalog import Catalog, details_of


@dataclass(frozen=True)
class Part:
    """A table that holds one or more of a record's lists, a row for each item."""

    model: Any
    fields: Sequence[str]
    to_item: Callable[[Any], object]
    to_columns: Callable[[Any, Bug, Catalog], dict[str, object]]
    joins: Sequence[str] = ()

    def rows(self, bugs: Iterable[Bug]) -> Iterator[tuple[Any, str, object]]:
        """Each stored row of these bugs, with the list that it belongs to and the item that it holds."""
        rows = self.model.objects.filter(bug__in=[bug.pk for bug in bugs]).order_by("pk")
        for row in rows.select_related(*self.joins) if self.joins else rows:
            yield row, row.kind if len(self.fields) > 1 else self.fields[0], self.to_item(row)

    def new_row(self, bug: Bug, field: str, item: object, catalog: Catalog) -> dict[str, object]:
        kind = {"kind": field} if len(self.fields) > 1 else {}
        return {"bug_id": bug.pk} | kind | self.to_columns(item, bug, catalog)


def _item(kind: type[Plain], row: models.Model, **others: object) -> Plain:
    return kind.model_validate(
        {name: getattr(row, name) for name in kind.model_fields if name not in others} | others
    )


def _columns(item: Plain, *without: str) -> dict[str, object]:
    return {name: value for name, value in vars(item).items() if name not in without}


def _id_of(row: models.Model | None) -> int | None:
    return row.pk if row else None


PARTS = (
    Part(
        AffectedVersion,
        AffectedVersion.Kind.values,
        lambda row: row.version,
        lambda version, bug, catalog: {"version": version},
    ),
    Part(
        Bug.platforms.through,
        ["platforms"],
        lambda row: row.platform.name,
        lambda name, bug, catalog: {"platform_id": _id_of(catalog.platform(name))},
        joins=["platform"],
    ),
    Part(
        Symptom,
        ["symptoms"],
        lambda row: _item(records.SymptomRecord, row),
        lambda symptom, bug, catalog: _columns(symptom),
    ),
    Part(
        DismissedError,
        ["dismissed_errors"],
        lambda row: _item(records.DismissedErrorRecord, row),
        lambda error, bug, catalog: _columns(error),
    ),
    Part(
        BugFix,
        ["fixes"],
        lambda row: _item(records.FixRecord, row, url=row.fix.url),
        lambda fix, bug, catalog: _columns(fix, "url") | {"fix_id": catalog.fix(fix.url).pk},
        joins=["fix"],
    ),
    Part(
        BugErratum,
        ["errata"],
        lambda row: _item(records.ErratumRecord, row, **details_of(row.erratum)),
        lambda erratum, bug, catalog: (
            _columns(erratum, *records.ErratumDetails.model_fields)
            | {
                "erratum_id": catalog.erratum(erratum).pk,
                "tracker": bug.tracker,
                "external_id": bug.external_id,
            }
        ),
        joins=["erratum__release__product"],
    ),
    Part(
        BugLink,
        ["links"],
        lambda row: _item(records.LinkRecord, row, id=row.external_id),
        lambda link, bug, catalog: _columns(link, "id") | {"external_id": link.id},
    ),
    Part(
        Comment,
        ["comments"],
        lambda row: _item(records.CommentRecord, row),
        lambda comment, bug, catalog: _columns(comment),
    ),
    Part(
        Verification,
        ["verifications"],
        lambda row: _item(records.VerificationRecord, row, platform=str(row.platform or "")),
        lambda check, bug, catalog: (
            _columns(check, "platform") | {"platform_id": _id_of(catalog.platform(check.platform))}
        ),
        joins=["platform"],
    ),
    Part(
        SuggestedRemedy,
        ["suggested_remedies"],
        lambda row: _item(records.RemedyRecord, row),
        lambda remedy, bug, catalog: _columns(remedy),
    ),
    Part(
        SuggestedFixedVersion,
        ["suggested_fixed_in"],
        lambda row: row.version,
        lambda version, bug, catalog: {"version": version},
    ),
)
LISTS = tuple(field for part in PARTS for field in part.fields)
SCALARS = tuple(field for field in Record.model_fields if field not in (*LISTS, "id", "tracker"))


def records_of(bugs: Sequence[Bug]) -> list[Record]:
    """These bugs as plain records, restricted parts included. Pass a few hundred at a time."""
    if not bugs:
        return []
    lists: dict[int, dict[str, list[object]]] = {bug.pk: defaultdict(list) for bug in bugs}
    for part in PARTS:
        for row, field, item in part.rows(bugs):
            lists[row.bug_id][field].append(item)
    models.prefetch_related_objects(list(bugs), "product")
    return [
        Record.model_validate(
            {field: getattr(bug, field) for field in SCALARS}
            | {field: lists[bug.pk][field] for field in LISTS}
            | {"id": bug.external_id, "tracker": bug.tracker, "product": str(bug.product or "")}
        )
        for bug in bugs
    ]


def bug_columns(record: Record, catalog: Catalog) -> dict[str, object]:
    """What the bug's own row holds of a record."""
    return {field: getattr(record, field) for field in SCALARS if field != "product"} | {
        "tracker": record.tracker,
        "external_id": record.id,
        "product_id": _id_of(catalog.product(record.product)),
    }
