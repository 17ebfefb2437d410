"""Works out what one bug holds after another is merged into it."""

from collections.abc import Mapping, Sequence
from typing import Any

from kb.limits import FIELD_LIMIT
from kb.records import CommentRecord, Record, SymptomRecord
from kb.sources.mining.advice import ADVICE, attributed, copied_text, source_of
from kb.writing.history import restricted
from kb.writing.item_identity import identity, is_repeated_symptom, paired
from kb.writing.parts import LISTS, SCALARS
from kb.writing.reconciling import FACTS, RULE, settled


def absorbed(kept: Record, other: Record) -> Record:
    """`kept`, with its blanks filled from `other`, and the advice and the items of both."""
    keys = {comment.key: f"{other.id}/{comment.key}"[-200:] for comment in other.comments}
    bodies = {comment.body: comment.key for comment in kept.comments}
    keys |= {comment.key: bodies[comment.body] for comment in other.comments if comment.body in bodies}
    comments = [comment.but(key=keys[comment.key]) for comment in other.comments]
    if kept.body and other.body and other.body not in (kept.body, *bodies):
        keys[""] = other.id
        comments.append(CommentRecord(key=other.id, created=other.created, body=other.body))

    arriving: dict[str, Sequence[Any]] = {field: getattr(other, field) for field in LISTS}
    for field in FACTS:
        arriving[field] = [
            fact.but(source=fact.source and keys.get(fact.source, "")) for fact in arriving[field]
        ]
    arriving["comments"] = comments
    values = {field: getattr(kept, field) or getattr(other, field) for field in SCALARS}
    for field in (*ADVICE, "environment"):
        values[field] = _both_texts(getattr(kept, field), getattr(other, field), keys)
    pairs = paired(kept.verifications, arriving.pop("verifications"))
    values["verifications"] = tuple(settled(old, new) for old, new in pairs)
    values |= {field: _union(getattr(kept, field), items) for field, items in arriving.items()}
    itself = (kept.key, other.key)
    values["links"] = tuple(link for link in values["links"] if (link.tracker, link.id) not in itself)
    return kept.model_copy(update=values)


def _both_texts(held: str, arriving: str, keys: Mapping[str, str]) -> str:
    """`keys` gives the new key of each comment that the arriving text may be attributed to."""
    texts = [held] if held else []
    for text in arriving.split(RULE):
        copied, source = copied_text(text), source_of(text)
        if " ".join((copied or text).split()) not in " ".join(held.split()):
            texts.append(attributed(copied, keys[source]) if source is not None and source in keys else text)
    return RULE.join(texts)[:FIELD_LIMIT]


def _union(held: Sequence[Any], arriving: Sequence[Any]) -> tuple[Any, ...]:
    """Where both have an item the held one stays, but a comment that is private on either side is private."""
    present = {identity(item) for item in held}
    hidden = {item.key for item in arriving if isinstance(item, CommentRecord) and item.restricted}
    errors = [item for item in held if isinstance(item, SymptomRecord) and not item.restricted]
    added = [item for item in arriving if identity(item) not in present and not _only_repeats(item, errors)]
    return tuple(restricted(item) if identity(item) in hidden else item for item in (*held, *added))


def _only_repeats(symptom: Any, held: Sequence[SymptomRecord]) -> bool:
    return any(is_repeated_symptom(each, symptom) for each in held) and not (
        symptom.required or symptom.pattern
    )
