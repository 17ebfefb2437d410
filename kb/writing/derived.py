"""Keeps what is computed from bugs in step with them, inside the writer's transaction."""

from collections.abc import Collection, Iterable, Sequence, Set

from kb.batches import batched
from kb.browsing import index as browse_index
from kb.models.runs import ChangedBugs
from kb.models.watches import WatchBacklog
from kb.records import Record
from kb.search import index as search_index
from kb.search.analyses import Analyses
from kb.search.words import index as words_index
from kb.verification import states


def analyse(records: Sequence[Record], analyses: Analyses) -> None:
    """Do the slow part of `refresh` for bugs that are about to be stored. This reads no table."""
    search_index.analyse(records, analyses)
    words_index.analyse(records, analyses)


def refresh(
    bug_ids: Iterable[int], matched_as_before: Set[int] = frozenset(), analyses: Analyses | None = None
) -> None:
    """A bug that is `matched_as_before` keeps its search entry, and earlier runs are not matched again."""
    for batch in batched(bug_ids):
        search_index.update({*batch} - matched_as_before, analyses)
        words_index.update(batch, analyses)
        _refresh_facts(batch, matched_as_before)


def refresh_unedited(bug_ids: Iterable[int]) -> None:
    """For bugs whose product, platform or erratum changed. Their text need not be analysed again."""
    for batch in batched(bug_ids):
        _refresh_facts(batch, frozenset())


def _refresh_facts(bug_ids: list[int], matched_as_before: Set[int]) -> None:
    states.update(bug_ids)
    browse_index.update(bug_ids)
    ChangedBugs.note({*bug_ids} - matched_as_before)
    ChangedBugs.note({*bug_ids} & matched_as_before, bears_on_matching=False)
    WatchBacklog.note(bug_ids)


def forget(bug_ids: Collection[int]) -> None:
    search_index.remove(bug_ids)
    words_index.remove(bug_ids)
    browse_index.remove(bug_ids)
