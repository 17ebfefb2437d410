"""Tells when two items of a record's list are versions of the same thing."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from rapidfuzz.distance import Indel

from kb.logs.symptoms import is_repeat_of
from kb.records import (
    CommentRecord,
    DismissedErrorRecord,
    ErratumRecord,
    FixRecord,
    LinkRecord,
    RemedyRecord,
    SymptomRecord,
    VerificationRecord,
)

_STANDING = {"suggested", "restricted", "retraction", "retracted_by", "retracted"}
_COMPARED_LENGTH = 2000
_ALIKE = 0.85
Pair = tuple[Any, Any]


def identity(item: Any) -> Hashable:
    match item:
        case CommentRecord():
            return item.key
        case FixRecord():
            return item.url
        case ErratumRecord():
            return item.name
        case LinkRecord():
            return item.kind, item.tracker, item.id
        case RemedyRecord():
            return "remedy", item.source or item.text
        case DismissedErrorRecord():
            return "dismissed", " ".join(item.text.split())
        case SymptomRecord():
            return " ".join(item.text.split()) or (item.required, item.pattern)
        case VerificationRecord():
            return tuple(value for name, value in item if name not in _STANDING)
    return str(item)


def _likeness(item: Any) -> Hashable:
    """What stays the same when a source respells an item, or someone edits the comment that stated it."""
    match item:
        case FixRecord():
            return item.url.partition("://")[2].partition("#")[0].rstrip("/").casefold()
        case VerificationRecord() if item.source:
            return item.source, item.result
    return identity(item)


def _resemblance(old: Any, new: Any) -> float:
    if isinstance(old, SymptomRecord):
        return _overlap(old, new)
    return (1 if old.suggested == new.suggested else _ALIKE) if _retells(old, new) else 0


def is_repeated_symptom(one: object, other: object) -> bool:
    """Whether two symptoms differ only in their names, their values and the lines around the error."""
    if not (isinstance(one, SymptomRecord) and isinstance(other, SymptomRecord) and one.text and other.text):
        return False
    return is_repeat_of(one.text, other.text) or is_repeat_of(other.text, one.text)


def _retells(written: VerificationRecord, mined: VerificationRecord) -> bool:
    """Whether a comment in a tracker reports the same test as a record that someone wrote down."""
    days = {each.performed.date() for each in (written, mined) if each.performed}
    return (
        bool(mined.source and not written.source and mined.restricted == written.restricted)
        and (written.result, written.build) == (mined.result, mined.build)
        and len({written.platform, mined.platform} - {""}) <= 1
        and len(days) <= 1
    )


def _overlap(one: SymptomRecord, other: SymptomRecord) -> float:
    if not (one.text and other.text):
        return 0
    similarity = Indel.normalized_similarity(one.text[:_COMPARED_LENGTH], other.text[:_COMPARED_LENGTH])
    return _ALIKE if similarity < _ALIKE and is_repeated_symptom(one, other) else similarity


def paired(old: Sequence[Any], new: Sequence[Any]) -> Iterator[Pair]:
    """Each item beside its other version or None, the surest pairs first."""
    keys: Sequence[Callable[[Any], Hashable]] = (lambda item: item, identity, _likeness)
    for key in keys:
        if old and new:
            pairs, old, new = _paired_by(key, old, new)
            yield from pairs
    unpaired = list(new)
    for item in old:
        closest = None
        if isinstance(item, SymptomRecord | VerificationRecord):
            alike = {other: score for other in unpaired if (score := _resemblance(item, other)) >= _ALIKE}
            if closest := max(alike, key=alike.__getitem__, default=None):
                unpaired.remove(closest)
        yield item, closest
    yield from ((None, item) for item in unpaired)


def _paired_by(
    key: Callable[[Any], Hashable], old: Sequence[Any], new: Sequence[Any]
) -> tuple[list[Pair], list[Any], list[Any]]:
    """The pairs that share a key, then what is left of each side."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, item in enumerate(new):
        waiting[key(item)].append(position)
    pairs, left, unpaired = [], [], dict(enumerate(new))
    for item in old:
        if positions := waiting.get(key(item)):
            pairs.append((item, unpaired.pop(positions.popleft())))
        else:
            left.append(item)
    return pairs, left, list(unpaired.values())
