"""Marking a bug as a duplicate. Nothing is moved or deleted, so it can be undone."""

from collections.abc import Collection, Sequence

from kb.editing.bugs import change_bug
from kb.editing.conflicts import Conflict, refuse_unseen
from kb.families import stated_originals
from kb.models import Bug, BugLink, User
from kb.models.locking import one_writer
from kb.records import BugKey, LinkRecord, Record

Kind = BugLink.Kind


def original_conflict(originals: Sequence[str], original: BugKey | None = None) -> Conflict:
    """Returns what giving the bug another original, or none, would overwrite."""
    return Conflict("duplicate_of", ", ".join(originals), original.id if original else "")


def set_original(bug: Bug, original: BugKey | None, user: User, seen: Collection[str] | None = None) -> None:
    """Make the bug a duplicate of that one alone or, with None, of none.

    With `seen`, only an original that the user was shown is replaced; another raises ConflictError.
    """

    def relink(record: Record) -> Record:
        links = [link for link in record.links if link.kind != "duplicate_of"]
        if original:
            links.append(LinkRecord(kind="duplicate_of", tracker=original.tracker, id=original.id))
        return record.but(links=links)

    def disown(record: Record) -> Record:
        claim = (Kind.DUPLICATED_BY, *bug.key)
        return record.but(
            links=[link for link in record.links if (link.kind, link.tracker, link.id) != claim]
        )

    with one_writer():
        conflict = original_conflict(stated_originals(bug, user), original)
        if seen is not None and conflict.theirs not in ("", conflict.mine):
            refuse_unseen([conflict], seen)
        for link in bug.incoming_links.visible_to(user).filter(kind=Kind.DUPLICATED_BY):
            change_bug(link.bug, user, disown)
        change_bug(bug, user, relink)
