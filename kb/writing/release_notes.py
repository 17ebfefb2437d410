"""Gives bugs the fixed versions that release notes name, whichever of the two arrived first."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from kb.batches import batched
from kb.models import Bug, BugFix, Release
from kb.models.history import MergedBug
from kb.models.release_notes import NotedFix
from kb.records import BugKey, Record
from kb.sources.addresses import Site, bug_page, may_be_same
from kb.sources.mining.fixes import change_key
from kb.writing.catalog import Catalog
from kb.writing.history import FieldChange


class NotedFixes:
    """The notes that may be about some records, read in one go."""

    def __init__(self, records: Iterable[Record], bugs: Collection[Bug]) -> None:
        self._rows: dict[str, list[NotedFix]] = defaultdict(list)
        self._merged: dict[BugKey, list[BugKey]] = defaultdict(list)
        if not NotedFix.objects.exists():
            return
        for merged in MergedBug.objects.filter(into__in=bugs).select_related("into"):
            self._merged[merged.into.key].append(BugKey(merged.tracker, merged.external_id))
        for ids in batched(
            {key.id for record in records for key in (*_keys(record), *self._merged[record.key])}
        ):
            for row in NotedFix.objects.filter(external_id__in=ids).select_related("release"):
                self._rows[row.external_id].append(row)

    def added_to(self, record: Record, edits: Sequence[FieldChange], catalog: Catalog) -> Record:
        """A version that a person took off the bug stays off."""
        keys = [*_keys(record), *self._merged[record.key]] if self._rows else []
        releases = [row.release for key in keys for row in self._rows[key.id] if _is_about(row, key)]
        removed = {edit.old for edit in edits if edit.field == "fixed_in"}
        if not (releases := [release for release in releases if release.version not in removed]):
            return record
        if product := catalog.product(record.product):
            # A changelog does not know under which name its bugs' tracker files the product.
            for release in (each for each in releases if each.product_id != product.pk and each.released):
                product.releases.get_or_create(
                    version=release.version, defaults={"released": release.released}
                )
        spelled = {version.removeprefix("v") for version in record.fixed_in}
        added = [release.version for release in releases if release.version not in spelled]
        return record.model_copy(update={"fixed_in": tuple(dict.fromkeys([*record.fixed_in, *added]))})


def note_fixes(release: Release, fixes: Iterable[BugKey]) -> bool:
    """Returns whether any was new."""
    held = set(release.noted_fixes.values_list("tracker", "external_id"))
    rows = (
        NotedFix(release=release, tracker=key.tracker, external_id=key.id) for key in fixes if key not in held
    )
    return bool(NotedFix.objects.bulk_create(rows))


def bugs_named(fixes: Iterable[BugKey]) -> set[int]:
    """The bugs that these notes may be about: those with such an id, or with such a change for their fix."""
    ids = {key.id for key in fixes}
    bugs: set[int] = set()
    for some in batched(ids):
        bugs.update(Bug.objects.filter(external_id__in=some).values_list("pk", flat=True))
        bugs.update(MergedBug.objects.filter(external_id__in=some).values_list("into", flat=True))
    if any("/" in each for each in ids):
        stated = BugFix.objects.filter(suggested=False).values_list("bug", "fix__url")
        bugs |= {pk for pk, url in stated.iterator() if (change := change_key(url)) and change.id in ids}
    return bugs


def _keys(record: Record) -> list[BugKey]:
    """What notes may call the bug. A fix in another project ships in that project's releases."""
    own = [record.key, *([page.key] if (page := bug_page(record.url)) and page.id == record.id else [])]
    changes = (
        change_key(fix.url) for fix in record.fixes if not (fix.suggested or fix.restricted or fix.upstream)
    )
    return own + [
        key for key in changes if key and (key.tracker == record.tracker or _is_product(key, record))
    ]


def _is_product(change: BugKey, record: Record) -> bool:
    return Site(change.tracker).project.casefold() == record.product.casefold()


def _is_about(row: NotedFix, key: BugKey) -> bool:
    return Site(row.tracker).names(key.tracker) or may_be_same(BugKey(row.tracker, row.external_id), key)
