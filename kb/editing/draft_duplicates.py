"""Finds the bugs that a new one may duplicate, while its form is being filled in."""

from kb.models import User
from kb.search.lookup import match
from kb.search.matches import Confidence, Match

_SHOWN = 5


def likely_duplicates(title: str, symptom: str, user: User) -> list[Match]:
    """Returns the known and similar matches of a draft or, if there are none, the weak ones."""
    text = symptom.strip() or title.strip()
    matches = match(text, user, _SHOWN).matches if text else []
    return [each for each in matches if each.confidence != Confidence.WEAK] or matches
