"""Puts failures in one group when they differ only in the names of the user's own things."""

from functools import cache
from itertools import islice

from django.db.models import Q

from kb.faults import skipped_on_error
from kb.models.runs import Excerpt
from kb.models.visibility import Operator
from kb.runs.excerpt_index import ExcerptIndex, terms_of
from kb.search.index.profiles import ANALYSIS_VERSION
from kb.search.symptom_check import is_same_error

_BATCH = 200
_LEAST_SHARED = 0.6
_COMPARED = 4


def group_new_excerpts() -> bool:
    """Finds the terms and the group of a batch of new excerpts. Returns whether there were any."""
    waiting = Excerpt.objects.filter(Q(analysis__lt=ANALYSIS_VERSION) | Q(analysis__gt=ANALYSIS_VERSION))
    if not (batch := list(waiting.order_by("pk")[:_BATCH])):
        return False
    terms = dict.fromkeys((excerpt.pk for excerpt in batch), terms_of(""))
    # There is no transaction, because background work must not hold SQLite's write lock for long.
    for excerpt in batch:
        with skipped_on_error(f"excerpt {excerpt.pk}"):
            terms[excerpt.pk] = terms_of(excerpt.text)
        Excerpt.objects.filter(pk=excerpt.pk, text=excerpt.text).update(terms=terms[excerpt.pk].tobytes())
    index = cache(ExcerptIndex)
    for excerpt in batch:
        changes: dict[str, object] = {"analysis": ANALYSIS_VERSION}
        if excerpt.group is None:
            # It is compared only with earlier excerpts, so that servers working side by side agree.
            earlier = (pk for pk in index().overlapping(terms[excerpt.pk], _LEAST_SHARED) if pk < excerpt.pk)
            same = None
            with skipped_on_error(f"excerpt {excerpt.pk}"):
                same = _first_with_same_error(excerpt, list(islice(earlier, _COMPARED)))
            changes |= {"group": same.group or same.pk} if same else {"group": excerpt.pk}
            changes |= {"ignored": True} if same and same.ignored else {}
        Excerpt.objects.filter(pk=excerpt.pk, text=excerpt.text).update(**changes)
    return True


def _first_with_same_error(excerpt: Excerpt, candidate_ids: list[int]) -> Excerpt | None:
    candidates = map(Excerpt.objects.in_bulk(candidate_ids).__getitem__, candidate_ids)
    return next((other for other in candidates if is_same_error(excerpt.text, other.text, Operator())), None)
