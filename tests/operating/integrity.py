"""Prints each way in which the configured base's indexes disagree with its data. It changes nothing.

python -m tests.operating.integrity
"""

import os
from collections.abc import Iterator

import django
import numpy as np

from kb.batches import batched

_BATCH = 500
_TERMS_LOOKED_UP = 3000


def faults() -> Iterator[str]:
    from django.db import connection, transaction

    from kb.models import Bug
    from kb.writing import derived

    with transaction.atomic():
        bug_ids = list(Bug.objects.order_by("pk").values_list("pk", flat=True))
        yield from _term_faults(len(bug_ids))
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                yield from (row[0] for row in cursor.execute("PRAGMA integrity_check") if row != ("ok",))
        for batch in batched(bug_ids, _BATCH):
            stored = _derived_rows(batch)
            derived.refresh(batch)
            yield from (
                f"Bug {pk}: its {name} differs from a rebuilt one."
                for name, pk, *_ in stored ^ _derived_rows(batch)
            )
        transaction.set_rollback(True)


def _derived_rows(bug_ids: list[int]) -> set[tuple[object, ...]]:
    from kb.models.browsing import Listing
    from kb.models.search import SearchEntry
    from kb.models.verification import QaCell, QaSummary
    from kb.models.words import WordEntry

    rows = set()
    for model in (SearchEntry, WordEntry, Listing, QaSummary, QaCell):
        columns = [field.name for field in model._meta.concrete_fields if field.name != "id"]
        found = model._default_manager.filter(bug__in=bug_ids).values_list("bug", *columns)
        rows |= {(model.__name__, *row) for row in found}
    return rows


def _term_faults(bugs: int) -> Iterator[str]:
    """Every term's count, and the full-text index's answer for a sample of terms."""
    from kb.models.search import SearchEntry
    from kb.search.index import counts, fulltext
    from kb.search.index.profiles import KEY_BITS

    held = {pk: fulltext.unspell(terms) for pk, terms in SearchEntry.objects.values_list("pk", "terms")}
    everything = np.concatenate([np.empty(0, np.uint32), *held.values()])
    terms, holders = np.unique(everything, return_counts=True)
    known = counts.current_counts("default")
    if bugs != len(held) or known.bugs != SearchEntry.objects.filter(restricted=False).count():
        yield f"There are {bugs} bugs and {len(held)} search entries, and terms are counted for {known.bugs}."
    shelves = np.split(terms, np.flatnonzero(np.diff(terms >> KEY_BITS)) + 1)
    if (
        np.concatenate([known.of(keys) for keys in shelves]) < np.minimum(holders, counts.HIGHEST_COUNT)
    ).any():
        yield "Some term counts are too low."

    sample = terms[:: len(terms) // _TERMS_LOOKED_UP + 1]
    owners = np.repeat(list(held), [len(own) for own in held.values()])
    is_sampled = np.isin(everything, sample)
    expected = set(zip(everything[is_sampled].tolist(), owners[is_sampled].tolist(), strict=True))
    postings = fulltext.postings("default", sample) if len(sample) else []
    if expected != {(int(sample[place]), int(pk)) for place, pks in postings for pk in pks.split(",")}:
        yield "The full-text index disagrees with the search entries."


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.settings")
    django.setup()
    for fault in faults():
        print(fault)
