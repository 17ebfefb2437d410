"""Asks the base whether plain words are an error. One need not look it, as "etcdserver: no leader" shows."""

from collections.abc import Collection, Iterator
from itertools import chain

from kb.models.visibility import Viewer
from kb.search.matches import Answer, Confidence, MatchVerdict
from kb.search.words.postings import SIGNED_BUG
from kb.search.words.prose import is_all_quoted, is_in_a_persons_manner
from kb.search.words.results import Results
from kb.search.words.texts import SYMPTOM, TITLE, BugText, texts_of

# Up to this many words are keywords, even if some error consists of them.
_LONGEST_KEYWORDS = 3
# The matcher is asked only if some bug has this many of the words in a row.
_RUN = 3


def may_be_an_error(line: str, results: Results, viewer: Viewer) -> bool:
    """Whether to ask the slower matcher too: some bug has a signature, or holds a run of these words."""
    if results.is_named or is_all_quoted(line):
        return False
    if results.query.vocabulary.bugs_with(SIGNED_BUG):
        return True
    if results.query.length <= _LONGEST_KEYWORDS:
        return False
    if "\n" in line or results.query.phrases or not results.hits:
        return True
    words = line.lower().split()
    runs = {" ".join(words[start : start + _RUN]) for start in range(max(len(words) - _RUN, 0) + 1)}
    lowered = [each.text.lower() for each in _texts(results.fullest_ids, viewer) if each.place != TITLE]
    return any(run in text for text in lowered for run in runs)


def is_an_error(line: str, errors: Answer, results: Results, viewer: Viewer) -> bool:
    """Whether to give the matcher's answer, `errors`, instead of the results of the search."""
    if any(each.by_signature for each in errors.matches):
        return True
    if results.query.length <= _LONGEST_KEYWORDS:
        return False
    if errors.verdict == MatchVerdict.KNOWN:
        return True
    if errors.failures and not results.hits and not is_in_a_persons_manner(line):
        return True
    # Words that merely resemble an error are a search. A line that a symptom quotes is that error's.
    similar = [each.bug.pk for each in errors.matches if each.confidence == Confidence.SIMILAR]
    return any(
        each.place == SYMPTOM and _plain(line) in _plain(each.text) for each in _texts(similar, viewer)
    )


def _texts(bug_ids: Collection[int], viewer: Viewer) -> Iterator[BugText]:
    return chain.from_iterable(texts_of(bug_ids, viewer).values())


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
