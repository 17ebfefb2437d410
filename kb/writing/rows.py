"""Turns the differences between records into rows, history entries and index entries."""

from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager

from kb.models import Bug, BugErratum
from kb.models.history import MergedBug
from kb.models.inserting import insert_rows, insert_values
from kb.models.last_change import LastChange
from kb.models.locking import one_writer
from kb.records import BugKey, ErratumRecord, Record
from kb.search.analyses import Analyses
from kb.writing import derived, embargo
from kb.writing.catalog import Catalog
from kb.writing.history import Author, FieldChange, differences, log
from kb.writing.parts import PARTS, Part, bug_columns, records_of
from kb.writing.references import connect_links

ChangesByBug = dict[Bug, list[FieldChange]]
# What decides whether a failure is this bug, and for whom.
_MATCHED_FIELDS = {
    "title",
    "body",
    "created",
    "product",
    "restricted",
    "symptoms",
    "links",
    "dismissed_errors",
}


@contextmanager
def writing() -> Iterator[Catalog]:
    """A transaction in which no other writer runs."""
    with one_writer():
        catalog = Catalog()
        yield catalog
        embargo.delete_unused_errata(catalog.leaving_errata)
        covered = BugErratum.objects.filter(erratum__in=catalog.changed_errata, bug__isnull=False)
        bug_ids = set(covered.values_list("bug", flat=True))
        derived.refresh(bug_ids, matched_as_before=bug_ids)


def current(bug_id: int) -> tuple[Bug, Record]:
    bug = Bug.objects.get(pk=bug_id)
    return bug, records_of([bug])[0]


def heirs_of(keys: Collection[BugKey]) -> dict[BugKey, int]:
    """For each of these that was merged away, the bug that took it in."""
    namesakes = MergedBug.objects.filter(external_id__in={key.id for key in keys})
    heirs = {BugKey(row.tracker, row.external_id): row.into_id for row in namesakes}
    return {key: heirs[key] for key in keys if key in heirs}


def revise(bug: Bug, before: Record, after: Record, catalog: Catalog) -> ChangesByBug:
    """Give the bug its next revision if the records differ. Pass the result to `write`."""
    if not (found := list(differences(before, after))):
        return {}
    for name, value in bug_columns(after, catalog).items():
        setattr(bug, name, value)
    bug.revision += 1
    bug.save()
    return {bug: found}


def write(changes: ChangesByBug, author: Author, catalog: Catalog, analyses: Analyses | None = None) -> None:
    """Make the rows of each list match, then the history and everything that is derived."""
    if not changes:
        return
    for part in PARTS:
        _write_part(part, changes, catalog)
    catalog.leaving_errata.update(embargo.errata_leaving_unseen(changes))
    # An imported bug's first version is its source's, so it needs no history.
    logged = [bug for bug in changes if author.by_hand or bug.revision > 1]
    history = [entry for bug in logged for entry in log(bug, changes[bug], author)]
    embargo.restrict_link_history(history, changes)
    insert_rows(history)
    unseen = {bug.pk for bug in logged} - {entry.bug_id for entry in history if not entry.restricted}
    LastChange.note({bug.pk for bug in changes} - unseen, is_public=True)
    LastChange.note(unseen, is_public=False)
    connect_links(list(changes))
    matched_as_before = {bug.pk for bug, found in changes.items() if not _bears_on_matching(found)}
    derived.refresh([bug.pk for bug in changes], matched_as_before, analyses)


def _bears_on_matching(found: list[FieldChange]) -> bool:
    return any(each.field in _MATCHED_FIELDS for each in found)


def _write_part(part: Part, changes: ChangesByBug, catalog: Catalog) -> None:
    mine = [(bug, each) for bug, found in changes.items() for each in found if each.field in part.fields]
    if existing := [(bug, each) for bug, each in mine if each.old is not None]:
        rows = part.rows({bug for bug, _ in existing})
        row_ids = {(row.bug_id, field, _row_key(item)): row.pk for row, field, item in rows}
        gone = []
        for bug, (field, old, new) in existing:
            row_id = row_ids[bug.pk, field, _row_key(old)]
            if new is None:
                gone.append(row_id)
            else:
                part.model.objects.filter(pk=row_id).update(**part.to_columns(new, bug, catalog))
        part.model.objects.filter(pk__in=gone).delete()
    added = (part.new_row(bug, field, new, catalog) for bug, (field, old, new) in mine if old is None)
    insert_values(part.model, added)


def _row_key(item: Hashable) -> Hashable:
    """An erratum's details are shared, so another bug in the batch may have changed them already."""
    return item.name if isinstance(item, ErratumRecord) else item
