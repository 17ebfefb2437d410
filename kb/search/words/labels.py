"""Turns a bug's texts into the labels under which it is indexed. It needs no database."""

from collections.abc import Sequence
from operator import add

from kb.search.words.postings import EVERY_BUG, SIGNED_BUG, Prominence, label, restricted
from kb.search.words.terms import count_terms
from kb.search.words.texts import BODY, COMMENT, SUGGESTION, SYMPTOM, TITLE, BugText

# PostgreSQL refuses a tsvector of over a megabyte.
MOST_LABEL_BYTES = 400_000
_EXTRACTS = (SYMPTOM, SUGGESTION)
# These are BM25's usual constants, and the number of terms in a report of typical length.
_K1, _B, _TYPICAL_TERMS = 1.2, 0.75, 100
_IN_TITLE_AND_TEXT, _IN_TITLE, _STRESSED, _MENTIONED, _IN_PASSING = (label("", each) for each in Prominence)


def labels_of(texts: Sequence[BugText], has_signature: bool = False) -> str:
    """The labels of a bug, with spaces between. Its restricted texts add only what the others lack."""
    public = _digits_by_term([each for each in texts if not each.restricted])
    private = _digits_by_term([each for each in texts if each.restricted])
    marks = dict.fromkeys([EVERY_BUG, SIGNED_BUG][: 1 + has_signature], _IN_TITLE)
    if texts[0].restricted:
        private = marks | private
    else:
        public = marks | public
    private = {restricted(term): digit for term, digit in private.items() if term not in public}
    # Each audience has its own limit, so that restricted text never crowds out public text.
    return " ".join(_joined_within_limit(digits) for digits in (public, private) if digits)


def _digits_by_term(texts: Sequence[BugText]) -> dict[str, str]:
    """Each term with the digit of its prominence. The title's terms come first."""
    if not texts:
        return {}
    # Most symptoms and suggestions are cut from the thread, and would count twice.
    thread = "\n".join([each.text for each in texts if each.place in (BODY, COMMENT)])
    rest = [
        text for place, text, _ in texts if place != TITLE and not (place in _EXTRACTS and text in thread)
    ]
    counts = count_terms("\n".join(rest))
    # BM25 gives a term that is repeated this often half of the highest score that a term can have.
    half = _K1 * (1 - _B + _B * counts.total() / _TYPICAL_TERMS)
    by_count = {
        count: _STRESSED if count >= 1.5 * half else _MENTIONED if count >= half / 2 else _IN_PASSING
        for count in set(counts.values())
    }
    digits = {
        term: _IN_TITLE_AND_TEXT if counts.pop(term, 0) else _IN_TITLE
        for term in (count_terms(texts[0].text) if texts[0].place == TITLE else ())
    }
    digits.update(zip(counts, map(by_count.__getitem__, counts.values()), strict=True))
    return digits


def _joined_within_limit(digits: dict[str, str]) -> str:
    labels = " ".join(map(add, digits, digits.values()))
    data = labels.encode()
    return labels if len(data) <= MOST_LABEL_BYTES else data[: data.rfind(b" ", 0, MOST_LABEL_BYTES)].decode()
