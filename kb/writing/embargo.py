"""Keeps a restricted record from showing through the rows and history that other bugs share with it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from django.db.models import Q, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from kb.batches import batched
from kb.models import Bug, BugErratum, BugLink, Change, Erratum, Release
from kb.models.history import MergedBug
from kb.records import BugKey
from kb.writing.history import FieldChange, is_restricted
from kb.writing.references import bugs_meant


def restrict_link_history(entries: Sequence[Change], changes: Mapping[Bug, Sequence[FieldChange]]) -> None:
    """Restrict the history that names a restricted bug: these unsaved entries, and earlier ones."""
    for entry in _naming_restricted([entry for entry in entries if entry.field == "links"]):
        entry.restricted = True
    closed = [bug for bug, found in changes.items() if FieldChange("restricted", False, True) in found]
    restrict_earlier_links_to(closed)


def restrict_earlier_links_to(bugs: Collection[Bug]) -> None:
    if not (bugs := [bug for bug in bugs if bug.restricted]):
        return
    ids = [bug.external_id for bug in bugs]
    ids += MergedBug.objects.filter(into__in=bugs).values_list("external_id", flat=True)
    # Without the cast, Django would read an id such as "123" as a JSON number.
    was, now = (Cast(KT(f"{side}__id"), TextField()) for side in ("old", "new"))
    links = Change.objects.filter(field="links", restricted=False).alias(was=was, now=now)
    for entries in batched(_naming_restricted(list(links.filter(Q(was__in=ids) | Q(now__in=ids))))):
        Change.objects.filter(pk__in=[entry.pk for entry in entries]).update(restricted=True)


def _naming_restricted(entries: Sequence[Change]) -> list[Change]:
    def named(entry: Change) -> set[BugKey]:
        return {BugKey(link["tracker"], link["id"]) for link in (entry.old, entry.new) if link}

    if not (keys := {key for entry in entries for key in named(entry)}):
        return []
    hidden = {key for key, bug in bugs_meant(keys).items() if bug.restricted}
    absorbed = MergedBug.objects.filter(external_id__in={key.id for key in keys}, into__restricted=True)
    hidden |= {BugKey(*key) for key in absorbed.values_list("tracker", "external_id")}
    return [entry for entry in entries if named(entry) & hidden]


def errata_leaving_unseen(changes: Mapping[Bug, Sequence[FieldChange]]) -> Iterator[str]:
    """The names of the errata that these changes take from a restricted bug, or that were restricted."""
    for bug, found in changes.items():
        was_restricted = bug.restricted or FieldChange("restricted", True, False) in found
        for field, old, new in found:
            if field == "errata" and old and not new and (was_restricted or is_restricted(old)):
                yield old.name


def before_deleting(bug_ids: Collection[int]) -> set[str]:
    """Keep links to the restricted ones among these bugs hidden. Returns the errata that they hide."""
    BugLink.objects.filter(target__in=bug_ids, target__restricted=True).update(restricted=True)
    rows = BugErratum.objects.filter(Q(restricted=True) | Q(bug__restricted=True), bug__in=bug_ids)
    return set(rows.values_list("erratum__name", flat=True))


def delete_unused_errata(names: Iterable[str]) -> None:
    """An erratum with no bugs is public, so one that only restricted records named must go with the last."""
    for some in batched(names):
        unused = Erratum.objects.filter(name__in=some, bug_errata=None)
        releases = list(unused.values_list("release", flat=True))
        unused.delete()
        Release.objects.filter(pk__in=releases, errata=None, released=None, noted_fixes=None).delete()
