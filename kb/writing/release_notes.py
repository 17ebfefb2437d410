"""Gives bugs the fixed versions that release notes name, whichever of the two arrived first."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from kb.batches import batched
from kb.models import Bug, BugFix, Release
from kb.models.history import MergedBug
from kb.models.release_notes import NotedFix
from kb.records import BugKey, Record
from kb.sources.addresses import Site, bug_page, may_be_same
from kb.sources.mining.fixes import change_key
from kb.versions.claims import standing_claims
from kb.writing.catalog import Catalog
from kb.writing.history import FieldChange

# For each form of a changelog, the column of NotedFix that says whether it names the fix.
FORM_COLUMNS = {"file": "in_file", "release page": "on_release_page"}


class NotedFixes:
    """The notes that may be about some records, read in one go."""

    def __init__(self, records: Iterable[Record], bugs: Collection[Bug]) -> None:
        self._rows: dict[str, list[NotedFix]] = defaultdict(list)
        self._merged: dict[BugKey, list[BugKey]] = defaultdict(list)
        for merged in MergedBug.objects.filter(into__in=bugs).select_related("into"):
            self._merged[merged.into.key].append(BugKey(merged.tracker, merged.external_id))
        if not NotedFix.objects.exists():
            return
        for ids in batched(
            {key.id for record in records for key in (*_keys(record), *self._merged[record.key])}
        ):
            for row in NotedFix.objects.filter(external_id__in=ids).select_related("release"):
                self._rows[row.external_id].append(row)

    def added_to(self, record: Record, edits: Sequence[FieldChange], catalog: Catalog) -> Record:
        """A version that a person took off the bug stays off."""
        keys = [*_keys(record), *self._merged[record.key]] if self._rows else []
        rows = [row for key in keys for row in self._rows[key.id] if _is_about(row, key)]
        removed = {edit.old for edit in edits if edit.field == "fixed_in"}
        if not (rows := [row for row in rows if row.release.version not in removed]):
            return record
        rows, overruled = _latest_on_each_branch(rows)
        releases = [row.release for row in rows]
        if product := catalog.product(record.product):
            # A changelog does not know under which name its bugs' tracker files the product.
            for release in (each for each in releases if each.product_id != product.pk and each.released):
                dated = {"released": release.released, "dated_by": release.dated_by}
                product.releases.get_or_create(version=release.version, defaults=dated)
        wrong = overruled - {edit.new for edit in edits if edit.field == "fixed_in"}
        kept = [version for version in record.fixed_in if version not in wrong]
        spelled = {version.removeprefix("v") for version in kept}
        added = [row for row in rows if row.release.version not in spelled]
        if first_used := [row.pk for row in added if not row.gave_version]:
            NotedFix.objects.filter(pk__in=first_used).update(gave_version=True)
        fixed_in = dict.fromkeys([*kept, *(row.release.version for row in added)])
        return record.model_copy(update={"fixed_in": tuple(fixed_in)})

    def given_to(self, record: Record, rows: Mapping[str, list[NotedFix]] | None = None) -> set[str]:
        """The versions that the bug may have from notes alone: from any, or from these `rows`, by id."""
        keys = [*_keys(record), *self._merged[record.key]]
        rows = self._rows if rows is None else rows
        about = (row for key in keys for row in rows.get(key.id, ()) if _is_about(row, key))
        return {row.release.version for row in about if row.gave_version}


def _latest_on_each_branch(rows: list[NotedFix]) -> tuple[list[NotedFix], set[str]]:
    """The notes that count, and the versions that the others gave."""
    claims = (((row.release.product_id, row.external_id), row.release.version) for row in rows)
    counting = {version for _, version in standing_claims(claims)}
    overruled = {row.release.version for row in rows if row.gave_version} - counting
    return [row for row in rows if row.release.version in counting], overruled


def note_fixes(release: Release, fixes: Collection[BugKey], form: str = "") -> bool:
    """Returns whether any was new. Without a changelog's `form`, they come from another base's export."""
    held = {BugKey(row.tracker, row.external_id): row for row in release.noted_fixes.all()}
    said = {FORM_COLUMNS[form]: True} if form else {}
    if repeated := [held[key].pk for key in fixes if form and key in held]:
        release.noted_fixes.filter(pk__in=repeated).exclude(**said).update(**said)
    rows = (
        NotedFix(release=release, tracker=key.tracker, external_id=key.id, gave_version=not form, **said)
        for key in fixes
        if key not in held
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
