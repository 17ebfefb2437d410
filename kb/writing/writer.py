"""Stores plain records."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from kb.models import Bug, Erratum
from kb.models.inserting import insert_values
from kb.records import BugKey, Record
from kb.search.analyses import Analyses
from kb.writing.catalog import Catalog
from kb.writing.history import Author, FieldChange, applied, differences, edits_by_hand
from kb.writing.merged_record import absorbed
from kb.writing.parts import bug_columns, records_of
from kb.writing.purged import purged_secrets, scrubber, with_purges_kept
from kb.writing.reconciling import (
    alters_verification,
    canonical,
    cleaned,
    named_as_stored,
    reconciled,
    with_recorded_errata,
)
from kb.writing.references import bugs_by_key, connect_errata
from kb.writing.release_notes import NotedFixes
from kb.writing.rows import ChangesByBug, current, heirs_of, revise, write, writing
from kb.writing.visible import within_reach

_NOTHING = Record.model_construct(id="", title="")
_BLANK_ERRATUM = {"title": "", "url": "", "severity": "", "issued": None, "release": None}


class Outcome(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    MERGED = "merged"
    UNCHANGED = "unchanged"


class Stored(NamedTuple):
    bug: Bug
    outcome: Outcome


class VerificationAlteredError(ValueError):
    pass


def store(records: Sequence[Record], author: Author) -> list[Stored]:
    """Create or update each bug, all or none. Pass a few hundred at a time; a repeated bug counts once."""
    return store_cleaned([cleaned(record) for record in records], author)


def store_cleaned(
    records: Sequence[Record], author: Author, analyses: Analyses | None = None
) -> list[Stored]:
    """For a caller that holds the writer's lock, and so has run `cleaned` and `derived.analyse` before."""
    with writing() as catalog:
        incoming = {record.key: record for record in with_recorded_errata(records)}
        if scrub := purged_secrets():
            incoming = {key: scrub(record) for key, record in incoming.items()}
        incoming = {key: named_as_stored(record, catalog) for key, record in incoming.items()}
        heirs = heirs_of(incoming)
        own = {key: record for key, record in incoming.items() if key not in heirs}
        outcomes = _store(own, author, catalog, analyses)
        outcomes |= {key: _enrich(heir, incoming[key], author, catalog) for key, heir in heirs.items()}
    return [outcomes[key] for key in incoming]


def _store(
    incoming: dict[BugKey, Record], author: Author, catalog: Catalog, analyses: Analyses | None
) -> dict[BugKey, Stored]:
    bugs = bugs_by_key(incoming)
    created = _create([record for key, record in incoming.items() if key not in bugs], catalog)
    # A bug that an advisory has already named is born with that erratum.
    covered = connect_errata(list(created.values()))
    held = [*bugs.values(), *(bug for bug in created.values() if bug.pk in covered)]
    stored = {record.key: record for record in records_of(held)}
    edits = edits_by_hand(bugs.values())
    noted = NotedFixes([*incoming.values(), *stored.values()], bugs.values())

    changes: ChangesByBug = {}
    for key, bug in (bugs | created).items():
        before = stored.get(key)
        stated = with_purges_kept(before, _allowed(before, incoming[key], author))
        after = canonical(reconciled(before, stated, edits[bug.pk]) if before else stated, catalog)
        after = noted.added_to(after, edits[bug.pk], catalog)
        if before and key in bugs:
            changes |= revise(bug, before, after, catalog)
        else:
            changes[bug] = list(differences(before or _NOTHING, after))
    write(changes, author, catalog, analyses)
    return {key: Stored(bug, Outcome.CREATED) for key, bug in created.items()} | {
        key: _stored(bug, changes) for key, bug in bugs.items()
    }


def _allowed(stored: Record | None, incoming: Record, author: Author) -> Record:
    return within_reach(stored, incoming, author.user) if author.user else incoming


def _enrich(heir_id: int, record: Record, author: Author, catalog: Catalog) -> Stored:
    """Import a report whose bug was merged into another."""
    bug, before = current(heir_id)
    stated = with_purges_kept(before, _allowed(before, absorbed(before, record), author))
    after = reconciled(before, stated, edits_by_hand([bug])[bug.pk])
    changes = revise(bug, before, canonical(after, catalog), catalog)
    write(changes, author, catalog)
    return _stored(bug, changes)


def edit(bug: Bug, change: Callable[[Record], Record], author: Author) -> Stored:
    """Apply `change` to the bug's latest record. No other writer runs meanwhile."""
    with writing() as catalog:
        bug, before = current(bug.pk)
        scrub = scrubber()
        wanted = [
            each._replace(new=Record.rewritten_value(each.field, each.new, scrub))
            for each in differences(before, named_as_stored(change(before), catalog))
        ]
        if any(map(alters_verification, wanted)):
            raise VerificationAlteredError("A verification is never changed or removed. Retract it instead.")
        changes = _correct_errata(bug, before.product, wanted, catalog)
        changes |= revise(bug, before, canonical(applied(before, wanted), catalog), catalog)
        write(changes, author, catalog)
    return _stored(bug, changes)


def _correct_errata(bug: Bug, product: str, wanted: Sequence[FieldChange], catalog: Catalog) -> ChangesByBug:
    """A person can change or clear an erratum's details, and so changes the other bugs that it covers."""
    corrections = [
        (old, new) for field, old, new in wanted if field == "errata" and old and new and old.name == new.name
    ]
    if not corrections:
        return {}
    covered = Bug.objects.filter(errata__erratum__name__in=[new.name for _, new in corrections])
    others = list(set(covered.exclude(pk=bug.pk)))
    records = records_of(others)
    for old, new in corrections:
        erratum = catalog.erratum(new.but(product=new.product or product), overwrite=True)
        cleared = {
            name: blank
            for name, blank in _BLANK_ERRATUM.items()
            if getattr(old, name) and not getattr(new, name)
        }
        Erratum.objects.filter(pk=erratum.pk).update(**cleared)

    changes: ChangesByBug = {}
    for other, before, after in zip(others, records, records_of(others), strict=True):
        changes |= revise(other, before, after, catalog)
    return changes


def _create(records: Sequence[Record], catalog: Catalog) -> dict[BugKey, Bug]:
    insert_values(Bug, (bug_columns(record, catalog) for record in records))
    bugs = bugs_by_key([record.key for record in records])
    return {record.key: bugs[record.key] for record in records}


def _stored(bug: Bug, changes: ChangesByBug) -> Stored:
    return Stored(bug, Outcome.UPDATED if bug in changes else Outcome.UNCHANGED)
