"""Chooses which of the errors in a thread are the bug's."""

from collections.abc import Sequence

from kb.logs.symptoms import find_symptoms, is_repeat_of
from kb.records import SymptomRecord
from kb.sources.mining.posts import Post

_MOST_FROM_COMMENTS = 5
_EARLY = 3
_HEADLINE_LENGTH = 150


def headline(text: str) -> str:
    """A title for a report that has none."""
    line = " ".join(max(find_symptoms(text), key=len, default=text).split())
    return line if len(line) <= _HEADLINE_LENGTH else line[:_HEADLINE_LENGTH].rpartition(" ")[0] + "…"


def with_comment_symptoms(own: Sequence[SymptomRecord], comments: Sequence[Post]) -> list[SymptomRecord]:
    """The description's symptoms, and then the errors in the comments.

    An error in a comment may belong to another problem, so it is only suggested. But where the description
    quotes none, an early comment that does is taken to supply it.
    """
    symptoms = list(own)
    for position, post in enumerate(comments):
        if len(symptoms) >= len(own) + _MOST_FROM_COMMENTS:
            break
        # What a private comment says must not displace the same error in a public one.
        known = [each.text for each in symptoms if post.restricted or not each.restricted]
        symptoms += [
            SymptomRecord(text=text, suggested=bool(known) or position >= _EARLY, **post.origin)
            for text in find_symptoms(post.text)
            if not any(is_repeat_of(text, other) for other in known)
        ]
    return symptoms
