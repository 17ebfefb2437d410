"""Picks the few excerpts that a text is worth comparing with, by the words and word pairs that they share."""

import numpy as np

from kb.logs.reader import read_lines
from kb.logs.symptoms import LONGEST_SYMPTOM
from kb.logs.terms import Ids, TermKind, Words
from kb.runs.excerpts import unexpired_excerpts


def terms_of(text: str) -> Ids:
    """Returns the ids of the words and word pairs in a text."""
    terms = Words.of(read_lines(text[:LONGEST_SYMPTOM])).terms()
    ids: Ids = terms["id"][terms["kind"] < TermKind.VALUE]
    return ids


class ExcerptIndex:
    """An index in memory of the terms of every analysed excerpt. It does not see later changes."""

    def __init__(self) -> None:
        rows = [row for row in unexpired_excerpts().values_list("pk", "terms").iterator() if row[1]]
        self._ids = np.array([pk for pk, _ in rows], np.int64)
        self._sizes = np.array([len(terms) // 4 for _, terms in rows], np.int64)
        terms = np.frombuffer(b"".join(terms for _, terms in rows), np.uint32)
        # A posting has the term in its high 32 bits and the excerpt's position in its low 32 bits.
        self._postings = terms.astype(np.uint64) << 32 | np.arange(len(rows), dtype=np.uint64).repeat(
            self._sizes
        )
        self._postings.sort()

    def overlapping(self, terms: Ids, share: float) -> list[int]:
        """Returns the ids of the excerpts that overlap with these terms, the most alike first.

        At least `share` of the terms of the shorter text must be in the other.
        """
        keys = terms.astype(np.uint64) << 32
        starts, ends = self._postings.searchsorted(keys), self._postings.searchsorted(keys | 0xFFFFFFFF)
        postings = [self._postings[start:end] for start, end in zip(starts, ends, strict=True)]
        if not postings:
            return []
        shared = np.bincount(np.concatenate(postings).astype(np.uint32), minlength=len(self._ids))
        places = np.flatnonzero(shared >= share * np.minimum(self._sizes, len(terms)))
        likeness = shared[places] / np.maximum(self._sizes[places], len(terms))
        ids: list[int] = self._ids[places[np.argsort(-likeness, kind="stable")]].tolist()
        return ids
