"""Stores errata as their publishers describe them."""

from collections.abc import Sequence

from kb.models import Bug, BugErratum, Erratum
from kb.records import Advisory, BugKey, ErratumDetails, ErratumRecord, Record
from kb.writing.catalog import details_of
from kb.writing.history import Author, FieldChange, edits_by_hand
from kb.writing.parts import records_of
from kb.writing.purged import scrubber
from kb.writing.reconciling import canonical, reconciled
from kb.writing.references import bugs_meant
from kb.writing.rows import ChangesByBug, heirs_of, revise, write, writing
from kb.writing.writer import Outcome

_ADVISORY = Author("advisory")


def store_advisory(advisory: Advisory, author: Author = _ADVISORY) -> Outcome:
    """Store the erratum, and cover the bugs that it names."""
    with writing() as catalog:
        advisory = advisory.rewritten(scrubber())
        advisory = advisory.but(name=Erratum.objects.spellings([advisory.name])[advisory.name])
        heirs = heirs_of(advisory.bugs)
        named = bugs_meant(advisory.bugs)
        covered = Bug.objects.filter(errata__erratum__name=advisory.name)
        bugs = list({*named.values(), *covered, *Bug.objects.filter(pk__in=heirs.values())})
        records = records_of(bugs)
        edits = edits_by_hand(bugs)

        erratum = catalog.erratum(_without_edited_details(advisory, edits), overwrite=True)
        stated = ErratumRecord.model_validate(details_of(erratum))
        changes: ChangesByBug = {}
        for bug, before in zip(bugs, records, strict=True):
            after = before
            if all(each.name != stated.name for each in before.errata):
                after = reconciled(
                    before, Record(id=before.id, title=before.title, errata=(stated,)), edits[bug.pk]
                )
            changes |= revise(bug, before, canonical(after, catalog), catalog)
        write(changes, author, catalog)
        awaited = _await_bugs(
            erratum, [key for key in advisory.bugs if key not in named and key not in heirs]
        )
    return Outcome.UPDATED if changes or awaited or catalog.changed_errata else Outcome.UNCHANGED


def _without_edited_details(advisory: Advisory, edits: dict[int, list[FieldChange]]) -> ErratumDetails:
    corrected = {
        name
        for found in edits.values()
        for field, old, new in found
        if field == "errata" and old and new and new.name == advisory.name
        for name in ErratumDetails.model_fields
        if getattr(old, name) != getattr(new, name)
    }
    return ErratumDetails.model_validate(advisory.model_dump(exclude={"bugs", *corrected}))


def _await_bugs(erratum: Erratum, absent: Sequence[BugKey]) -> list[BugErratum]:
    awaited = set(erratum.bug_errata.values_list("tracker", "external_id"))
    return BugErratum.objects.bulk_create(
        BugErratum(erratum=erratum, tracker=key.tracker, external_id=key.id)
        for key in absent
        if key not in awaited
    )
