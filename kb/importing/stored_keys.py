"""Recognises a bug that is in the base when a file does not name its tracker, or the base does not."""

from collections import defaultdict
from collections.abc import Sequence

from kb.models import Bug
from kb.records import LOCAL_TRACKER, BugKey, Record
from kb.sources.addresses import bug_page, digest_id, is_digest, is_unnamed, may_be_same
from kb.sources.entries import SheetRow, TrackerReport
from kb.writing.references import bugs_by_key

# A bug's tracker, title and address.
_Namesake = tuple[str, str, str]


def under_stored_keys(records: Sequence[Record]) -> list[Record]:
    """A plain record's key is taken at its word. A tracker's report may go by another."""
    ids = {record.id for record in records if isinstance(record, TrackerReport)}
    namesakes: dict[str, list[_Namesake]] = defaultdict(list)
    for bug in Bug.objects.filter(external_id__in=ids).only("tracker", "external_id", "title", "url"):
        namesakes[bug.external_id].append((bug.tracker, bug.title, bug.url))
    renamed = []
    for record in records:
        if isinstance(record, TrackerReport):
            record = _renamed(record, namesakes[record.id])
            if record.title and all(tracker != record.tracker for tracker, *_ in namesakes[record.id]):
                namesakes[record.id].append((record.tracker, record.title, record.url))
        renamed.append(record)
    return renamed


def under_digest_ids(records: Sequence[Record]) -> Sequence[Record]:
    """A row that has gained an id stays the bug that it was stored as, under the digest of its text."""
    digests = {
        place: BugKey(row.tracker, digest_id(row.title, row.body))
        for place, row in enumerate(records)
        if isinstance(row, SheetRow) and not is_digest(row.id)
    }
    if not digests or not (stored := bugs_by_key(digests.values())):
        return records
    own = bugs_by_key([records[place].key for place in digests])
    renamed = list(records)
    for place, key in digests.items():
        # Of several rows with one text, only the first is that bug.
        if key in stored and records[place].key not in own:
            del stored[key]
            renamed[place] = records[place].but(id=key.id)
    return renamed


def _renamed(report: TrackerReport, namesakes: Sequence[_Namesake]) -> TrackerReport:
    if any(tracker == report.tracker for tracker, *_ in namesakes):
        return report
    same = [tracker for tracker, title, url in namesakes if _is_same(report, tracker, title, url)]
    return report.but(tracker=same[0]) if len(same) == 1 else report


def _is_same(report: TrackerReport, tracker: str, title: str, url: str) -> bool:
    """Two trackers can both have a bug 1234, so a number needs something more."""
    if (page := bug_page(url)) and page.key == report.key:
        return True
    if not (is_unnamed(tracker) or is_unnamed(report.tracker)):
        return False
    # Comments come with nothing to compare but their kind of tracker.
    is_comments_for_it = (
        not report.title and tracker != LOCAL_TRACKER and page and page.kind == report.tracker
    )
    return bool(
        report.title == title or is_comments_for_it or may_be_same(report.key, BugKey(tracker, report.id))
    )
