"""Tells a bug that was reworded from another bug that has the same id.

Files that name no tracker share one, so two teams' lists may both have a bug 1.
"""

import re
from datetime import time
from typing import NamedTuple

from rapidfuzz import fuzz, process

from kb.models import Bug
from kb.records import Record
from kb.sources.addresses import ISSUE_KEY, is_digest, is_unnamed
from kb.sources.entries import TrackerReport
from kb.writing import records_of
from kb.writing.history import edits_by_hand

_COMPARED_LENGTH = 2000
# Two words that are this alike, out of 100, differ only by a typing mistake.
_SAME_WORD = 80
_WORDS_KEPT = 0.9
_TELLING_WORDS = 3


class IdClash(NamedTuple):
    """A record that would replace a different bug."""

    file: str
    record: Record
    held_title: str
    bug: Bug | None
    """None if the holder of the id is in an earlier file of this import."""

    @property
    def name(self) -> str:
        """Names both sides, so that a person's consent is not applied to another pair."""
        return "\n".join((*self.record.key, self.held_title))

    def __str__(self) -> str:
        return (
            f"{self.file}: The id {self.record.id} belongs to “{self.held_title[:100]}”, "
            f"and “{self.record.title[:100]}” seems to be another bug."
        )


def id_may_be_shared(record: Record) -> bool:
    is_trackers_key = isinstance(record, TrackerReport) and ISSUE_KEY.fullmatch(record.id)
    return bool(record.title) and is_unnamed(record.tracker) and not (is_digest(record.id) or is_trackers_key)


def is_stored_bug(record: Record, bug: Bug) -> bool:
    if record.title == bug.title:
        return True
    (stored,) = records_of([bug])
    # A list still has the words that a person has since replaced here.
    edits = [edit for edit in edits_by_hand([bug])[bug.pk] if edit.field in ("title", "body") and edit.old]
    earlier = [stored.model_copy(update={edit.field: edit.old}) for edit in edits]
    return any(is_same_bug(record, held) for held in (stored, *earlier))


def is_same_bug(record: Record, held: Record) -> bool:
    if _words(record.title) == _words(held.title) or (record.url and record.url == held.url):
        return True
    if record.created and record.created == held.created and record.created.time() != time.min:
        return True
    texts, held_texts = _descriptions(record), _descriptions(held)
    if texts and held_texts:
        return any(_is_reworded(text, other) for text in texts for other in held_texts)
    return _is_reworded(_words(record.title), _words(held.title))


def _descriptions(record: Record) -> list[list[str]]:
    """A remark such as "See above" describes nothing."""
    texts = map(_words, (record.body, *(symptom.text for symptom in record.symptoms[:5])))
    return [words for words in texts if len(words) >= _TELLING_WORDS]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text[:_COMPARED_LENGTH].casefold()) or [text]


def _is_reworded(one: list[str], other: list[str]) -> bool:
    """Whether one text is the other with words added or misspelt. A word swapped for another is a new bug."""
    shorter, longer = sorted((one, other), key=len)
    kept = sum(
        bool(process.extractOne(word, longer, scorer=fuzz.ratio, score_cutoff=_SAME_WORD)) for word in shorter
    )
    is_telling = len(shorter) >= min(_TELLING_WORDS, len(longer) / 2)
    return is_telling and kept >= _WORDS_KEPT * len(shorter)
