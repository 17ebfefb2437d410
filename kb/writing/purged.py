"""Recognises purged secrets without keeping them, so that no import or edit brings one back."""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from django.utils import timezone

from kb.models.history import PurgedSecret
from kb.records import Record
from kb.redaction.redact import redact
from kb.writing.leaks import PURGE_MARKER, Leak, replaced_by_markers

_START_LENGTH = 2
_SOURCE_FIELDS = ("title", "body", "url", "environment", "cause", "workaround", "solution")


def _digest(salt: str, text: str) -> str:
    return hashlib.sha256((salt + text).encode(errors="replace")).hexdigest()


def remember(spellings: Sequence[str], author: str) -> None:
    salt, now = secrets.token_hex(16), timezone.now()
    PurgedSecret.objects.bulk_create(
        PurgedSecret(
            purged=now,
            author=author,
            start=each[:_START_LENGTH],
            length=len(each),
            salt=salt,
            digest=_digest(salt, each),
        )
        for each in spellings
    )


def scrubber() -> Callable[[str], str]:
    """A function that takes all secrets out of a text, those that were purged included."""
    purged = list(PurgedSecret.objects.all())

    def scrub(text: str) -> str:
        # These go first, since redaction could take part of one and leave the rest unknown.
        found = list(_found_in(text, purged))
        return redact(Leak(found).removed_from(text) if found else text)

    return scrub


def purged_secrets() -> Callable[[Record], Record] | None:
    """A function that takes them out of a record, or None if nothing was ever purged."""
    purged = list(PurgedSecret.objects.all())
    return partial(_without, partial(_found_in, purged=purged)) if purged else None


def with_purges_kept(stored: Record | None, incoming: Record) -> Record:
    """The incoming record without whatever it has where the stored one says "(purged)".

    An export holds no digests, since a weak secret could be guessed from one. So in a base that was filled
    from an export, the markers are all that tells of a purge.
    """
    held = _source_texts(stored) if stored else {}
    if not (marked := {place: text for place, text in held.items() if PURGE_MARKER in text}):
        return incoming
    arriving = _source_texts(incoming)
    found = {
        secret
        for place, text in marked.items()
        for secret in replaced_by_markers(text, arriving.get(place, ""))
        if not any(secret in shown for shown in held.values())
    }
    return _without(lambda text: (each for each in found if each in text), incoming) if found else incoming


def _source_texts(record: Record) -> dict[str, str]:
    """The texts that a source gives, by their place in the record. Others are mostly drawn from these."""
    return {
        **{name: getattr(record, name) for name in _SOURCE_FIELDS},
        **{f"comment {comment.key}": comment.body for comment in record.comments},
        "symptoms": "\n".join(symptom.text for symptom in record.symptoms),
        "fixes": "\n".join(fix.url for fix in record.fixes),
    }


def _without(secrets_in: Callable[[str], Iterator[str]], record: Record) -> Record:
    """A secret that one field holds whole may be cut short in another, such as a title made from it."""
    holders: dict[str, list[str]] = {}

    def look_in(text: str) -> str:
        if found := list(secrets_in(text)):
            holders[text] = found
        return text

    record.rewritten(look_in)
    if not holders:
        return record
    leak = Leak(list({secret for found in holders.values() for secret in found}))
    for text in holders:
        leak.note(text)
    return record.rewritten(leak.removed_from)


def _found_in(text: str, purged: list[PurgedSecret]) -> Iterator[str]:
    for secret in purged:
        position = text.find(secret.start)
        while position >= 0:
            candidate = text[position : position + secret.length]
            if _digest(secret.salt, candidate) == secret.digest:
                yield candidate
                break
            position = text.find(secret.start, position + 1)
