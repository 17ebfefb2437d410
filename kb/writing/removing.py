"""The two ways in which a bug leaves the base: merged into another, or deleted."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from kb.models import Bug, BugLink, Change, Verification
from kb.models.signals import bugs_merging
from kb.records import Record
from kb.writing import derived, embargo
from kb.writing.history import Author
from kb.writing.merged_record import absorbed
from kb.writing.reconciling import canonical
from kb.writing.release_notes import NotedFixes
from kb.writing.rows import current, revise, write, writing
from kb.writing.writer import Outcome, Stored

_SINGLE_VALUED = ("title", "url", "product", "component", "status", "resolution", "severity", "qa_contact")


def merge(kept: Bug, absorbed_bug: Bug, author: Author) -> Stored:
    """Move all that one bug holds into another, and delete it. If either is restricted, so is the result."""
    if kept == absorbed_bug:
        raise ValueError("A bug cannot be merged into itself.")
    with writing() as catalog:
        kept, before = current(kept.pk)
        absorbed_bug, other = current(absorbed_bug.pk)
        # Revision 0 puts its history before that of the kept bug, whose own fields it says nothing about.
        absorbed_bug.changes.update(bug=kept, revision=0, by_hand=False)
        after = canonical(absorbed(before, other), catalog)
        _note_displaced(kept, other, after)
        changes = revise(kept, before, after, catalog)
        write(changes, replace(author, by_hand=True), catalog)
        # What release notes gave is still theirs to correct.
        for version in NotedFixes([other], [absorbed_bug]).given_to(other) - set(before.fixed_in):
            kept.changes.filter(revision=kept.revision, field="fixed_in", new=version).update(by_hand=False)

        bugs_merging.send(Bug, kept=kept, absorbed=absorbed_bug)
        links = BugLink.objects.filter(target=absorbed_bug)
        linking = set(links.values_list("bug", flat=True))
        links.update(target=kept)
        absorbed_bug.merged_bugs.update(into=kept)
        kept.merged_bugs.create(tracker=other.tracker, external_id=other.id)
        _delete([absorbed_bug.pk])
        embargo.restrict_earlier_links_to([kept])
        derived.refresh(linking | {kept.pk})
    return Stored(kept, Outcome.MERGED)


def _note_displaced(kept: Bug, other: Record, after: Record) -> None:
    """A bug has one title and one status, so the merged one's go into the history."""
    author = f"{other.id}, before it was merged"[-200:]
    Change.objects.bulk_create(
        Change(bug=kept, revision=0, author=author, by_hand=False, field=field, old="", new=value)
        for field in _SINGLE_VALUED
        if (value := getattr(other, field)) and value != getattr(after, field)
    )


def remove(bugs: Sequence[Bug]) -> list[Bug]:
    """Delete bugs with all that they hold. Returns those kept because a person here verified them."""
    with writing():
        recorded = Change.objects.filter(bug__in=bugs, field="verifications", user__isnull=False)
        verified = set(recorded.values_list("bug", flat=True))
        _delete([bug.pk for bug in bugs if bug.pk not in verified])
    return [bug for bug in bugs if bug.pk in verified]


def _delete(bug_ids: Collection[int]) -> None:
    hidden_errata = embargo.before_deleting(bug_ids)
    derived.forget(bug_ids)
    Verification.objects.filter(bug__in=bug_ids).delete()
    Bug.objects.filter(pk__in=bug_ids).delete()
    embargo.delete_unused_errata(hidden_errata)
