"""Takes back the fixed versions and the dates that a changelog gave, once a corrected copy no longer does."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from kb.batches import batched
from kb.models import Bug, Product, Release
from kb.models.release_notes import NotedFix
from kb.records import BugKey, Record
from kb.sources.entries import Changelog
from kb.versions import compare
from kb.writing import derived
from kb.writing.history import Author
from kb.writing.parts import records_of
from kb.writing.release_notes import FORM_COLUMNS, NotedFixes, bugs_named
from kb.writing.rows import writing
from kb.writing.writer import Outcome, store_cleaned


def apply_corrections(changelogs: Sequence[Changelog], author: Author) -> list[int]:
    """Returns the bugs that changed. Changelogs that arrive together do not correct one another."""
    if not changelogs:
        return []
    claims = {(each.version, key) for log in changelogs for each in log.releases for key in each.fixes}
    with writing():
        withdrawn = [row for changelog in changelogs for row in _withdraw(changelog, claims)]
        _correct_dates(changelogs)
        return _take_back(withdrawn, author)


def _correct_dates(changelogs: Sequence[Changelog]) -> None:
    """A release that is yanked loses its date, so that nobody is advised to move to it."""
    stated: dict[tuple[str, str], set[date | None]] = defaultdict(set)
    for log in changelogs:
        for each in log.releases:
            stated[log.origin, each.version].add(each.released)
    unshipped = {(log.origin, version) for log in changelogs for version in log.unshipped} - stated.keys()
    products = set()
    for release in Release.objects.filter(dated_by__in={log.origin for log in changelogs}):
        days = [day for day in stated[release.dated_by, release.version] if day]
        if (release.dated_by, release.version) in unshipped:
            release.released, release.dated_by = None, ""
        elif days and release.released not in days:
            release.released = min(days)
        else:
            continue
        release.save()
        products.add(release.product_id)
    derived.refresh_unedited(Bug.objects.filter(product__in=products).values_list("pk", flat=True))


def _withdraw(changelog: Changelog, claims: set[tuple[str, BugKey]]) -> list[NotedFix]:
    """Deletes and returns the notes that it no longer makes, unless its other form still does."""
    own = FORM_COLUMNS[changelog.form]
    (other,) = set(FORM_COLUMNS.values()) - {own}
    rows = NotedFix.objects.filter(
        release__product=Product.objects.named(changelog.name), tracker=changelog.tracker
    )
    shipped = {release.version for release in changelog.releases}
    listed, pending = shipped.union(changelog.unshipped), set(changelog.pending)

    def is_withdrawn(row: NotedFix) -> bool:
        version = row.release.version
        if (version, BugKey(row.tracker, row.external_id)) in claims:
            return False
        # A release that it does not list may be in another branch's changelog, unless that release is newer
        # than all of its own and the fix is now listed as still to come.
        return version in listed or (
            row.external_id in pending and all(compare(version, each) == 1 for each in shipped)
        )

    gone = list(filter(is_withdrawn, rows.select_related("release")))
    for some in batched(row.pk for row in gone):
        rows.filter(pk__in=some).update(**{own: False})
        rows.filter(pk__in=some, **{other: False}).delete()
    return [row for row in gone if not getattr(row, other)]


def _take_back(withdrawn: list[NotedFix], author: Author) -> list[int]:
    """The writer puts back a version that a person gave, or that other notes still name."""
    by_id = defaultdict(list)
    for row in withdrawn:
        by_id[row.external_id].append(row)
    changed = []
    for some in batched(bugs_named(BugKey(row.tracker, row.external_id) for row in withdrawn)):
        bugs = list(Bug.objects.filter(pk__in=some))
        records = records_of(bugs)
        notes = NotedFixes(records, bugs)
        corrected = []
        for record in records:
            wrong = notes.given_to(record, by_id)
            kept = tuple(version for version in record.fixed_in if version not in wrong)
            corrected.append(Record(id=record.id, tracker=record.tracker, title=record.title, fixed_in=kept))
        changed += [bug.pk for bug, outcome in store_cleaned(corrected, author) if outcome == Outcome.UPDATED]
    return changed
