"""Cuts a stream of entries into batches, and joins the entries of a batch that are about one thing."""

from collections.abc import Iterable, Iterator, Sequence

from kb.batches import BATCH
from kb.limits import LOG_LIMIT
from kb.records import Advisory, PlatformRecord, ProductRecord, Record
from kb.sources.entries import Entry
from kb.sources.files import FileStart

_BATCH_COUNT = BATCH
_BATCH_LENGTH = LOG_LIMIT
# Each entry with the name of its file.
Batch = list[tuple[str, Entry]]
Shared = ProductRecord | PlatformRecord


def shared_in(entries: Sequence[Entry]) -> list[Shared]:
    """The entries that bugs depend on. A product's releases are joined, so its bugs are refreshed once."""
    shared: list[Shared] = []
    for each in (each for each in entries if isinstance(each, Shared)):
        last = shared[-1] if shared else None
        if (
            isinstance(each, ProductRecord)
            and isinstance(last, ProductRecord)
            and each.but(releases=()) == last.but(releases=())
        ):
            shared[-1] = last.but(releases=last.releases + each.releases)
        else:
            shared.append(each)
    return shared


def advisories_in(entries: Sequence[Entry]) -> Iterable[Advisory]:
    """updateinfo.xml may list one advisory several times, each with some of its bugs."""
    advisories: dict[str, Advisory] = {}
    for each in entries:
        if isinstance(each, Advisory):
            advisories[each.name] = each.but(bugs=advisories.get(each.name, each).bugs + each.bugs)
    return advisories.values()


def batches_of(entries: Iterable[Entry | FileStart]) -> Iterator[Batch]:
    batch: Batch = []
    file, length = "", 0
    for entry in entries:
        if isinstance(entry, FileStart):
            file = entry.name
            continue
        batch.append((file, entry))
        if isinstance(entry, Record):
            length += len(entry.body) + sum(len(comment.body) for comment in entry.comments)
        if len(batch) >= _BATCH_COUNT or length >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
