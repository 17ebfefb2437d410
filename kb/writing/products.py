"""Stores what is known of products and platforms apart from their bugs."""

from collections.abc import Sequence, Set

from kb.batches import batched
from kb.models import Bug, Platform, Product, Release
from kb.records import BugKey, PlatformRecord, ProductRecord, Record, ReleaseRecord
from kb.sources.entries import Changelog
from kb.writing import derived
from kb.writing.catalog import NamedRow
from kb.writing.history import Author
from kb.writing.purged import scrubber
from kb.writing.release_notes import bugs_named, note_fixes
from kb.writing.rows import writing
from kb.writing.writer import Outcome, store_cleaned


class NameTakenError(ValueError):
    pass


def store_platform(record: PlatformRecord) -> Outcome:
    with writing():
        return _outcome(*_named_row(Platform, record.rewritten(scrubber()))[1:])


def store_product(record: ProductRecord) -> Outcome:
    """Adds aliases and releases, and fills blanks. What the base already says stays."""
    with writing():
        record = record.rewritten(scrubber())
        product, is_new, has_changed = _named_row(Product, record)
        if record.scheme and not product.scheme:
            product.scheme, has_changed = record.scheme, True
            product.save()
        form, origin = (record.form, record.origin) if isinstance(record, Changelog) else ("", "")
        for stated in record.releases:
            release, is_added = Release.objects.get_or_create(product=product, version=stated.version)
            if stated.released and not release.released:
                release.released, release.dated_by, is_added = stated.released, origin, True
                release.save()
            has_changed |= note_fixes(release, stated.fixes, form) or is_added
        if has_changed:
            derived.refresh_unedited(product.bugs.values_list("pk", flat=True))
        return _outcome(is_new, has_changed)


def apply_release_notes(releases: Sequence[ReleaseRecord], author: Author, spared: Set[BugKey]) -> list[int]:
    """Give stored bugs the fixed versions that these stored releases name. Returns the bugs that changed."""
    changed = []
    for some in batched(bugs_named(key for release in releases for key in release.fixes)):
        with writing():
            bugs = Bug.objects.filter(pk__in=some).only("tracker", "external_id", "title")
            as_they_are = [Record(id=bug.external_id, tracker=bug.tracker, title=bug.title) for bug in bugs]
            stored = store_cleaned([each for each in as_they_are if each.key not in spared], author)
        changed += [bug.pk for bug, outcome in stored if outcome == Outcome.UPDATED]
    return changed


def _named_row(model: type[NamedRow], record: ProductRecord | PlatformRecord) -> tuple[NamedRow, bool, bool]:
    """The row that goes by any of the record's names, whether it is new, and whether it gained a name."""
    names = [name.strip() or name for name in (record.name, *record.aliases)]
    holders: dict[str, NamedRow] = {name: held for name in names if (held := model.objects.named(name))}
    row: NamedRow = next(iter(holders.values()), None) or model.objects.get_or_create(name=names[0])[0]
    for name, holder in holders.items():
        if holder != row and name not in row.aliases:
            raise NameTakenError(f"“{name}” is a name of {holder}, so it cannot also be one of {row}.")
    own = {name.casefold() for name in (row.name, *row.aliases)}
    added: list[str] = [name for name in names if name.casefold() not in own]
    if added:
        row.aliases = [*row.aliases, *added]
        row.save()
    return row, not holders, bool(added)


def _outcome(is_new: bool, has_changed: bool) -> Outcome:
    if is_new:
        return Outcome.CREATED
    return Outcome.UPDATED if has_changed else Outcome.UNCHANGED
