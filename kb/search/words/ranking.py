"""Scores candidates. A score is the logarithm of how likely the bug is to be the one that is meant."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.expressions import RawSQL
from numpy.typing import NDArray

from kb.models import Bug
from kb.models.prepared import PreparedQuery
from kb.models.runs import Sighting
from kb.models.visibility import Viewer
from kb.search.words.candidates import WordCandidates
from kb.search.words.postings import UNDATED, Prominence, bug_ids_in, second_of, seconds_in

BugIds = NDArray[np.int64]
Scores = NDArray[np.float64]

# benchmarks/words_fit.py fits these, and checks them with each tracker left out.
PROMINENCE_WEIGHTS = (10.85, 9.67, 9.19, 6.22, 4.57)
TITLE_WEIGHT = 5.98
AGE_WEIGHT = -0.71

# Titles and sightings are read for this many of the best candidates.
CLOSELY_RANKED = 100
SIGHTING_DAYS = 30
_DAY = 24 * 60 * 60
_LONGEST_TITLE = 300
_SPACE = ord(" ")
_ASCII_LETTERS = np.array([code if chr(code).isalnum() or not code else _SPACE for code in range(128)])
_OTHER_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")


def ranked(found: WordCandidates, text: str, viewer: Viewer, now: datetime) -> tuple[BugIds, Scores]:
    """The bugs' ids and their scores, best first."""
    if not len(found.keys):
        return np.empty(0, np.int64), np.empty(0)
    found = best_first(found, now)
    bug_ids = bug_ids_in(found.keys)
    head = bug_ids[:CLOSELY_RANKED].tolist()
    recency = AGE_WEIGHT * log_ages(found, now)
    titles, sighted = titles_and_sighted(head, viewer)
    if sighted:
        recency[: len(head)] = with_sightings(recency[: len(head)], head, viewer, now)
    scores = word_scores(found) + recency
    scores[: len(head)] += TITLE_WEIGHT * title_likeness(text, titles)
    order = np.argsort(-scores, kind="stable")
    return bug_ids[order], scores[order]


def best_first(found: WordCandidates, now: datetime) -> WordCandidates:
    """Sorted by words and age, which need no row of a bug. Of two equals, the newer comes first."""
    rough = word_scores(found) + AGE_WEIGHT * log_ages(found, now)
    return found.only(np.lexsort((found.keys, rough))[::-1])


def titles_and_sighted(bug_ids: Sequence[int], viewer: Viewer) -> tuple[list[str], bool]:
    """The bugs' titles, and whether any run ever hit one of them."""
    rows = _titles(bug_ids, viewer)
    titles = {bug_id: title for bug_id, title, _ in rows}
    return [titles.get(bug_id, "") for bug_id in bug_ids], any(is_sighted for *_, is_sighted in rows)


@PreparedQuery
def _titles(ids: RawSQL, viewer: Viewer) -> QuerySet[Any, Any]:
    # The index has already left out what the viewer may not see, and these titles are only scored.
    is_sighted = Exists(Sighting.objects.filter(bug=OuterRef("pk")))
    return Bug.objects.filter(pk__in=ids).values_list("pk", "title", is_sighted)


def word_scores(found: WordCandidates) -> Scores:
    """Each bug's score for its words: each word's share of the query, times the weight of its prominence."""
    return np.asarray(found.shares @ np.array([*PROMINENCE_WEIGHTS, 0])[found.prominences])


def shares_by_prominence(found: WordCandidates) -> list[Scores]:
    """For each prominence, the share of the query that each bug holds at it. The fit weighs these."""
    return [found.shares @ (found.prominences == each) for each in Prominence]


def log_ages(found: WordCandidates, now: datetime) -> Scores:
    """The logarithm of each bug's age in days. A bug with no date is as old as the others typically are."""
    seconds = seconds_in(found.keys)
    ages: Scores = np.log1p(np.maximum(second_of(now) - seconds, 0) / _DAY)
    if (undated := seconds == UNDATED).any():
        ages[undated] = 0 if undated.all() else np.median(ages[~undated])
    return ages


def with_sightings(recency: Scores, bug_ids: Sequence[int], viewer: Viewer, now: datetime) -> Scores:
    """The recency scores, raised by recent sightings.

    Each day on which a bug was hit counts as one more report of it, which fades as the first one does.
    """
    today = now.astimezone(UTC).date()
    first = today - min(timedelta(SIGHTING_DAYS), today - today.min)
    sightings = Sighting.objects.visible_to(viewer).filter(bug__in=bug_ids, day__range=(first, today))
    extra: dict[int, float] = defaultdict(float)
    for bug_id, day in sightings.values_list("bug", "day").distinct():
        extra[bug_id] += (1 + (today - day).days) ** AGE_WEIGHT
    hits = np.array([extra.get(bug_id, 0) for bug_id in bug_ids])
    return np.where(hits > 0, np.log(np.exp(recency) + hits), recency)


def title_likeness(text: str, titles: Sequence[str]) -> Scores:
    """How like the text each title is: the cosine of their triples of characters, weighted by rarity.

    It sees what terms do not: the order of words, the small words, and how much else a title says.
    """
    # All the texts are handled as one array, with a NUL between them. A triple's owner is its text's number.
    together = " \0 ".join(each[:_LONGEST_TITLE].replace("\0", "") for each in (text, *titles))
    codes = _letters(f" {together.casefold()} ")
    owners = np.cumsum(codes == 0)[:-2]
    triples = (codes[:-2] * 65_599 + codes[1:-1]) * 65_599 + codes[2:]
    is_whole = (codes[:-2] != 0) & (codes[1:-1] != 0) & (codes[2:] != 0)
    texts = len(titles) + 1
    pairs = np.sort((triples % (1 << 40) * texts + owners)[is_whole])
    triples, owners = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], texts)
    # The pairs are sorted by triple and then by owner, so the query comes first among a triple's owners.
    is_first = np.diff(triples, prepend=-1) != 0
    which = np.cumsum(is_first) - 1
    weights = (np.log((texts + 1) / np.bincount(which)) ** 2)[which]
    lengths = np.bincount(owners, weights, texts)
    shared = np.bincount(owners, weights * (owners[is_first] == 0)[which], texts)
    likeness: Scores = shared[1:] / np.sqrt(lengths[0] * lengths[1:] + 1e-9)
    return likeness


def _letters(text: str) -> NDArray[np.int64]:
    """The code points of the letters, digits and nulls, with one space for each run of anything else."""
    spaced = text if text.isascii() else _OTHER_PUNCTUATION.sub(" ", text)
    codes = np.frombuffer(spaced.encode("utf-32-le"), np.uint32)
    letters = np.where(codes < len(_ASCII_LETTERS), _ASCII_LETTERS.take(codes, mode="clip"), codes)
    is_kept = letters != _SPACE
    is_kept[1:] |= letters[:-1] != _SPACE
    is_kept[0] = True
    return np.asarray(letters[is_kept])
