"""Keeps the index of words in step with the bugs. The writer calls this inside its transaction."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import Q

from kb.batches import BATCH, batched
from kb.models import Bug, Symptom
from kb.models.inserting import insert_values
from kb.models.locking import one_writer
from kb.models.prepared import listed
from kb.models.visibility import Operator
from kb.models.words import COUNT_COLUMNS, WordCount, WordEntry
from kb.records import Record
from kb.search.analyses import Analyses
from kb.search.words import fulltext
from kb.search.words.labels import labels_of
from kb.search.words.postings import key_of
from kb.search.words.texts import BugText, texts_in, texts_of

# Raise it whenever the same bug would get other labels. Older entries are then rebuilt at the next start.
LABELS_VERSION = 1


class _EntryRow(NamedTuple):
    key: int
    bug_id: int
    analysis: int
    labels: str


def analyse(records: Sequence[Record], analyses: Analyses) -> None:
    """Work out the labels of bugs that are about to be stored, so that `update` finds them ready."""
    subjects = [
        (tuple(texts_in(record)), any(each.required or each.pattern for each in record.symptoms))
        for record in records
    ]
    analyses.results_of(_labels_of_each, subjects)


def update(bug_ids: Collection[int], analyses: Analyses | None = None) -> None:
    texts, ids = texts_of(bug_ids, Operator()), listed(bug_ids)
    signatures = Symptom.objects.filter(bug__in=ids).exclude(required=[], pattern="")
    signed = set(signatures.values_list("bug", flat=True))
    bugs = list(Bug.objects.filter(pk__in=ids).values_list("pk", "created"))
    subjects = [(tuple(texts[pk]), pk in signed) for pk, _ in bugs]
    labels = (analyses or Analyses()).results_of(_labels_of_each, subjects)
    entries = {
        _EntryRow(key_of(pk, created), pk, LABELS_VERSION, own)
        for (pk, created), own in zip(bugs, labels, strict=True)
    }
    _replace(bug_ids, entries)


def remove(bug_ids: Collection[int]) -> None:
    _replace(bug_ids, set())


def ensure_current(on_progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Rebuild the entries that another version of the analysis made. If stopped, it resumes."""
    outdated = WordEntry.objects.filter(Q(analysis__lt=LABELS_VERSION) | Q(analysis__gt=LABELS_VERSION))
    done, total = 0, outdated.count()
    while bug_ids := list(outdated.values_list("pk", flat=True)[: 4 * BATCH]):
        with one_writer():
            update(bug_ids)
        done += len(bug_ids)
        on_progress(done, max(done, total))


def compact() -> None:
    """Drop what is left of removed words. Call it outside any transaction."""
    fulltext.run(fulltext.dialect(connection).COMPACT)


def _labels_of_each(bugs: Sequence[tuple[tuple[BugText, ...], bool]]) -> list[str]:
    return [labels_of(texts, has_signature) for texts, has_signature in bugs]


def _count_labels(added: Iterable[str], removed: Iterable[str]) -> None:
    """Bring the counts of terms up to date with the labels of the entries that were added and removed."""
    changes, lost = Counter(" ".join(added).split()), " ".join(removed).split()
    changes.subtract(lost)
    fulltext.add_counts(changes)
    # A word that no bug holds any more may be a purged secret.
    for terms in batched({label[:-1] for label in lost if changes[label] < 0}):
        WordCount.objects.filter(term__in=terms, **dict.fromkeys(COUNT_COLUMNS, 0)).delete()


def _replace(bug_ids: Collection[int], entries: set[_EntryRow]) -> None:
    stored = WordEntry.objects.filter(pk__in=listed(bug_ids))
    before = set(map(_EntryRow._make, stored.values_list(*_EntryRow._fields)))
    # Most changes to a bug leave its words alone.
    added, removed = entries - before, before - entries
    if removed:
        WordEntry.objects.filter(pk__in=listed([each.bug_id for each in removed])).delete()
    if added or removed:
        # FTS5 starts a new segment whenever a key is lower than the one before.
        insert_values(WordEntry, map(_EntryRow._asdict, sorted(added)), feeds_fulltext=True)
        _count_labels([each.labels for each in added], [each.labels for each in removed])
        fulltext.run(fulltext.dialect(connection).AFTER_WRITE)
