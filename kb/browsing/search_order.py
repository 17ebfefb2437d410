"""Puts a list of bugs in the order of a search, and gives its rows their previews."""

from dataclasses import replace

from django.db.models import Case, F, OrderBy, TextField, Value, When
from django.db.models.functions import Cast, Concat, StrIndex

from kb.browsing.rows import BugRow
from kb.models.prepared import listed
from kb.models.visibility import Viewer
from kb.search.words.previews import previews_of
from kb.search.words.results import Results

# Only this many bugs are put in order, since the database scans a text of their ids for each bug's place.
_MOST_RANKED = 1000


def ranked_ids(results: Results) -> list[int]:
    return list(results.bug_ids[:_MOST_RANKED].tolist())


def by_rank(results: Results) -> OrderBy:
    ranked = ranked_ids(results)
    own = Concat(Value(","), Cast(F("bug"), TextField()), Value(","), output_field=TextField())
    place = StrIndex(Value(f",{','.join(map(str, ranked))},"), own)
    return Case(When(bug__in=listed(ranked), then=place)).asc(nulls_last=True)


def with_previews(rows: list[BugRow], results: Results, viewer: Viewer, *, folds: bool) -> list[BugRow]:
    """Returns the rows with their previews.

    With `folds`, a row that another names as a relative is folded.
    """
    previews = previews_of([row.bug for row in rows], results.hits, results.query, viewer)
    folded = {each for hit in results.hits if folds and hit.bug_id in previews for each in hit.relatives}
    return [replace(row, preview=previews[row.bug.pk], is_folded=row.bug.pk in folded) for row in rows]
