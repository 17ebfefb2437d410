"""One page of a filtered list."""

from dataclasses import dataclass

from kb.browsing.facets import Facet, count_facets
from kb.browsing.filters import BugFilter
from kb.browsing.rows import BugRow, bug_ids_of, rows_of
from kb.browsing.search_order import ranked_ids, with_previews
from kb.models.prepared import listed

PAGE_SIZE = 50


@dataclass(frozen=True)
class BugList:
    count: int
    rows: list[BugRow]
    facets: list[Facet]


def list_bugs(found: BugFilter, page: int = 1, page_size: int = PAGE_SIZE) -> BugList:
    """Returns one page of the list, with its counts. A page past the end has no rows."""
    count, facets = count_facets(found)
    start = min((page - 1) * page_size, count)
    bug_ids = _ids_between(found, start, min(start + page_size, count))
    rows = rows_of(bug_ids, found.viewer, found.verdict_version)
    if found.results:
        rows = with_previews(rows, found.results, found.viewer, folds=found.is_ranked)
    return BugList(count, rows, facets)


def _ids_between(found: BugFilter, start: int, stop: int) -> list[int]:
    if found.results and found.is_ranked:
        # The ranked bugs come first, so where they fill the page, nothing needs sorting.
        ranked = ranked_ids(found.results)
        passing = set(bug_ids_of(found.without(["q"]).filter(bug__in=listed(ranked))))
        if len(passing) >= stop:
            return [bug_id for bug_id in ranked if bug_id in passing][start:stop]
    return list(bug_ids_of(found.ordered())[start:stop])
